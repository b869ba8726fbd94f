// Rates as exact decimals. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "matchbench/abi.h"

namespace mb {

using Rate = mb_rate;
__extension__ using Wide = unsigned __int128;

/// The number that is all of `text`, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Reads a decimal from 0 to 1 with at most 19 places, such as `0.29` or `1e-4`.
inline std::optional<Rate> parse_rate(std::string_view text) {
  constexpr int most_places = 19;
  const auto mark = std::min(text.find_first_of("eE"), text.size());
  const auto exponent = mark < text.size() ? parse_number<std::int16_t>(text.substr(mark + 1)) : 0;
  if (!exponent) return std::nullopt;
  std::string digits(text.substr(0, mark));
  std::int64_t places = -*exponent;
  if (const auto point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    places += static_cast<std::int64_t>(digits.size() - point);
  }
  for (; digits.size() > 1 && digits.back() == '0'; --places) digits.pop_back();
  const auto numerator = parse_number<std::uint64_t>(digits);
  if (numerator == 0U) return Rate{0, 1};
  if (!numerator || places < 0 || places > most_places) return std::nullopt;
  Rate rate{*numerator, 1};
  while (places-- > 0) rate.denominator *= 10;
  if (rate.numerator > rate.denominator) return std::nullopt;
  return rate;
}

/// floor(rate x trials), exactly.
constexpr std::uint64_t allowed(Rate rate, std::uint64_t trials) {
  return static_cast<std::uint64_t>(Wide{rate.numerator} * trials / rate.denominator);
}

constexpr double to_double(Rate rate) {
  return static_cast<double>(rate.numerator) / static_cast<double>(rate.denominator);
}

}  // namespace mb
