// Numbers and names as the designs' notes and messages give them.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "matchbench/design.hpp"

namespace sampling {

/// A whole number in full, and any other to `digits` digits.
inline std::string shown(double value, int digits = 4) {
  std::array<char, 32> text{};
  const int precision = value == std::floor(value) ? 15 : digits;
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general, precision)
              .ptr};
}

inline std::string percent(double rate, int digits = 4) { return shown(100 * rate, digits) + "%"; }

inline std::string points(double difference, int digits = 4) {
  const std::string number = shown(100 * difference, digits);
  return number + (number == "1" ? " point" : " points");
}

inline std::string named(const mb::Stratum& stratum) { return "stratum `" + std::string(stratum.name) + "`"; }

/// `a, b and c`, cut short after the first few.
inline std::string listed(std::vector<std::string> items) {
  constexpr std::size_t most = 8;
  if (items.size() > most + 1) {
    items[most] = std::to_string(items.size() - most) + " more";
    items.resize(most + 1);
  }
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i)
    text += (i == 0 ? "" : i + 1 < items.size() ? ", " : " and ") + items[i];
  return text;
}

/// Several lists of a design's outputs as one.
template <std::size_t... Sizes>
constexpr auto joined(const std::array<mb::DesignOutput, Sizes>&... lists) {
  std::array<mb::DesignOutput, (Sizes + ...)> all{};
  auto next = all.begin();
  ((next = std::ranges::copy(lists, next).out), ...);
  return all;
}

}  // namespace sampling
