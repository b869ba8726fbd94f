#include "counting/windows.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

namespace matchbench {
namespace {

/// The keys in a cohort's windows that settle its thresholds.
std::vector<ScoreKey> found_keys(const CohortTally& tally, const ExactRoc& roc) {
  std::vector<ScoreKey> keys;
  for (const Window window : tally.windowed->windows()) {
    for (const auto rank : tally.ranks) {
      const auto near = roc.keys_near(rank, window, tally.windowed->inside(window));
      keys.insert(keys.end(), near.begin(), near.end());
    }
  }
  return keys;
}

/// Adds marks at `keys` from the windows of `holder`: for itself and, if it is whole, for its cohorts.
void mark_in_windows(const Cohorts& cohorts, std::uint32_t holder, const WindowPairs& windowed,
                     std::vector<ScoreKey> keys, std::span<const ExactRoc> rocs,
                     std::span<Buffer<ScoreMark>> marks) {
  const Role role = cohorts.division_of(holder).role;
  for (const Window window : windowed.windows()) {
    const auto held = std::ranges::partition(keys, [&](ScoreKey key) { return !window.holds(key); });
    const Edges edges({held.begin(), held.end()}, {}, 0);
    keys.erase(held.begin(), held.end());
    if (edges.empty()) continue;
    const std::size_t width = edges.slot_count();
    const auto inside = windowed.inside(window);
    const bool shared = cohorts.whole(holder);
    std::vector<std::uint64_t> slots(shared ? rocs.size() * width : width);
    for (const auto& pair : inside.first(count_from(inside, edges.keys().front()))) {
      const std::size_t slot = pair.key > edges.keys().back() ? width - 1 : edges.slot_of(pair.key);
      if (shared) {
        cohorts.for_each_cohort(pair.cell, role,
                                [&](std::uint32_t cohort) { ++slots[cohort * width + slot]; });
      } else {
        ++slots[slot];
      }
    }
    const auto mark = [&](std::uint32_t cohort, std::size_t row) {
      if (const auto above = rocs[cohort].known_false_matches(window.high))
        add_marks(edges.keys(), std::span(slots).subspan(row * width, width), *above, marks[cohort]);
    };
    if (!shared) mark(holder, 0);
    for (std::uint32_t cohort = 0; shared && cohort < rocs.size(); ++cohort) {
      if (cohorts.division_of(cohort).role == role) mark(cohort, cohort);
    }
  }
}

}  // namespace

void open_windows(const Cohorts& cohorts, std::vector<Recount>& recounts, Tally& tally) {
  Recount shared;
  for (std::uint32_t cohort = 0; cohort < recounts.size(); ++cohort) {
    if (!cohorts.whole(cohort)) continue;
    shared.count_at(recounts[cohort]);
    shared.windows.insert(shared.windows.end(), recounts[cohort].windows.begin(),
                          recounts[cohort].windows.end());
  }
  for (std::uint32_t cohort = 0; cohort < recounts.size(); ++cohort) {
    Recount own = std::exchange(recounts[cohort], {});
    recounts[cohort].count_at(shared);
    if (cohorts.whole(cohort)) own.windows = shared.windows;
    recounts[cohort].count_at(own);
    tally.cohorts[cohort].ranks = std::move(own.ranks);
    if (!own.windows.empty())
      tally.cohorts[cohort].windowed = std::make_unique<WindowPairs>(std::move(own.windows));
  }
}

void learn_counts(const Cohorts& cohorts, Tally& tally, std::span<ExactRoc> rocs) {
  const auto count = static_cast<std::uint32_t>(rocs.size());
  std::vector<std::vector<ScoreKey>> keys(count);
  std::vector<Buffer<ScoreMark>> marks(count);
  tbb::parallel_for(std::uint32_t{0}, count, [&](std::uint32_t cohort) {
    CohortTally& own = tally.cohorts[cohort];
    add_marks(std::exchange(own.edges, {}).keys(), std::exchange(own.slots, {}), 0, marks[cohort]);
    rocs[cohort].learn(std::exchange(marks[cohort], {}));
    if (!own.windowed) return;
    own.windowed->sort();
    keys[cohort] = found_keys(own, rocs[cohort]);
    if (cohorts.whole(cohort)) return;
    mark_in_windows(cohorts, cohort, *std::exchange(own.windowed, nullptr), keys[cohort], rocs, marks);
  });
  std::vector<ScoreKey>& shared = keys[Cohorts::all];
  if (const auto development = cohorts.development(); development != no_index)
    shared.insert(shared.end(), keys[development].begin(), keys[development].end());
  for (std::uint32_t cohort = 0; cohort < count; ++cohort) {
    if (const auto windowed = std::move(tally.cohorts[cohort].windowed))
      mark_in_windows(cohorts, cohort, *windowed, shared, rocs, marks);
  }
  tbb::parallel_for(std::uint32_t{0}, count,
                    [&](std::uint32_t cohort) { rocs[cohort].learn(std::move(marks[cohort])); });
}

}  // namespace matchbench
