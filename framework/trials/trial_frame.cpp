#include "trials/trial_frame.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/results/cohort_key.hpp"
#include "matchbench/random.hpp"
#include "protocol/align.hpp"
#include "protocol/grouping.hpp"
#include "protocol/spread.hpp"
#include "protocol/tiles.hpp"

namespace matchbench {
namespace {

struct Judge {
  std::shared_ptr<const ScoreSource> source;
  double sign;
  double highest_rejected = undefined;  ///< A similarity; NaN if every score is accepted.

  bool accepts(double score) const { return !std::isnan(score) && !(sign * score <= highest_rejected); }
};

/// Sets `pairs` to those of the first judge that has a list, or else of the first.
std::vector<Judge> aligned_judges(const TrialSpec& spec, const Study& study,
                                  std::shared_ptr<const Pairs>& pairs) {
  std::vector<const System*> systems;
  for (const std::string& name : spec.judges) {
    const auto system = std::ranges::find(study.systems, name, &System::name);
    if (system == study.systems.end()) {
      throw InputError(fmt::format("the judge `{}` gave no scores, so no trials can be picked", name),
                       spec.use.where);
    }
    systems.push_back(&*system);
    if (!pairs || (system->pairs->listed && !pairs->listed)) pairs = system->pairs;
  }
  std::vector<Judge> judges;
  for (const System* system : systems) {
    Judge& judge = judges.emplace_back(Judge{system->source, system->sign});
    if (system->pairs == pairs) continue;
    judge.source =
        aligned(judge.source, std::make_shared<Alignment>(matched(*system->pairs, pairs, spec.use.where)));
  }
  return judges;
}

/// From an even spread of the non-mated pairs, which is all of them unless they are many.
void set_judges_thresholds(std::vector<Judge>& judges, const Roster& roster, mb::Rate fmr) {
  std::uint64_t total = 0;
  for (Cell cell{0, 0}; cell.row < roster.pairs().rows(); ++cell.row) {
    for (cell.column = 0; cell.column < roster.pairs().columns(); ++cell.column) {
      const auto [role, mated] = roster.status(cell);
      total += (role & evaluated) != 0 && !mated ? 1 : 0;
    }
  }
  const auto wanted = static_cast<std::uint64_t>(std::clamp(200 / mb::to_double(fmr), 2e5, 2e7));
  const std::vector<Cell> cells = spread_cells(roster, evaluated, Truth::non_mated, total, wanted);
  const std::uint64_t allowed = mb::allowed(fmr, cells.size());
  for (Judge& judge : judges) {
    std::vector<double> scores(cells.size());
    judge.source->pick(cells, scores);
    std::erase_if(scores, [](double score) { return std::isnan(score); });
    if (allowed >= scores.size()) continue;
    for (double& score : scores) score *= judge.sign;
    std::ranges::nth_element(scores, scores.begin() + static_cast<std::ptrdiff_t>(allowed), std::greater());
    judge.highest_rejected = scores[allowed];
  }
}

/// Fills `strata`, a non-mated one after each mated one, and gives the first for each of the grouping's
/// cohorts.
std::vector<std::uint32_t> number_trial_strata(const TrialSpec& spec, const Grouping& grouping,
                                               std::vector<TrialStratum>& strata) {
  std::vector<std::string> known;
  for (std::uint32_t cohort = 0; cohort < grouping.size(); ++cohort)
    known.push_back(grouping.cohort_name(cohort));
  std::vector<std::uint32_t> stratum_of(known.size(), no_index);
  for (std::uint32_t block = 0; block < spec.blocks.labels.size(); ++block) {
    for (std::size_t level = 0; level < spec.balance.labels.size(); ++level) {
      CohortKey key;
      for (const auto& [factor, label] :
           {std::pair(&spec.blocks, std::size_t{block}), std::pair(&spec.balance, level)}) {
        if (factor->attribute.name.empty()) continue;
        key.terms.push_back({factor->attribute.name, factor->labels[label]});
      }
      const std::string name = key.name();
      const auto cohort = std::ranges::find(known, name);
      if (cohort == known.end()) {
        throw InputError(fmt::format("no pair is in `{}`", name), grouping.attributes().front().where,
                         suggestion(name, known));
      }
      stratum_of[cohort - known.begin()] = static_cast<std::uint32_t>(strata.size());
      const double share = spec.blocks.shares[block] * spec.balance.shares[level] / 2;
      for (const bool mated : {true, false}) strata.push_back({name, mated, block, share});
    }
  }
  return stratum_of;
}

/// Seeded by the pair's names, so the same trials are picked in whatever order the input lists them.
std::uint64_t trial_priority(const Roster& roster, Cell cell) {
  if (roster.pairs().listed) return mb::subseed(roster.pair_identity(cell.column), "trials");
  return mb::subseed(roster.probes.priorities[cell.row], roster.references.priorities[cell.column]);
}

/// Keeps the pairs of lowest priority, whatever the order in which they are offered.
struct TrialPool {
  static constexpr std::size_t most_kept = 5000;

