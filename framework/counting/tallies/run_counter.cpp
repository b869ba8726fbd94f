#include "counting/tallies/run_counter.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace matchbench {
namespace {

/// Pairs wait until there are this many, so that threads seldom meet at a cohort's lock.
constexpr std::size_t offers_at_once = 256;

}  // namespace

RunCounter::RunCounter(const Cohorts& cohorts, Tally& tally, Selection& selection)
    : cohorts_(&cohorts), tally_(&tally), selection_(&selection), shares_(tally.cohorts.size()) {
  const auto crossed = std::ranges::find_if(
      cohorts.divisions(), [](const Division& division) { return division.crossed && division.count > 0; });
  if (cohorts.pairs().listed || crossed == cohorts.divisions().end()) return;
  const Edges& edges = tally.cohorts[crossed->first].edges;
  if (!edges.empty() && edges.keys().size() <= MatrixCounter::most_edges) matrices_.emplace(cohorts, edges);
}

SlotCounter& RunCounter::counter(std::uint32_t cohort) {
  auto& counter = shares_[cohort].counter;
  return counter ? *counter : counter.emplace(tally_->cohorts[cohort].edges);
}

void RunCounter::begin(const Tile& tile, const Block& block) {
  tile_ = tile;
  block_ = block;
}

template <class Visit>
void RunCounter::for_each_selected(const Run& run, std::size_t count, const Visit& visit) const {
  // Copies, which the compiler can keep in registers.
  const Tile tile = tile_;
  const Block block = block_;
  const double sign = tally_->system->sign;
  const auto visit_all = [&](auto cell_at) {
    for (const auto entry : std::span(selection_->entries).first(count)) {
      const Cell cell = cell_at(entry & 0xFFFFU);
      visit(entry & 0xFFFFU,
            KeyedPair{cell, key_of(sign * block.at(cell.row - tile.row, cell.column - tile.column))});
    }
  };
  if (run.offsets != nullptr) {
    visit_all([&tile, offsets = run.offsets](std::uint32_t at) {
      return Cell{0, tile.column + offsets[at]};
    });
  } else if (run.swapped) {
    visit_all([sample = run.sample, others = run.others](std::uint32_t at) {
      return Cell{others[at], sample};
    });
  } else {
    visit_all([sample = run.sample, others = run.others](std::uint32_t at) {
      return Cell{sample, others[at]};
    });
  }
}

void RunCounter::count(std::uint32_t cohort, const Run& run) {
  const CohortTally& tally = tally_->cohorts[cohort];
  const ScoreRun& scores = run.scores;
  std::uint32_t* selection = selection_->entries.data();
  if (tally.keeps()) {
    const SubsampleFloors floors = tally.kept
                                       ? tally.kept->subsample_floors()
                                       : SubsampleFloors{.floors = {std::numeric_limits<float>::infinity()}};
    const auto ranges = tally.windowed ? tally.windowed->ranges() : std::span<const ScoreRange>();
    for_each_selected(
        run, select_above_floors(scores, floors, ranges, selection), [&](std::uint32_t at, KeyedPair pair) {
          keep(cohort, pair, scores.priorities != nullptr ? scores.priority + scores.priorities[at] : 0);
        });
    hand_over(cohort, offers_at_once);
  }
  if (!places(cohort)) return;
  SlotCounter& slots = counter(cohort);
  ScoreKey* end = selection_->keys.data();
  for_each_selected(run, slots.add(scores, selection),
                    [&](std::uint32_t /*at*/, KeyedPair pair) { *end++ = pair.key; });
  slots.add({selection_->keys.data(), end});
}

void RunCounter::count_matrices(const Run& run) {
  if (!matrices_) return;
  MatrixCounter& matrices = *matrices_;
  for_each_selected(run, matrices.add(run.scores, run.sample, run.others, selection_->entries.data()),
                    [&](std::uint32_t /*at*/, KeyedPair pair) { matrices.add(pair.cell, pair.key); });
}

void RunCounter::search(const Run& run) {
  std::uint32_t* selection = selection_->entries.data();
  std::size_t selected = run.scores.count;
  if (run.offsets != nullptr) {
    std::iota(selection, selection + selected, 0U);
  } else {
    const ScoreKey floor = tally_->searches->floor(run.sample);
    if (floor == above_all) return;
    selected = select_above_floors(run.scores, {.floors = {static_cast<float>(nearest_score(floor))}}, {},
                                   selection);
  }
  for_each_selected(run, selected,
                    [&](std::uint32_t /*at*/, KeyedPair pair) { search_one(pair.cell, pair.key); });
}

inline void RunCounter::keep(std::uint32_t cohort, KeyedPair pair, std::uint32_t priority) {
  const CohortTally& tally = tally_->cohorts[cohort];
  if (tally.windowed && tally.windowed->holds(pair.key)) {
    shares_[cohort].windowed.push_back(pair);
    if (tally.kept && !tally.kept->wants(pair.key, priority)) return;
  }
  if (tally.kept) shares_[cohort].offers.push_back({pair, priority});
}

void RunCounter::hand_over(std::uint32_t cohort, std::size_t at_least) {
  Share& share = shares_[cohort];
  if (share.offers.size() >= at_least) {
    tally_->cohorts[cohort].kept->add(share.offers);
    share.offers.clear();
  }
  if (share.windowed.size() >= at_least) {
    tally_->cohorts[cohort].windowed->add(share.windowed);
    share.windowed.clear();
  }
}

void RunCounter::search_one(Cell cell, ScoreKey key) {
  const Roster& roster = cohorts_->roster();
  const std::uint32_t probe = roster.pairs().probe_of(cell);
  const std::uint32_t reference = roster.pairs().reference_of(cell);
  tally_->searches->add(probe, roster.references.subjects[reference], key);
  if (roster.pairs().one_set) tally_->searches->add(reference, roster.probes.subjects[probe], key);
}

void RunCounter::count_failure(Cell cell) {
  const auto status = cohorts_->roster().status(cell);
  if (status.mated) return;
  cohorts_->for_each_cohort(cell, status.role, [&](std::uint32_t cohort) { ++shares_[cohort].failed; });
}

void RunCounter::count_one(Cell cell, ScoreKey key) {
  if (key == failed_key) return count_failure(cell);
  const auto status = cohorts_->roster().status(cell);
  if (status.mated) return;
  if (tally_->searches && status.role == evaluated) search_one(cell, key);
  cohorts_->for_each_cohort(cell, status.role, [&](std::uint32_t cohort) {
    const CohortTally& tally = tally_->cohorts[cohort];
    if (tally.windowed || (tally.kept && tally.kept->wants(key, 0))) {
      keep(cohort, {cell, key}, 0);
      hand_over(cohort, offers_at_once);
    }
    if (!tally.edges.empty()) counter(cohort).add({&key, 1});
  });
}

void RunCounter::finish(std::mutex& merging) {
  for (std::uint32_t cohort = 0; cohort < shares_.size(); ++cohort) {
    hand_over(cohort, 1);
    Share share = std::exchange(shares_[cohort], {});
    SlotCounts slots = share.counter ? share.counter->finish() : SlotCounts();
    const std::scoped_lock lock(merging);
    tally_->cohorts[cohort].failed += share.failed;
    add_counts(tally_->cohorts[cohort].slots, std::move(slots));
  }
  const std::scoped_lock lock(merging);
  if (matrices_) matrices_->finish(*tally_);
}

}  // namespace matchbench
