// How far a long stage has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace matchbench {

struct ProgressReport {
  std::string_view label;
  std::uint64_t done = 0, total = 0;  ///< A stage's last report has them equal, even if it failed.
  double seconds = 0;

  double share() const { return static_cast<double>(done) / static_cast<double>(total); }
  /// Such as "42%, 310/s, 0:01:05 left".
  std::string pace() const;
};

/// Reports to the current context five times a second; a shorter stage reports nothing. Many threads may
/// advance it.
class Progress {
 public:
  Progress(std::string label, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Throws Cancelled if the evaluation is.
  void advance(std::uint64_t count = 1);
  /// Takes work that was already done out of the total, so that it does not flatter the rate.
  void skip(std::uint64_t count);

 private:
  std::string label_;
  std::uint64_t total_, done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double reported_at_ = 0;
  std::mutex mutex_;
};

}  // namespace matchbench
