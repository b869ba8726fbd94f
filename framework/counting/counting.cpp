#include "counting/counting.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

namespace matchbench {
namespace {

std::unique_ptr<SearchTally> start_searches(const Cohorts& cohorts, const Counted& counted) {
  const Pairs& pairs = cohorts.pairs();
  std::vector<ScoreKey> mates(pairs.probes->count, below_all);
  const auto meet = [&](std::uint32_t probe, ScoreKey key) { mates[probe] = std::max(mates[probe], key); };
  for (const auto& pair : counted.anchor.mated[Cohorts::all]) {
    meet(pairs.probe_of(pair.cell), pair.key);
    if (pairs.one_set) meet(pairs.reference_of(pair.cell), pair.key);
  }
  return std::make_unique<SearchTally>(mates, counted.needs.most_rivals);
}

std::vector<ScoreKey> edge_keys(const Counted& counted, std::uint32_t cohort, std::vector<ScoreKey> keys) {
  keys.insert(keys.end(), counted.needs.thresholds.begin(), counted.needs.thresholds.end());
  if (!counted.needs.steps) return keys;
  for (const auto& pair : counted.anchor.mated[cohort]) {
    if (pair.key != failed_key) keys.push_back(pair.key);
  }
  return keys;
}

}  // namespace

Counting::Counting(const Group& group, const Machine& machine, bool landmarks)
    : cohorts_(group.cohorts),
      tiling_(group.tiling(machine)),
      threads_(machine.threads),
      landmarks_(landmarks) {}

Tally Counting::start(const Counted& counted) const {
  const CountingNeeds& needs = counted.needs;
  Tally tally(*counted.system, cohorts_->cohorts().size());
  if (needs.metrics.empty()) return tally;
  if (needs.searches) tally.searches = start_searches(*cohorts_, counted);
  const auto landmarks =
      landmarks_ && (needs.steps || needs.sampled) ? counted.anchor.landmarks() : std::vector<ScoreKey>();
  const auto all_bands = needs.bands(Cohorts::all);
  const Division* parts = parts_of_all(counted);
  tbb::parallel_for(
      std::uint32_t{0}, static_cast<std::uint32_t>(tally.kept.size()), [&](std::uint32_t index) {
        const Cohort& cohort = cohorts_->cohorts()[index];
        const bool crossed = cohorts_->divisions()[cohort.division].crossed;
        auto bands = needs.bands(index);
        const auto& known = bands.empty() ? all_bands : bands;
        const bool keeps_all = known.front().depth == bottomless;
        if (!bands.empty()) tally.kept[index] = std::make_unique<KeptPairs>(std::move(bands));
        if (keeps_all || (parts != nullptr && parts == &cohorts_->divisions()[cohort.division])) return;
        auto keys = crossed ? needs.thresholds : edge_keys(counted, index, landmarks);
        tally.edges[index] = Edges(std::move(keys), {}, counted.anchor.bulk(), cohort.non_mated);
      });
  if (parts != nullptr)
    std::fill_n(tally.edges.begin() + parts->first, parts->count,
                std::exchange(tally.edges[Cohorts::all], {}));
  return tally;
}

const Division* Counting::parts_of_all(const Counted& counted) const {
  constexpr std::uint64_t most_edges = 1U << 20U;
  const Cohort& all = cohorts_->cohorts()[Cohorts::all];
  if (!counted.needs.steps || counted.needs.bands(Cohorts::all).front().depth == bottomless) return nullptr;
  return cohorts_->covering_division(most_edges / std::max<std::uint64_t>(all.mated, 1));
}

void Counting::sweep_shard(std::span<Tally> tallies, Shard shard) const {
  sweep(*cohorts_, tiling_, tallies, threads_,
        [shard](std::uint64_t tile) { return tile % shard.count == shard.index; });
}

/// `all` holds every other cohort, so its tail is theirs too where it is deeper than their own. A cohort
/// that kept nothing takes its share of every band.
void Counting::borrow_from_all(std::vector<std::vector<Band>>& bands) const {
  const auto& all = bands[Cohorts::all];
  std::vector<std::size_t> borrowed(bands.size());
  for (std::uint32_t cohort = Cohorts::all + 1; cohort < bands.size(); ++cohort) {
    if (cohort == cohorts_->development()) continue;
    borrowed[cohort] =
        bands[cohort].empty() ? all.size() : (bands[cohort].front().floor > all.front().floor ? 1 : 0);
    bands[cohort].resize(std::max(bands[cohort].size(), borrowed[cohort]));
    for (std::size_t b = 0; b < borrowed[cohort]; ++b) {
      bands[cohort][b] = {.thinning = all[b].thinning, .floor = all[b].floor, .borrowed = true};
    }
  }
  tbb::parallel_for(std::size_t{0}, std::ranges::max(borrowed), [&](std::size_t b) {
    for (const auto& pair : all[b].pairs) {
      cohorts_->for_each_cohort(pair.cell, evaluated, [&](std::uint32_t cohort) {
        if (b < borrowed[cohort]) bands[cohort][b].pairs.push_back(pair);
      });
    }
  });
}

bool Counting::finish(Counted& counted, Tally& tally) const {
  const std::size_t count = tally.kept.size();
  std::vector<std::vector<Band>> bands(count);
  std::atomic<bool> guessed_well = true;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t cohort) {
    if (tally.kept[cohort]) bands[cohort] = tally.kept[cohort]->finish();
    if (tally.kept[cohort] && bands[cohort].empty()) guessed_well = false;
    // A system with no metrics is counted only for its failures.
    if (counted.needs.metrics.empty()) bands[cohort] = {{.floor = above_all - 2, .borrowed = true}};
  });
  if (!guessed_well) return false;
  borrow_from_all(bands);
  if (const Division* parts = parts_of_all(counted)) {
    tally.edges[Cohorts::all] = tally.edges[parts->first];
    for (const auto& slots : std::span(tally.slots).subspan(parts->first, parts->count))
      tally.slots[Cohorts::all].merge(slots);
  }
  counted.rocs.clear();
  for (std::size_t cohort = 0; cohort < count; ++cohort) {
    counted.rocs.emplace_back(counted.anchor.mated[cohort], std::move(bands[cohort]),
                              cohorts_->cohorts()[cohort].non_mated, tally.failed[cohort],
                              counted.system->sign, counted.needs.window_limit());
  }
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t cohort) {
    counted.rocs[cohort].learn(tally.edges[cohort], std::move(tally.slots[cohort]));
  });
  if (tally.searches) counted.searches = tally.searches->finish();
  return true;
}

