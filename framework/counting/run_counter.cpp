#include "counting/run_counter.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace matchbench {
namespace {

/// Pairs wait until there are this many, so that threads seldom meet at a cohort's lock.
constexpr std::size_t offers_at_once = 256;
constexpr std::size_t longest_queue = 1024;

}  // namespace

RunCounter::RunCounter(const Cohorts& cohorts, Tally& tally, Queue& queue)
    : cohorts_(&cohorts), tally_(&tally), queue_(&queue), shares_(tally.cohorts.size()) {
  const auto crossed = std::ranges::find_if(
      cohorts.divisions(), [](const Division& division) { return division.crossed && division.count > 0; });
  if (cohorts.pairs().listed || crossed == cohorts.divisions().end()) return;
  const Edges& edges = tally.cohorts[crossed->first].edges;
  if (!edges.empty() && edges.keys().size() <= MatrixCounter::most_edges)
    matrices_.emplace(cohorts, edges, tally.error);
}

SlotCounter& RunCounter::counter(std::uint32_t cohort) {
  auto& counter = shares_[cohort].counter;
  return counter ? *counter : counter.emplace(tally_->cohorts[cohort].edges, tally_->error);
}

void RunCounter::begin(const Tile& tile, const Block& block) {
  tile_ = tile;
  block_ = block;
}

void RunCounter::enqueue(Queue::Use use, std::uint32_t cohort, const Run& run, std::size_t selected) {
  if (selected == 0) return;
  const auto selection = std::span(queue_->selection).first(selected);
  const auto append = [&](auto& items, const auto& item_at) {
    items.resize(items.size() + selected);
    std::ranges::transform(selection, items.end() - static_cast<std::ptrdiff_t>(selected),
                           [item_at](std::uint32_t entry) { return item_at(entry & 0xFFFFU); });
  };
  if (run.offsets != nullptr) {
    append(queue_->cells, [run, first = tile_.column](auto at) { return Cell{0, first + run.offsets[at]}; });
  } else if (run.swapped) {
    append(queue_->cells, [run](auto at) { return Cell{run.others[at], run.sample}; });
  } else {
    append(queue_->cells, [run](auto at) { return Cell{run.sample, run.others[at]}; });
  }
  if (use == Queue::Use::keep) {
    append(queue_->priorities, [scores = run.scores](auto at) {
      return scores.priorities != nullptr ? scores.priority + scores.priorities[at] : 0;
    });
  }
  queue_->stretches.push_back({use, cohort, queue_->cells.size()});
  if (queue_->cells.size() >= longest_queue) end();
}

void RunCounter::count(std::uint32_t cohort, const Run& run) {
  const CohortTally& tally = tally_->cohorts[cohort];
  std::uint32_t* selection = queue_->selection.data();
  if (tally.keeps()) {
    const BandFloors floors = tally.kept ? tally.kept->band_floors()
                                         : BandFloors{.floors = {std::numeric_limits<float>::infinity()}};
    const auto ranges = tally.windowed ? tally.windowed->ranges() : std::span<const ScoreRange>();
    enqueue(Queue::Use::keep, cohort, run, select_above_floors(run.scores, floors, ranges, selection));
  }
  if (places(cohort)) enqueue(Queue::Use::place, cohort, run, counter(cohort).add(run.scores, selection));
}

void RunCounter::count_matrices(const Run& run) {
  if (!matrices_) return;
  enqueue(Queue::Use::place_in_matrices, no_index, run,
          matrices_->add(run.scores, run.sample, run.others, queue_->selection.data()));
}

void RunCounter::search(const Run& run) {
  std::size_t selected = run.scores.count;
  if (run.offsets != nullptr) {
    std::iota(queue_->selection.data(), queue_->selection.data() + selected, 0U);
  } else {
    const ScoreKey floor = tally_->searches->floor(run.sample);
    if (floor == above_all) return;
    selected = select_above_floors(run.scores, {.floors = {static_cast<float>(nearest_score(floor))}}, {},
                                   queue_->selection.data());
  }
  enqueue(Queue::Use::search, no_index, run, selected);
}

void RunCounter::fetch_keys() {
  const auto& cells = queue_->cells;
  const double sign = tally_->system->sign;
  queue_->keys.resize(cells.size());
  if (tally_->error == 0) {
    std::ranges::transform(cells, queue_->keys.begin(), [sign, tile = tile_, block = block_](Cell cell) {
      return key_of(sign * block.at(cell.row - tile.row, cell.column - tile.column));
    });
    return;
  }
  queue_->scores.resize(cells.size());
  tally_->system->source->pick(cells, queue_->scores);
  std::ranges::transform(queue_->scores, queue_->keys.begin(),
                         [sign](double score) { return key_of(sign * score); });
}

void RunCounter::end() {
  fetch_keys();
  const auto& cells = queue_->cells;
  const auto& keys = queue_->keys;
  const std::uint32_t* priority = queue_->priorities.data();
  std::size_t at = 0;
  for (const auto [use, cohort, last] : queue_->stretches) {
    if (use == Queue::Use::place) {
      counter(cohort).add(std::span(keys).subspan(at, last - at));
      at = last;
    }
    for (; at < last; ++at) {
      if (use == Queue::Use::keep) keep(cohort, {cells[at], keys[at]}, *priority++);
      if (use == Queue::Use::place_in_matrices && matrices_) matrices_->add(cells[at], keys[at]);
      if (use == Queue::Use::search) search_one(cells[at], keys[at]);
    }
    if (use == Queue::Use::keep) hand_over(cohort, offers_at_once);
  }
  queue_->stretches.clear();
  queue_->cells.clear();
  queue_->priorities.clear();
}

void RunCounter::keep(std::uint32_t cohort, KeyedPair pair, std::uint32_t priority) {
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
