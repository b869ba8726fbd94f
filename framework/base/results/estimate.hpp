// A number and how well it is known.
#pragma once

#include <limits>
#include <string>

#include "matchbench/errors.hpp"

namespace matchbench {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

using mb::steady_errors;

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
