// How far a long stage has come.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace matchbench {

/// Shows a bar with the rate and the time left on a terminal, and a plain line every few seconds elsewhere.
/// A short stage shows nothing. Many threads may advance it.
class Progress {
 public:
  Progress(std::string label, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(std::uint64_t count = 1);
  /// Takes work that was already done out of the total, so that it does not flatter the rate.
  void skip(std::uint64_t count);

 private:
  std::string label_;
  std::uint64_t total_, done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool terminal_, drawn_ = false;
  double due_;
  std::mutex mutex_;
};

}  // namespace matchbench
