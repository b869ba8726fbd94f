// Numbers in tables, with a decimal point or a decimal comma.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace matchbench {

/// What a table's other numbers say of its decimal mark. It settles only cells such as `1,234`.
enum class DecimalMark { unknown, point, comma };

struct Number {
  enum Status { fine, missing, ambiguous, out_of_range, not_a_number };
  double value;  ///< NaN unless the status is `fine`.
  Status status;
};

/// Takes either decimal mark, thousands separators and percentages. Empty, `NaN`, `NA` and `None` are
/// missing.
Number read_number(std::string_view text, DecimalMark mark);

/// The mark that `text` shows beyond doubt, if it is a number.
DecimalMark decimal_mark_in(std::string_view text);

/// The commonest numbers, quickly and with the result of `read_number`; false for the rest. Eight bytes
/// past `text` must be readable.
[[gnu::always_inline]] inline bool read_plain_number(std::string_view text, DecimalMark mark, double& value) {
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::array<std::uint32_t, 9> powers{1,       10,        100,        1000,       10'000,
                                                       100'000, 1'000'000, 10'000'000, 100'000'000};
  constexpr std::ptrdiff_t most_whole_digits = 7;
  if (text.empty()) return false;
  const bool negative = text[0] == '-';
  const char* const first = text.data() + (negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  const char* at = first;
  std::uint64_t digits = 0;
  for (; at != end && static_cast<unsigned>(*at - '0') < 10; ++at) digits = digits * 10 + (*at - '0');
  if (at == first) return false;
  const std::size_t places = at == end ? 0 : end - at - 1;
  bool plain = at - first <= most_whole_digits;
  if (at != end) {
    // Eight decimals at once: pad them with leading zeros, check them, then add up pairs, fours and eights.
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::uint64_t word = 0;
    std::memcpy(&word, at + 1, sizeof word);
    word = (word ^ ones * '0') << (64 - 8 * places) % 64;
    plain = plain && *at == (mark == DecimalMark::comma ? ',' : '.') && places - 1 < 8 &&
            ((word | (word + ones * 0x76)) & ones * 0x80) == 0;
    if (plain) {
      word = (word * 10 + (word >> 8U)) & 0x00FF00FF00FF00FF;
      word = (word * 100 + (word >> 16U)) & 0x0000FFFF0000FFFF;
      digits = digits * powers[places] + static_cast<std::uint32_t>(word * 10'000 + (word >> 32U));
    }
  }
  if (!plain) {
    if (mark == DecimalMark::comma) return false;
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return stop == end && error == std::errc{};
  }
  // Both operands are exact, so the quotient is correctly rounded.
  const double size = static_cast<double>(static_cast<std::int64_t>(digits)) / powers[places];
  value =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | static_cast<std::uint64_t>(negative) << 63U);
  return true;
}

}  // namespace matchbench
