#include "dataset/spellings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/words.hpp"
#include "protocol/grouping.hpp"

namespace matchbench {

void Spellings::unify(const std::string& attribute, Labels& labels, std::vector<std::string>& warnings) {
  constexpr std::size_t most_warnings = 5;
  // So many numbers are measurements, such as qualities, and not names of groups.
  const auto is_numeral = [](const std::string& name) {
    return std::ranges::all_of(
        name, [](char letter) { return (letter >= '0' && letter <= '9') || letter == '.' || letter == '-'; });
  };
  if (labels.names.size() > most_cohorts && std::ranges::all_of(labels.names, is_numeral)) return;
  std::vector<std::size_t> uses(labels.names.size());
  for (const auto code : labels.codes) ++uses[code];
  std::vector<std::size_t> order(uses.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t code) { return uses[code]; });
  auto& chosen = chosen_[attribute];
  std::size_t changed = 0;
  bool respaced = false;
  for (const auto code : order) {
    std::string& name = labels.names.own()[code];
    // No one can type a no-break space into a condition.
    for (std::size_t at = 0; (at = name.find("\u00A0", at)) != std::string::npos; respaced = true)
      name.erase(at, 1)[at] = ' ';
    std::string key = folded(name);
    if (key.size() > 1 && key.ends_with('.')) key.pop_back();
    const std::string& spelling = chosen.try_emplace(std::move(key), name).first->second;
    if (spelling == name) continue;
    const std::string warning = fmt::format("In {}, {} is counted as {}: they are spelled almost alike.",
                                            shown(attribute), shown(name), shown(spelling));
    if (changed++ < most_warnings && std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    name = spelling;
  }
  if (changed == 0 && !respaced) return;
  labels = labels_of(labels.codes.size(), [&](std::size_t row) { return std::string_view(labels[row]); });
}

void check_encoding(const Labels& labels, const Locator& where) {
  std::atomic<bool> fine = true;
  for_each_range(labels.names.size(), [&](std::size_t begin, std::size_t end) {
    if (!std::all_of(labels.names.begin() + begin, labels.names.begin() + end, is_utf8)) fine = false;
  });
  if (fine) return;
  const auto* bad = std::ranges::find_if_not(labels.names, is_utf8);
  const Location place =
      where(std::ranges::find(labels.codes, bad - labels.names.begin()) - labels.codes.begin());
  throw InputError("the text is not UTF-8", {place.file, place.line},
                   "save the file as CSV UTF-8, or convert it, as with `iconv -f windows-1252 -t utf-8`");
}

}  // namespace matchbench