  void offer(std::uint64_t priority, Cell cell) {
    ++offered;
    const std::pair entry(priority, cell);
    if (kept.size() == most_kept) {
      if (kept.front() < entry) return;
      std::ranges::pop_heap(kept);
      kept.pop_back();
    }
    kept.push_back(entry);
    std::ranges::push_heap(kept);
  }

  std::uint64_t offered = 0;
  std::vector<std::pair<std::uint64_t, Cell>> kept;
};

std::vector<std::uint16_t> acceptances(const std::vector<Judge>& judges, const Tile& tile) {
  std::vector<std::uint16_t> votes(tile.size());
  Scratch scratch;
  for (const Judge& judge : judges) {
    const Block block = judge.source->read(tile, scratch);
    for (std::size_t row = 0; row < tile.rows; ++row) {
      for (std::size_t column = 0; column < tile.columns; ++column) {
        votes[row * tile.columns + column] += judge.accepts(block.at(row, column)) ? 1 : 0;
      }
    }
  }
  return votes;
}

/// By stratum, then by how many judges are right.
std::vector<std::vector<TrialPool>> fill_trial_pools(const TrialSpec& spec, const std::vector<Judge>& judges,
                                                     const Roster& roster,
                                                     std::vector<TrialStratum>& strata) {
  const Pairs& pairs = roster.pairs();
  std::vector<AttributeName> attributes{spec.blocks.attribute, spec.balance.attribute};
  std::erase_if(attributes, [](const AttributeName& attribute) { return attribute.name.empty(); });
  const Grouping grouping(pairs, attributes);
  const std::vector<std::uint32_t> stratum_of = number_trial_strata(spec, grouping, strata);
  std::vector pools(strata.size(), std::vector<TrialPool>(judges.size() + 1));
  const Tiling tiling(pairs, judges[0].source->square(), 32768, judges.size());
  std::mutex mutex;
  tbb::parallel_for(std::uint64_t{0}, tiling.size(), [&](std::uint64_t index) {
    const std::optional<Tile> tile = tiling[index];
    if (!tile) return;
    const std::vector<std::uint16_t> votes = acceptances(judges, *tile);
    const std::scoped_lock lock(mutex);
    for (std::uint32_t i = 0; i < votes.size(); ++i) {
      const Cell cell{tile->row + i / tile->columns, tile->column + i % tile->columns};
      const std::uint32_t cohort =
          grouping.cohort_of(pairs.probe_of(cell), pairs.reference_of(cell), pairs.kind_of(cell));
      if (cohort == no_index || stratum_of[cohort] == no_index) continue;
      const auto [role, mated] = roster.status(cell);
      if ((role & evaluated) == 0) continue;
      pools[stratum_of[cohort] + (mated ? 0 : 1)][mated ? votes[i] : judges.size() - votes[i]].offer(
          trial_priority(roster, cell), cell);
    }
  });
  return pools;
}

}  // namespace

TrialFrame trial_frame(const TrialSpec& spec, const Experiment& experiment, const Study& study) {
  TrialFrame frame;
  std::vector<Judge> judges = aligned_judges(spec, study, frame.pairs);
  // No trial may show a subject that any system learned from.
  const Split split = split_of(experiment, held_out_of(study.systems));
  const Roster roster(frame.pairs, experiment.pairs.yoke, split, experiment.seed);
  set_judges_thresholds(judges, roster, spec.fmr);
  auto pools = fill_trial_pools(spec, judges, roster, frame.strata);
  sampling::Units& units = frame.units;
  units.clusters.resize(3);
  for (std::uint32_t stratum = 0; stratum < pools.size(); ++stratum) {
    for (std::size_t right = 0; right <= judges.size(); ++right) {
      auto& [offered, kept] = pools[stratum][right];
      frame.strata[stratum].size += static_cast<double>(offered);
      std::ranges::sort(kept);
      for (const auto& [priority, cell] : kept) {
        frame.cells.push_back(cell);
        units.strata.push_back(stratum);
        units.clusters[0].push_back(roster.probes.subjects[frame.pairs->probe_of(cell)]);
        units.clusters[1].push_back(roster.references.subjects[frame.pairs->reference_of(cell)]);
        units.clusters[2].push_back(frame.strata[stratum].block);
        units.values.push_back(static_cast<double>(right) / static_cast<double>(judges.size()));
        units.weights.push_back(static_cast<double>(offered) / static_cast<double>(kept.size()));
      }
    }
  }
  return frame;
}

}  // namespace matchbench
