// Holding reading to `--memory`. What input will take is known only once it is read, so it is measured.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>

namespace matchbench {

struct OverBudget : std::bad_alloc {
  const char* what() const noexcept override { return "the memory budget is used up"; }
};

/// Measures how much the process's own resident memory has grown, so mapped files do not count, and other
/// evaluations in the process do. Many threads may use it.
class MemoryMeter {
 public:
  /// Counts from now on, and holds to `budget` until `stop`. A budget of 0 is none.
  void start(std::uint64_t budget);
  void stop() { budget_ = 0; }

  std::uint64_t used() const;
  /// Throws OverBudget unless so many more bytes fit. It allocates nothing, so an allocator may call it.
  void draw(std::size_t bytes);
  /// `draw(0)`, if it is due.
  void poll();
  /// What a refused `draw` would have come to; 0 if none was. Its exception may not get through a plugin.
  std::uint64_t refused() const { return refused_; }

 private:
  friend class Unmetered;

  std::atomic<std::uint64_t> budget_ = 0;
  std::atomic<std::int64_t> baseline_ = 0;
  std::atomic<int> pauses_ = 0;
  std::atomic<std::uint64_t> refused_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> due_;
};

/// While it lasts the current context's meter refuses nothing, and what is allocated never counts. It is for
/// stages that plan their own memory.
class Unmetered {
 public:
  Unmetered();
  Unmetered(const Unmetered&) = delete;
  Unmetered& operator=(const Unmetered&) = delete;
  ~Unmetered();

 private:
  MemoryMeter* meter_;
  std::int64_t start_;
};

/// Draws on the current context's meter, if there is one, once a thread has asked for a few mebibytes.
void draw_memory(std::size_t bytes);
/// What the current context's meter shows, or 0.
std::uint64_t memory_in_use();

}  // namespace matchbench
