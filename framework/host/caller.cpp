#include "host/caller.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace matchbench {
namespace {

/// Up to `most` pairs from `first` on, in a shape that one call can take.
CompareCall next_call(const CompareCall& all, std::size_t first, std::size_t most) {
  most = std::min(most, all.size() - first);
  if (all.paired) return {all.probes.subspan(first, most), all.references.subspan(first, most), true};
  const std::size_t width = all.references.size();
  const std::size_t column = first % width;
  if (column == 0 && most >= width) return {all.probes.subspan(first / width, most / width), all.references};
  return {all.probes.subspan(first / width, 1),
          all.references.subspan(column, std::min(most, width - column))};
}

}  // namespace

// Calls of 50 ms hide the cost of reaching a worker, and are quick to redo pair by pair.
Caller::Caller(std::unique_ptr<MatcherRunner> runner, double compare_limit)
    : runner_(std::move(runner)), aim_seconds_(std::min(0.05, compare_limit / 10)) {}

Reply Caller::extract(std::string_view content, std::uint64_t index, std::uint32_t role, bool retry) {
  Reply reply = runner_->extract(content, index, role);
  return retry && reply.outcome == Outcome::fault ? runner_->extract(content, index, role) : reply;
}

void Caller::adjust_pace(std::size_t count, double seconds) {
  const double fitting = static_cast<double>(count) * aim_seconds_ / std::max(seconds, 1e-9);
  const auto most = static_cast<double>(std::min(8 * pace_, top_pace_));
  pace_ = static_cast<std::size_t>(std::clamp(fitting, 1.0, most));
}

BatchScores Caller::score(const PairBatch& batch, const Watch& watch) {
  const CompareCall all = batch.all();
  BatchScores result{std::vector<double>(all.size(), undefined)};
  runner_->hold(batch.templates);
  std::size_t doubted_end = 0;  // Pairs before it were in a call that failed, and now go one by one.
  std::size_t unexplained = 0;  // That call's size, until one of its pairs fails alone.
  for (std::size_t first = 0; first < all.size();) {
    const bool doubted = first < doubted_end;
    const CompareCall call = next_call(all, first, doubted ? 1 : pace_);
    const bool last_try = doubted && runner_->fresh();
    const Reply reply = runner_->compare(call);
    result.seconds = reply.seconds;
    if (reply.outcome == Outcome::done) {
      std::memcpy(&result.scores[first], reply.content.data(),
                  std::min(reply.content.size(), call.size() * sizeof(double)));
      if (!doubted) adjust_pace(call.size(), reply.seconds);
    } else if (call.size() == 1 && (last_try || reply.outcome == Outcome::refused)) {
      result.failures[first] = reply;
      unexplained = 0;
    } else {
      if (!doubted) unexplained = call.size();
      doubted_end = std::max(doubted_end, first + call.size());
      continue;
    }
    if (watch) watch(first, call.size(), reply);
    first += call.size();
    // A matcher that fails only on large blocks gets smaller ones.
    if (first == doubted_end && unexplained > 1) pace_ = top_pace_ = unexplained / 2;
  }
  return result;
}

}  // namespace matchbench
