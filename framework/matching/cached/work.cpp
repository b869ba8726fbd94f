#include "matching/cached/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <exception>
#include <thread>
#include <utility>

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {

std::string in_mebibytes(std::uint64_t bytes) {
  return with_commas((bytes + (1U << 20U) - 1) >> 20U) + " MiB";
}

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
  for (std::size_t seat = 1; seat < seats; ++seat) {
    threads.emplace_back([&, seat, &context = current_context()] {
      const ContextScope scope(context);
      serve(seat);
    });
  }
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

void Shelves::put_pack(const std::vector<PackItem>& items) const {
  if (items.empty()) return;
  std::string pack;
  std::vector<Hash> keys;
  for (const PackItem& item : items) {
    pack += packed(item);
    keys.push_back(item.key);
  }
  const Hash name = hash_bytes(pack);
  put(templates + "/packs", name, pack, items.front().outcome == Outcome::fault);
  cache.put(templates + "/index", name, Packer().array(keys).bytes());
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
  warn_early(lost_.size(), cause);
}

void FaultBudget::warn_early(std::size_t faults, const std::string& cause) const {
  constexpr std::size_t telling = 5;
  if (faults < telling || allowed() < 2 * telling) return;
  std::call_once(warned_, [&] {
    log(LogLevel::warning,
        fmt::format("`{}` has failed {} times so far; the last: {}", system_, faults, cause));
  });
}

void FaultBudget::pardon(Cell rows) {
  const std::scoped_lock lock(mutex_);
  lost_.erase(rows);
}

void FaultBudget::give_up(const std::string& cause) const {
  throw MatcherFailure(
      fmt::format("passed its failure budget of {} faults for {} samples (`limits: {{failure_budget: "
                  "{:g}}}`); the last: {}",
                  with_commas(allowed()), with_commas(samples_), share_, cause));
}

void await_working(const std::function<Reply()>& control) {
  constexpr std::chrono::seconds longest_pause{4};
  for (std::chrono::milliseconds pause{8};; pause *= 2) {
    const Reply reply = control();
    if (reply.outcome == Outcome::done) return;
    if (pause > longest_pause) {
      throw MatcherFailure("stopped working, even on input that it had handled; the same command resumes: " +
                           reply.content);
    }
    std::this_thread::sleep_for(pause);
  }
}

void Work::require_disk(std::uint64_t bytes) const {
  if (bytes == 0 || bytes <= shelves.cache.free_bytes()) return;
  throw InputError(fmt::format("the scores of `{}` need {} in the cache, and its disk has {} free", system,
                               in_mebibytes(bytes), in_mebibytes(shelves.cache.free_bytes())),
                   {shelves.cache.folder()}, "make room, name another `--cache`, or compare fewer pairs");
}

void Work::await_comparisons(Caller& caller) const {
  if (!control) return;
  await_working([&] {
    const BatchScores result = caller.score(*control);
    if (!result.failures.empty()) return result.failures.at(0);
    return std::isnan(result.scores[0]) ? Reply{Outcome::refused, "returned NaN"} : Reply{};
  });
}

}  // namespace matchbench::matching
