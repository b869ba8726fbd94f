#include "base/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/context.hpp"

namespace matchbench {

std::string ProgressReport::pace() const {
  const double rate = static_cast<double>(done) / seconds;
  const auto left = std::llround(seconds / share() - seconds);
  return fmt::format("{:.0f}%, {:.{}f}/s, {}:{:02}:{:02} left", 100 * share(), rate, rate < 100 ? 1 : 0,
                     left / 3600, left / 60 % 60, left % 60);
}

Progress::Progress(std::string label, std::uint64_t total) : label_(std::move(label)), total_(total) {}

Progress::~Progress() {
  if (reported_at_ > 0) current_context().progress({label_, total_, total_, reported_at_});
}

void Progress::skip(std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  total_ -= std::min(total_, count);
}

void Progress::advance(std::uint64_t count) {
  constexpr double seconds_between_reports = 0.2;
  throw_if_cancelled();
  const auto& report = current_context().progress;
  if (!report) return;
  const std::scoped_lock lock(mutex_);
  done_ += count;
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (elapsed < reported_at_ + seconds_between_reports || done_ == 0 || done_ >= total_) return;
  reported_at_ = elapsed;
  report({label_, done_, total_, elapsed});
}

}  // namespace matchbench
