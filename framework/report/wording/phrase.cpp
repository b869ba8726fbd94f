#include "report/wording/phrase.hpp"

#include <fmt/core.h>

#include <utility>

#include "report/wording/wording.hpp"

namespace matchbench {

Phrase::Phrase(Span span) {
  if (!span.text.empty()) spans_.push_back(std::move(span));
}

Phrase& Phrase::operator+=(const Phrase& more) {
  spans_.insert(spans_.end(), more.spans_.begin(), more.spans_.end());
  return *this;
}

Phrase& Phrase::then(const Phrase& sentence) {
  if (!empty() && !sentence.empty()) *this += " ";
  return *this += sentence;
}

Phrase Phrase::as_sentence() const {
  if (empty()) return {};
  Phrase sentence = *this;
  Span& first = sentence.spans_.front();
  if (first.style == Style::plain || first.style == Style::term) first.text = capitalised(first.text);
  const Span& last = spans_.back();
  return last.style == Style::plain && last.text.ends_with('.') ? sentence : sentence += ".";
}

Phrase filled_pattern(std::string_view pattern, std::initializer_list<Phrase> parts) {
  Phrase whole;
  for (const Phrase& part : parts) {
    const auto gap = pattern.find("{}");
    (whole += std::string(pattern.substr(0, gap))) += part;
    pattern.remove_prefix(gap + 2);
  }
  return whole += std::string(pattern);
}

Phrase strong(std::string text) { return Phrase(Phrase::Span{Phrase::Style::strong, std::move(text)}); }

Phrase code(std::string text) { return Phrase(Phrase::Span{Phrase::Style::code, std::move(text)}); }

Phrase term(std::string label, std::string long_label) {
  return Phrase(Phrase::Span{Phrase::Style::term, std::move(label), std::move(long_label)});
}

Phrase listed_phrases(std::vector<Phrase> items, std::size_t most) {
  if (items.size() > most) {
    const auto rest = items.size() - most + 1;
    items.resize(most - 1);
    items.emplace_back(fmt::format("{} others", rest));
  }
  Phrase list;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) list += i + 1 == items.size() ? " and " : ", ";
    list += items[i];
  }
  return list;
}

std::string Reader::words(const Phrase::Span& span) {
  const bool new_term =
      span.style == Phrase::Style::term && !span.behind.empty() && met_.insert(span.text).second;
  return new_term ? fmt::format("{} ({})", span.text, span.behind) : span.text;
}

std::string Reader::plain(const Phrase& phrase) {
  std::string text;
  for (const auto& span : phrase.spans())
    text += span.style == Phrase::Style::code ? '`' + span.text + '`' : words(span);
  return text;
}

}  // namespace matchbench
