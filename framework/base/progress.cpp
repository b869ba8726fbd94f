#include "base/progress.hpp"

#include <fmt/core.h>

#include <unistd.h>
#include <cmath>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"

namespace matchbench {
namespace {

constexpr double progress_bar_seconds = 0.2;
constexpr double progress_line_seconds = 5;

std::string clock_time(double seconds) {
  const auto whole = std::llround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total)
    : label_(std::move(label)),
      total_(total),
      terminal_(::isatty(STDERR_FILENO) != 0),
      due_(terminal_ ? progress_bar_seconds : progress_line_seconds) {}

Progress::~Progress() {
  if (drawn_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void Progress::skip(std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  total_ -= std::min(total_, count);
}

void Progress::advance(std::uint64_t count) {
  const std::scoped_lock lock(mutex_);
  done_ += count;
  const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (elapsed < due_ || done_ == 0 || done_ >= total_ || !is_logged(LogLevel::info)) return;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const double rate = static_cast<double>(done_) / elapsed;
  const std::string pace = fmt::format("{:.0f}%, {:.{}f}/s, {} left", 100 * share, rate, rate < 100 ? 1 : 0,
                                       clock_time(elapsed / share - elapsed));
  if (terminal_) {
    constexpr int width = 20;
    // Wrapping is off while it is drawn, as a wrapped line could not be drawn over.
    fmt::print(stderr, "\r\033[?7l{} [{:<{}}] {}\033[K\033[?7h", label_,
               std::string(static_cast<std::size_t>(share * width), '#'), width, pace);
    drawn_ = true;
    due_ = elapsed + progress_bar_seconds;
  } else {
    log(LogLevel::info,
        fmt::format("{}: {} of {}, {}", label_, with_commas(done_), with_commas(total_), pace));
    due_ = elapsed + std::clamp(elapsed / 10, progress_line_seconds, 60.0);
  }
}

}  // namespace matchbench
