#include "counting/counting.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

#include "base/log.hpp"
#include "counting/windows.hpp"

namespace matchbench {
namespace {

std::unique_ptr<SearchTally> start_searches(const Cohorts& cohorts, const Counted& counted) {
  const Pairs& pairs = cohorts.pairs();
  std::vector<ScoreKey> mates(pairs.probes->count, below_all);
  const auto meet = [&](std::uint32_t probe, ScoreKey key) { mates[probe] = std::max(mates[probe], key); };
  for (const auto& pair : counted.known.mated[Cohorts::all]) {
    meet(pairs.probe_of(pair.cell), pair.key);
    if (pairs.one_set) meet(pairs.reference_of(pair.cell), pair.key);
  }
  auto searches = std::make_unique<SearchTally>(mates, counted.needs.most_rivals);
  if (pairs.listed || !counted.system->source->screens(counted.system->sign)) return searches;
  // A screen needs a floor for each search, so those without a mate meet a few references first.
  const std::uint64_t few = std::min(pairs.columns(), 48U);
  std::vector<Cell> cells;
  std::vector<Cell> met;
  for (std::uint32_t probe = 0; probe < mates.size(); ++probe) {
    for (std::uint64_t i = 0; mates[probe] == below_all && i < few; ++i) {
      const auto reference = static_cast<std::uint32_t>(i * pairs.columns() / few);
      const Cell cell = pairs.one_set && reference < probe ? Cell{reference, probe} : Cell{probe, reference};
      if (const auto status = cohorts.roster().status(cell); status.mated || status.role != evaluated)
        continue;
      cells.push_back(cell);
      met.push_back({probe, reference});
    }
  }
  const auto scores = pick_similarities(*counted.system->source, counted.system->sign, cells);
  for (std::size_t i = 0; i < met.size(); ++i)
    searches->add(met[i].row, cohorts.roster().references.subjects[met[i].column], key_of(scores[i]));
  return searches;
}

void log_further_pass(const Counted& counted) {
  log(LogLevel::info, fmt::format("`{}` takes a further pass over its pairs", counted.system->name));
}

}  // namespace

Counting::Counting(const Group& group, const Machine& machine, bool curve_thresholds)
    : cohorts_(group.cohorts),
      tiling_(group.tiling(machine)),
      threads_(machine.threads),
      curve_thresholds_(curve_thresholds) {}

void Counting::set_edges(const Counted& counted, std::vector<Recount> recounts, const Division* parts,
                         Tally& tally) const {
  const auto count = static_cast<std::uint32_t>(recounts.size());
  // Cohorts that share their edges have them made for the first of them.
  std::vector<std::uint32_t> owners(count);
  std::uint32_t first_crossed = no_index;
  for (std::uint32_t cohort = 0; cohort < count; ++cohort) {
    const Division& division = cohorts_->division_of(cohort);
    if (division.crossed) first_crossed = std::min(first_crossed, cohort);
    owners[cohort] = division.crossed ? first_crossed : (&division == parts ? Cohorts::all : cohort);
    if (owners[cohort] != cohort) recounts[owners[cohort]].count_at(recounts[cohort]);
  }
  tbb::parallel_for(std::uint32_t{0}, count, [&](std::uint32_t cohort) {
    if (owners[cohort] != cohort || counted.needs.keeps_all(cohort)) return;
    const std::uint64_t pairs =
        cohorts_->cohorts()[cohort == first_crossed ? Cohorts::all : cohort].non_mated;
    tally.cohorts[cohort].edges = Edges(std::move(recounts[cohort].edges), counted.known.bulk(), pairs);
  });
  for (std::uint32_t cohort = 0; cohort < count; ++cohort)
    tally.cohorts[cohort].edges = Edges(tally.cohorts[owners[cohort]].edges);
  if (parts != nullptr) tally.cohorts[Cohorts::all].edges = {};
}

Tally Counting::start(const Counted& counted, const Forecast& forecast, bool guess) const {
  const CountingNeeds& needs = counted.needs;
  const auto count = static_cast<std::uint32_t>(cohorts_->cohorts().size());
  Tally tally(*counted.system, count);
  if (needs.metrics.empty()) return tally;
  tally.full = FullTallies::start(*cohorts_, *counted.system, needs, counted.known);
  if (needs.searches) tally.searches = start_searches(*cohorts_, counted);
  std::vector<Recount> recounts(count);
  for (std::uint32_t cohort = 0; cohort < count; ++cohort) {
    auto subsamples = needs.subsamples(cohort);
    if (guess) forecast.guess_floors(cohort, subsamples);
    if (!subsamples.empty()) tally.cohorts[cohort].kept = std::make_unique<KeptPairs>(std::move(subsamples));
    for (const auto rank : needs.windowed_ranks(cohort)) forecast.aim_at(cohort, rank, recounts[cohort]);
  }
  open_windows(*cohorts_, recounts, tally);

  const auto curve_thresholds = curve_thresholds_ && (needs.steps || needs.sampled)
                                    ? counted.known.curve_thresholds()
                                    : std::vector<ScoreKey>();
  const Division* parts = parts_of_all(counted);
  tbb::parallel_for(std::uint32_t{0}, count, [&](std::uint32_t cohort) {
    auto& edges = recounts[cohort].edges;
    const Division& division = cohorts_->division_of(cohort);
    edges.insert(edges.end(), needs.thresholds.begin(), needs.thresholds.end());
    if (division.crossed || &division == parts) return;
    edges.insert(edges.end(), curve_thresholds.begin(), curve_thresholds.end());
    if (!needs.steps) return;
    const auto& mated = counted.known.mated[cohort];
    edges.reserve(edges.size() + mated.size() + edge_padding);
    for (const auto& pair : std::span(mated).first(count_from(mated, failed_key + 1)))
      edges.push_back(pair.key);
  });
  set_edges(counted, std::move(recounts), parts, tally);
  return tally;
}

std::vector<Tally> Counting::start(std::span<Counted* const> systems, bool guess) const {
  std::map<std::uint64_t, std::vector<Cell>> samples;
  std::vector<const std::vector<Cell>*> cells;
  std::vector<Tally> tallies;
  for (const Counted* counted : systems) {
    const auto [sample, added] = samples.try_emplace(forecast_size(*cohorts_, counted->needs));
    if (added) sample->second = forecast_cells(*cohorts_, sample->first);
    cells.push_back(&sample->second);
    tallies.emplace_back(*counted->system, 0);
  }
  tbb::parallel_for(std::size_t{0}, systems.size(), [&](std::size_t i) {
    const Forecast forecast(*cohorts_, sorted_pairs(*systems[i]->system, *cells[i]));
    tallies[i] = start(*systems[i], forecast, guess);
  });
  return tallies;
}

const Division* Counting::parts_of_all(const Counted& counted) const {
  constexpr std::uint64_t most_edges = 1U << 20U;
  const Cohort& all = cohorts_->cohorts()[Cohorts::all];
  if (!counted.needs.steps || counted.needs.keeps_all(Cohorts::all)) return nullptr;
  return cohorts_->covering_division(most_edges / std::max<std::uint64_t>(all.mated, 1));
}

void Counting::sweep_shard(std::span<Tally> tallies, Shard shard) const {
  sweep(*cohorts_, tiling_, tallies, threads_, shard);
}

/// `all` holds every other cohort, so its tail is theirs too where it is deeper than their own. A cohort
/// that kept nothing takes its share of every subsample.
void Counting::borrow_from_all(std::vector<std::vector<Subsample>>& subsamples) const {
  const auto& all = subsamples[Cohorts::all];
  std::vector<std::size_t> borrowed(subsamples.size());
  for (std::uint32_t cohort = Cohorts::all + 1; cohort < subsamples.size(); ++cohort) {
    if (cohort == cohorts_->development()) continue;
    borrowed[cohort] = subsamples[cohort].empty()
                           ? all.size()
                           : (subsamples[cohort].front().floor > all.front().floor ? 1 : 0);
    subsamples[cohort].resize(std::max(subsamples[cohort].size(), borrowed[cohort]));
    for (std::size_t b = 0; b < borrowed[cohort]; ++b) {
      subsamples[cohort][b] = {.thinning = all[b].thinning, .floor = all[b].floor, .borrowed = true};
    }
  }
  tbb::parallel_for(std::size_t{0}, std::ranges::max(borrowed), [&](std::size_t b) {
    for (const Division& division : cohorts_->divisions()) {
      const auto own = std::span(borrowed).subspan(division.first, division.count);
      if (std::ranges::none_of(own, [b](std::size_t count) { return b < count; })) continue;
      cohorts_->deal(division, all[b].pairs, [&](std::uint32_t cohort, const KeyedPair& pair) {
        if (b < borrowed[cohort]) subsamples[cohort][b].pairs.push_back(pair);
      });
    }
  });
}

bool Counting::make_rocs(Counted& counted, Tally& tally) const {
  const std::size_t count = tally.cohorts.size();
  std::vector<std::vector<Subsample>> subsamples(count);
  std::atomic<bool> guessed_well = true;
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t cohort) {
    const auto& kept = tally.cohorts[cohort].kept;
    if (kept) subsamples[cohort] = kept->finish();
    if (kept && subsamples[cohort].empty()) guessed_well = false;
    // A system with no metrics is counted only for its failures.
    if (counted.needs.metrics.empty()) subsamples[cohort] = {{.floor = above_all - 2, .borrowed = true}};
  });
  if (!guessed_well) return false;
  borrow_from_all(subsamples);
  if (const Division* parts = parts_of_all(counted)) {
    CohortTally& all = tally.cohorts[Cohorts::all];
    all.edges = tally.cohorts[parts->first].edges;
    for (const auto& part : std::span(tally.cohorts).subspan(parts->first, parts->count))
      add_counts(all.slots, part.slots);
  }
  counted.rocs.clear();
  for (std::size_t cohort = 0; cohort < count; ++cohort) {
    counted.rocs.emplace_back(counted.known.mated[cohort], std::move(subsamples[cohort]),
                              cohorts_->cohorts()[cohort].non_mated, tally.cohorts[cohort].failed,
                              counted.system->sign, counted.needs.window_limit());
  }
  learn_counts(*cohorts_, tally, counted.rocs);
  counted.full = tally.full;
  if (tally.searches) counted.searches = tally.searches->finish();
  return true;
}

