#include "base/results/cohort_key.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace matchbench {
namespace {

std::string decode_label(std::string_view text) {
  std::string label;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool encoded = text[i] == '%' && i + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    label += encoded ? static_cast<char>(byte) : text[i];
    if (encoded) i += 2;
  }
  return label;
}

}  // namespace

CohortKey CohortKey::parse(std::string_view name) {
  CohortKey key;
  for (std::size_t equals = name.find('='); equals != std::string_view::npos; equals = name.find('=')) {
    const std::size_t end = std::min(name.find('&', equals), name.size());
    key.terms.push_back(
        {decode_label(name.substr(0, equals)), decode_label(name.substr(equals + 1, end - equals - 1))});
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return key;
}

std::string CohortKey::name() const {
  std::string text;
  for (const Term& term : terms)
    text += (text.empty() ? "" : "&") + encode_label(term.attribute) + '=' + encode_label(term.label);
  return terms.empty() ? "all" : text;
}

std::vector<std::string> CohortKey::attributes() const {
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), &Term::attribute);
  return names;
}

std::vector<std::string> CohortKey::labels() const {
  std::vector<std::string> names(terms.size());
  std::ranges::transform(terms, names.begin(), &Term::label);
  return names;
}

bool CohortKey::has(std::string_view attribute) const {
  return std::ranges::find(terms, attribute, &Term::attribute) != terms.end();
}

CohortKey CohortKey::grouping() const {
  CohortKey key = *this;
  for (Term& term : key.terms) term.label = "*";
  return key;
}

CohortKey CohortKey::on_side(std::string_view prefix) const {
  CohortKey key = *this;
  for (Term& term : key.terms) term.attribute.insert(0, prefix);
  return key;
}

CohortKey CohortKey::side(std::string_view prefix) const {
  CohortKey key;
  for (const auto& [attribute, label] : terms) {
    if (attribute.starts_with(prefix)) key.terms.push_back({attribute.substr(prefix.size()), label});
  }
  return key;
}

CohortKey CohortKey::joined(const CohortKey& other) const {
  CohortKey key = *this;
  key.terms.insert(key.terms.end(), other.terms.begin(), other.terms.end());
  return key;
}

std::string cohort_name(const std::string& attribute, const std::string& label) {
  return CohortKey{{{attribute, label}}}.name();
}

}  // namespace matchbench
