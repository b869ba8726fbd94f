#include "host/caller.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace matchbench {
namespace {

constexpr std::size_t most_samples = 64, most_pairs = 16384;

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

// Calls of 50 ms hide the cost of reaching a worker, and are quick to redo one by one. A matcher whose every
// call is slow, as when it starts a program, gets longer ones to hide that cost too.
void Pace::note_call(std::size_t count, double seconds) {
  quickest_ = std::min(quickest_, seconds);
  const double aim = std::min(std::max(0.05, 10 * quickest_), limit_ / 10);
  const double fitting = static_cast<double>(count) * aim / std::max(seconds, 1e-9);
  size_ = static_cast<std::size_t>(
      std::clamp(fitting, static_cast<double>(least_), static_cast<double>(std::min(8 * size_, most_))));
}

void Pace::note_too_many(std::size_t count) {
  size_ = most_ = count / 2;
  least_ = std::min(least_, most_);
}

Caller::Caller(std::unique_ptr<MatcherRunner> runner, const MatcherLimits& limits, std::uint64_t batch)
    : runner_(std::move(runner)),
      // Long batches of samples would only leave some workers idle at the end.
      extraction_(std::max<std::size_t>(batch, 1), batch == 0 ? most_samples : batch,
                  std::min(limits.extract_seconds, 0.5)),
      comparison_(1, most_pairs, limits.compare_seconds) {}

Reply Caller::extract(const SampleCall& sample, bool retry) {
  Reply reply = runner_->extract(sample);
  return retry && reply.outcome == Outcome::fault ? runner_->extract(sample) : reply;
}

std::vector<Reply> Caller::extract_many(std::span<const SampleCall> samples) {
  std::vector<Reply> replies = samples.size() > 1 ? runner_->extract_many(samples) : std::vector<Reply>();
  const bool failed_together = samples.size() > 1 && replies.empty();
  for (const SampleCall& sample : samples.subspan(replies.size())) replies.push_back(extract(sample));
  if (std::ranges::count(replies, Outcome::fault, &Reply::outcome) > 0) return replies;
  if (failed_together) {
    extraction_.note_too_many(samples.size());
  } else {
    extraction_.note_call(samples.size(), replies[0].seconds * static_cast<double>(samples.size()));
  }
  return replies;
}

BatchScores Caller::score(const PairBatch& batch, const Watch& watch) {
  const CompareCall all = batch.all();
  BatchScores result{std::vector<double>(all.size(), undefined)};
  runner_->hold(batch.templates);
  std::size_t singly_until = 0;  // Pairs before it were in a call that failed, and now go one by one.
  std::size_t unexplained = 0;   // That call's size, until one of its pairs fails alone.
  for (std::size_t first = 0; first < all.size();) {
    const bool singly = first < singly_until;
    const CompareCall call = next_call(all, first, singly ? 1 : comparison_.size());
    const bool last_try = singly && runner_->fresh();
    const Reply reply = runner_->compare(call);
    result.seconds = reply.seconds;
    if (reply.outcome == Outcome::done) {
      std::memcpy(&result.scores[first], reply.content.data(),
                  std::min(reply.content.size(), call.size() * sizeof(double)));
      if (!singly) comparison_.note_call(call.size(), reply.seconds);
    } else if (call.size() == 1 && (last_try || reply.outcome == Outcome::refused)) {
      result.failures[first] = reply;
      unexplained = 0;
    } else {
      if (!singly) unexplained = call.size();
      singly_until = std::max(singly_until, first + call.size());
      continue;
    }
    if (watch) watch(first, call.size(), reply);
    first += call.size();
    if (first == singly_until && unexplained > 1) comparison_.note_too_many(unexplained);
  }
  return result;
}

}  // namespace matchbench
