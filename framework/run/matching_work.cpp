#include "run/matching_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <exception>
#include <thread>
#include <utility>

#include "base/text.hpp"

namespace matchbench::matching {

Crew::Crew(unsigned size, std::function<std::unique_ptr<Caller>()> hire)
    : hire_(std::move(hire)), callers_(std::max(size, 1U)) {}

// Plain threads, not TBB's: each spends its time waiting for a worker.
void Crew::for_each(std::size_t count, const std::function<void(Caller&, std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::exception_ptr fault;
  std::mutex mutex;
  const auto serve = [&](std::size_t seat) {
    try {
      for (std::size_t i = next++; i < count; i = next++) task(*callers_[seat], i);
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (!fault) fault = std::current_exception();
    }
  };
  const std::size_t seats = std::min(count, callers_.size());
  for (auto& caller : std::span(callers_).first(seats)) {
    if (!caller) caller = hire_();
  }
  std::vector<std::jthread> threads;
  for (std::size_t seat = 1; seat < seats; ++seat) threads.emplace_back(serve, seat);
  serve(0);
  threads.clear();
  if (fault) std::rethrow_exception(fault);
}

void Crew::dismiss() {
  for (auto& caller : callers_) caller.reset();
}

void Shelves::put(const std::string& shelf, Hash key, std::string_view content, bool faulty) const {
  if (faulty) cache.put(templates + "/faulty", key, shelf);
  cache.put(shelf, key, content);
}

void Shelves::forget_faults() const {
  const std::string marks = templates + "/faulty";
  for (const Hash key : cache.keys(marks)) {
    if (const auto shelf = cache.get(marks, key)) cache.erase(*shelf, key);
    cache.erase(marks, key);
  }
}

std::size_t FaultBudget::allowed() const {
  constexpr std::size_t unlimited = std::size_t{1} << 60U;
  // The small addition keeps 0.29 x 100 from falling to 28.
  return share_ >= 1 ? unlimited : static_cast<std::size_t>(share_ * static_cast<double>(samples_) + 1e-6);
}

void FaultBudget::charge(Cell rows, const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  lost_.insert(rows);
  if (lost_.size() > allowed()) give_up(cause);
}

void FaultBudget::give_up(const std::string& cause) const {
  throw MatcherFailure(
      fmt::format("passed its failure budget of {} faults for {} samples (`limits: {{failure_budget: "
                  "{:g}}}`); the last: {}",
                  with_commas(allowed()), with_commas(samples_), share_, cause));
}

// Some hundreds of tiles spread well over workers and shards. The cap of 2 MiB bounds what a kill loses.
Tiling::Tiling(const Pairs& pairs) : rows_(pairs.rows()), columns_(pairs.columns()) {
  const auto mean_side = static_cast<std::uint32_t>(std::sqrt(static_cast<double>(rows_) * columns_));
  side_ = pairs.listed ? std::clamp(std::bit_floor(columns_ / 256), 256U, 16384U)
                       : std::clamp(std::bit_floor(mean_side / 16), 32U, 512U);
  down_ = (std::size_t{rows_} + side_ - 1) / side_;
  across_ = (std::size_t{columns_} + side_ - 1) / side_;
}

Tile Tiling::tile(std::size_t index) const {
  const auto row = static_cast<std::uint32_t>(index / across_ * side_);
  const auto column = static_cast<std::uint32_t>(index % across_ * side_);
  return {row, std::min(side_, rows_ - row), column, std::min(side_, columns_ - column)};
}

}  // namespace matchbench::matching
