// A summary of some scores, for telling what the columns beside them mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace matchbench {

/// Of the finite ones.
struct Spread {
  double count = 0, sum = 0, squares = 0;
  double least = std::numeric_limits<double>::infinity(), most = -least;

  void add(double score) {
    if (!std::isfinite(score)) return;
    ++count;
    sum += score;
    squares += score * score;
    least = std::min(least, score);
    most = std::max(most, score);
  }
  void add(const Spread& more) {
    count += more.count;
    sum += more.sum;
    squares += more.squares;
    least = std::min(least, more.least);
    most = std::max(most, more.most);
  }
  double mean() const { return sum / count; }
  double variance() const { return squares / count - mean() * mean(); }
};

/// By more than chance allows.
inline bool means_differ(const Spread& a, const Spread& b) {
  constexpr double standard_errors = 4;
  return std::abs(a.mean() - b.mean()) >
         standard_errors * std::sqrt(a.variance() / a.count + b.variance() / b.count);
}

}  // namespace matchbench
