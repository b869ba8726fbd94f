// A number and how well it is known.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace matchbench {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The rule of 30: a rate that rests on fewer errors is not known to within a third.
inline constexpr std::uint64_t steady_errors = 30;

/// Which ends of an interval the data set. The other end is only the edge of what is possible.
enum class Sided { both, at_least, at_most };

/// A number with its interval. An undefined value has its reason in `note`.
struct Estimate {
  double value = undefined;
  double low = undefined;
  double high = undefined;
  std::string note;
  /// If not `both`, `value` flatters: show `low` as "at least" or `high` as "at most" in its place, even
  /// where there are no intervals and `value` itself is that bound.
  Sided sided = Sided::both;
};

}  // namespace matchbench