void Counting::finish(std::span<Counted* const> systems, std::vector<Tally> tallies) const {
  std::vector<Counted*> left(systems.begin(), systems.end());
  while (!left.empty()) {
    tbb::parallel_for(std::size_t{0}, left.size(), [&](std::size_t i) {
      if (make_rocs(*left[i], tallies[i])) left[i] = nullptr;
    });
    std::erase(left, nullptr);
    for (const Counted* counted : left) log_further_pass(*counted);
    tallies = start(left, false);
    sweep_shard(tallies, {});
  }
}

void Counting::count(std::span<Counted* const> systems) const {
  std::vector<Tally> tallies = start(systems);
  sweep_shard(tallies, {});
  finish(systems, std::move(tallies));
}

bool Counting::settle(std::span<Counted* const> systems) const {
  std::vector<Counted*> recounted;
  std::vector<Tally> tallies;
  for (Counted* counted : systems) {
    std::vector<Recount> recounts;
    for (auto& roc : counted->rocs) recounts.push_back(roc.take_recount());
    if (std::ranges::all_of(recounts, &Recount::empty)) continue;
    log_further_pass(*counted);
    recounted.push_back(counted);
    Tally& tally = tallies.emplace_back(*counted->system, recounts.size());
    open_windows(*cohorts_, recounts, tally);
    set_edges(*counted, std::move(recounts), nullptr, tally);
  }
  sweep_shard(tallies, {});
  for (std::size_t i = 0; i < tallies.size(); ++i) learn_counts(*cohorts_, tallies[i], recounted[i]->rocs);
  return !recounted.empty();
}

}  // namespace matchbench
