#include "protocol/samples.hpp"

#include <string_view>
#include <unordered_map>

#include "base/parallel.hpp"

namespace matchbench {
namespace {

template <class T>
std::vector<T> rows_of(const std::vector<T>& column, std::span<const std::uint32_t> rows) {
  auto chosen = large_vector<T>(column.empty() ? 0 : rows.size());
  for_each_range(chosen.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) chosen[i] = column[rows[i]];
  });
  return chosen;
}

}  // namespace

std::vector<std::string>& Names::own() {
  if (texts_.use_count() != 1) texts_ = std::make_shared<std::vector<std::string>>(texts());
  return *texts_;
}

std::vector<std::uint32_t> renumber(std::span<std::uint32_t> codes, std::size_t count) {
  constexpr std::uint32_t unseen = UINT32_MAX;
  std::vector<std::uint32_t> fresh(count, unseen);
  std::vector<std::uint32_t> old;
  for (auto& code : codes) {
    if (fresh[code] == unseen) {
      fresh[code] = static_cast<std::uint32_t>(old.size());
      old.push_back(code);
    }
    code = fresh[code];
  }
  return old;
}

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
  auto fresh = codes;
  const auto used = renumber(fresh, names.size());
  if (used.size() == names.size()) return *this;
  return {rows_of<std::string>(names, used), std::move(fresh)};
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
  Samples part = subset_without_ids(chosen);
  part.ids = rows_of(ids, chosen);
  return part;
}

Samples Samples::subset_without_ids(std::span<const std::uint32_t> chosen) const {
  Samples part{.count = chosen.size(),
               .subjects = subjects.subset(chosen),
               .paths = rows_of(paths, chosen),
               .contents = rows_of(contents, chosen),
               .rows = rows_of(rows, chosen)};
  for (const auto& [name, labels] : attributes) part.attributes[name] = labels.subset(chosen);
  return part;
}

}  // namespace matchbench
