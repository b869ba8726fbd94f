#include "formats/text/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "dataset/words.hpp"

namespace matchbench {
namespace {

constexpr auto missing_words =
    std::to_array<std::string_view>({"", "na", "n/a", "#n/a", "<na>", "none", "null"});

Number no_number(Number::Status status) { return {std::numeric_limits<double>::quiet_NaN(), status}; }

/// Typographic signs and spaces as their ASCII kin.
std::string in_ascii(std::string_view text) {
  using Swap = std::pair<std::string_view, char>;
  constexpr std::array<Swap, 5> swaps{
      {{"\u2212", '-'}, {"\u00A0", ' '}, {"\u202F", ' '}, {"\u2019", '\''}, {"\u2009", ' '}}};
  std::string plain;
  while (!text.empty()) {
    const auto* swap =
        text[0] > 0 && text[0] < 0x7F
            ? swaps.end()
            : std::ranges::find_if(swaps, [&](const Swap& each) { return text.starts_with(each.first); });
    plain += swap == swaps.end() ? text[0] : swap->second;
    text.remove_prefix(swap == swaps.end() ? 1 : swap->first.size());
  }
  return plain;
}

/// Whether `whole` is digits with one kind of separator between each three, such as `-12,345`.
bool in_thousands(std::string_view whole) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  const char separator = whole[whole.size() - 4];
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool digit = whole[i] >= '0' && whole[i] <= '9';
    if ((whole.size() - i) % 4 == 0 ? whole[i] != separator : !digit) return false;
  }
  return std::string_view(",.' ").find(separator) != std::string_view::npos;
}

/// Where the decimal mark is: at the end if there is none, and nowhere if that cannot be told.
std::optional<std::size_t> place_of_mark(std::string_view text, DecimalMark mark) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos || text.find(text[last]) != last) return text.size();
  if (!in_thousands(text)) return last;
  if (text[last] == '.') return mark == DecimalMark::comma ? std::nullopt : std::optional(last);
  if (mark == DecimalMark::unknown) return std::nullopt;
  return mark == DecimalMark::comma ? last : text.size();
}

}  // namespace

Number read_number(std::string_view text, DecimalMark mark) {
  std::string plain = in_ascii(text);
  const bool percent = plain.ends_with('%');
  if (percent) plain.erase(plain.find_last_not_of(' ', plain.size() - 2) + 1);
  const auto point = place_of_mark(plain, mark);
  if (!point) return no_number(Number::ambiguous);
  if (*point < plain.size()) plain[*point] = '.';
  if (in_thousands(std::string_view(plain).substr(0, *point))) {
    const auto end = plain.begin() + static_cast<std::ptrdiff_t>(*point);
    const char separator = plain[*point - 4];
    plain.erase(std::remove(plain.begin(), end, separator), end);
  }
  if (percent) plain += "e-2";
  const char* const first = plain.data() + (plain.starts_with('+') && !plain.starts_with("+-") ? 1 : 0);
  const char* const end = plain.data() + plain.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(first, end, value);
  if (stop == end && error == std::errc{}) return {value, std::isnan(value) ? Number::missing : Number::fine};
  if (stop == end && error == std::errc::result_out_of_range) return no_number(Number::out_of_range);
  return no_number(text.size() <= 4 && among(folded(text), missing_words) ? Number::missing
                                                                          : Number::not_a_number);
}

DecimalMark decimal_mark_in(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos || in_thousands(text) ||
      read_number(text, DecimalMark::unknown).status != Number::fine) {
    return DecimalMark::unknown;
  }
  return text[last] == '.' ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace matchbench
