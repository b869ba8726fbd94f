#include "base/memory.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "base/context.hpp"

namespace matchbench {
namespace {

/// Resident, and backed by no file.
std::int64_t anonymous_bytes() {
  std::array<char, 128> text{};
  const int file = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const bool known = ::read(file, text.data(), text.size() - 1) > 0;
  ::close(file);
  std::array<std::int64_t, 3> pages{};  // All, resident, and those of files.
  char* rest = text.data();
  for (auto& count : pages) count = std::strtoll(rest, &rest, 10);
  return known ? (pages[1] - pages[2]) * ::sysconf(_SC_PAGESIZE) : 0;
}

}  // namespace

void MemoryMeter::start(std::uint64_t budget) {
  baseline_ = anonymous_bytes();
  refused_ = 0;
  budget_ = budget;
}

std::uint64_t MemoryMeter::used() const { return std::max<std::int64_t>(anonymous_bytes() - baseline_, 0); }

void MemoryMeter::draw(std::size_t bytes) {
  if (budget_ == 0 || pauses_ > 0 || std::uncaught_exceptions() > 0 || used() + bytes <= budget_) return;
  ::malloc_trim(0);  // What was freed may still be resident.
  const std::uint64_t wanted = used() + bytes;
  if (wanted <= budget_) return;
  refused_ = std::max(refused_.load(), wanted);
  throw OverBudget();
}

void MemoryMeter::poll() {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_.load()) return;
  due_ = now + std::chrono::milliseconds(5);
  draw(0);
}

Unmetered::Unmetered() : meter_(current_context().meter), start_(anonymous_bytes()) {
  if (meter_ != nullptr) ++meter_->pauses_;
}

Unmetered::~Unmetered() {
  if (meter_ != nullptr && --meter_->pauses_ == 0)
    meter_->baseline_ += std::max<std::int64_t>(anonymous_bytes() - start_, 0);
}

void draw_memory(std::size_t bytes) {
  constexpr std::size_t worth_measuring = std::size_t{4} << 20U;
  thread_local std::size_t asked = 0;
  asked += bytes;
  if (asked < worth_measuring) return;
  asked = 0;
  if (MemoryMeter* meter = current_context().meter) meter->draw(bytes);
}

std::uint64_t memory_in_use() {
  const MemoryMeter* meter = current_context().meter;
  return meter != nullptr ? meter->used() : 0;
}

}  // namespace matchbench
