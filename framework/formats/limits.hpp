// The largest inputs that are read, well above real use. docs/reference/formats.md states them.
#pragma once

#include <cstddef>

namespace matchbench {

inline constexpr std::size_t longest_line = std::size_t{16} << 20U;
inline constexpr std::size_t most_columns = 500'000;
inline constexpr std::size_t most_rows = 4'000'000'000;
/// Score columns that are taken as systems without being named.
inline constexpr std::size_t most_score_columns = 1000;

}  // namespace matchbench
