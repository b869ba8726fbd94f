#include "stats/window_pairs.hpp"

#include <utility>

namespace matchbench {

WindowPairs::WindowPairs(std::vector<Window> windows) : windows_(std::move(windows)) {
  for (const Window window : windows_) {
    ranges_.push_back(
        {static_cast<float>(nearest_score(window.low)), static_cast<float>(nearest_score(window.high))});
  }
}

void WindowPairs::add(std::span<const KeyedPair> pairs) {
  const std::scoped_lock lock(mutex_);
  pairs_.insert(pairs_.end(), pairs.begin(), pairs.end());
}

std::span<const KeyedPair> WindowPairs::inside(Window window) const {
  return pairs().first(count_from(pairs_, window.low + 1)).subspan(count_from(pairs_, window.high));
}

}  // namespace matchbench
