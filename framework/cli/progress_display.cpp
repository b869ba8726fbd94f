#include "cli/progress_display.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/log.hpp"
#include "base/text.hpp"

namespace matchbench {
namespace {

void draw_bar(const ProgressReport& report) {
  constexpr int width = 20;
  if (report.done == report.total) return static_cast<void>(std::fputs("\r\033[K", stderr));
  // Wrapping is off while it is drawn, as a wrapped line could not be drawn over.
  fmt::print(stderr, "\r\033[?7l{} [{:<{}}] {}\033[K\033[?7h", report.label,
             std::string(static_cast<std::size_t>(report.share() * width), '#'), width, report.pace());
}

}  // namespace

std::function<void(const ProgressReport&)> progress_display() {
  if (::isatty(STDERR_FILENO) != 0) return draw_bar;
  return [logged_at = std::make_shared<std::atomic<double>>(0)](const ProgressReport& report) {
    if (report.done == report.total) return logged_at->store(0);
    if (report.seconds < *logged_at + std::clamp(*logged_at / 10, 5.0, 60.0)) return;
    *logged_at = report.seconds;
    log(LogLevel::info, fmt::format("{}: {} of {}, {}", report.label, with_commas(report.done),
                                    with_commas(report.total), report.pace()));
  };
}

}  // namespace matchbench