void Counting::count(std::span<Counted* const> systems) const {
  std::vector<Counted*> left(systems.begin(), systems.end());
  for (bool guess = true; !left.empty(); guess = false) {
    std::vector<Tally> tallies;
    for (const Counted* counted : left) tallies.push_back(start(*counted));
    if (guess) guess_floors(left, tallies);
    sweep_shard(tallies, {});
    tbb::parallel_for(std::size_t{0}, left.size(), [&](std::size_t i) {
      if (finish(*left[i], tallies[i])) left[i] = nullptr;
    });
    std::erase(left, nullptr);
  }
}

bool Counting::settle(std::span<Counted* const> systems) const {
  std::vector<Counted*> recounted;
  std::vector<Tally> tallies;
  for (Counted* counted : systems) {
    std::vector<Recount> recounts;
    for (auto& roc : counted->rocs) recounts.push_back(roc.take_recount());
    if (std::ranges::all_of(recounts, &Recount::empty)) continue;
    recounted.push_back(counted);
    Tally& tally = tallies.emplace_back(*counted->system, recounts.size());
    // Wherever a shared threshold turns out to be, every cohort is about to be asked for its count there.
    Recount shared = recounts[Cohorts::all];
    if (cohorts_->development() != no_index) shared.add(recounts[cohorts_->development()]);
    for (std::size_t cohort = 0; cohort < recounts.size(); ++cohort) {
      if (counted->rocs[cohort].bands().front().floor == below_all) continue;
      recounts[cohort].add(shared);
      tally.edges[cohort] = Edges(std::move(recounts[cohort].edges), recounts[cohort].windows,
                                  counted->anchor.bulk(), cohorts_->cohorts()[cohort].non_mated);
    }
  }
  sweep_shard(tallies, {});
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    tbb::parallel_for(std::size_t{0}, tallies[i].edges.size(), [&](std::size_t cohort) {
      recounted[i]->rocs[cohort].learn(tallies[i].edges[cohort], std::move(tallies[i].slots[cohort]));
    });
  }
  return !recounted.empty();
}

}  // namespace matchbench
