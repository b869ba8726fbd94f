#include "protocol/samples.hpp"

#include <string_view>
#include <unordered_map>

#include "base/parallel.hpp"

namespace matchbench {
namespace {

template <class T>
std::vector<T> rows_of(const std::vector<T>& column, std::span<const std::uint32_t> rows) {
  std::vector<T> chosen(column.empty() ? 0 : rows.size());
  for_each_range(chosen.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) chosen[i] = column[rows[i]];
  });
  return chosen;
}

}  // namespace

Labels Labels::of(std::span<const std::string> texts) {
  Labels labels;
  std::unordered_map<std::string_view, std::uint32_t> code_of;
  labels.codes.reserve(texts.size());
  for (const auto& text : texts) {
    const auto [entry, added] = code_of.try_emplace(text, labels.names.size());
    if (added) labels.names.push_back(text);
    labels.codes.push_back(entry->second);
  }
  return labels;
}

Labels Labels::subset(std::span<const std::uint32_t> rows) const { return {names, rows_of(codes, rows)}; }

Labels Labels::compact() const {
  constexpr std::uint32_t unseen = UINT32_MAX;
  Labels used{{}, codes};
  std::vector<std::uint32_t> fresh(names.size(), unseen);
  std::vector<std::uint32_t> old;
  for (auto& code : used.codes) {
    if (fresh[code] == unseen) {
      fresh[code] = static_cast<std::uint32_t>(old.size());
      old.push_back(code);
    }
    code = fresh[code];
  }
  used.names = rows_of(names, old);
  return used;
}

void Labels::append(const Labels& other, std::span<const std::uint32_t> rows) {
  std::unordered_map<std::string, std::uint32_t> code_of;
  for (const auto& name : names) code_of.emplace(name, code_of.size());
  for (const auto row : rows) {
    const auto [entry, added] = code_of.try_emplace(row < other.codes.size() ? other[row] : "", names.size());
    if (added) names.push_back(entry->first);
    codes.push_back(entry->second);
  }
}

Samples Samples::subset(std::span<const std::uint32_t> chosen) const {
  Samples part{chosen.size(),          rows_of(ids, chosen),      subjects.subset(chosen), {},
               rows_of(paths, chosen), rows_of(contents, chosen), rows_of(rows, chosen)};
  for (const auto& [name, labels] : attributes) part.attributes[name] = labels.subset(chosen);
  return part;
}

}  // namespace matchbench
