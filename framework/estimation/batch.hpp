// Taking one batch of systems from scores to figures.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "counting/budget.hpp"
#include "counting/shards.hpp"
#include "estimation/intervals/figure_intervals.hpp"
#include "estimation/intervals/replication.hpp"

namespace matchbench {

/// What all batches of a run share.
struct RunContext {
  const Experiment& experiment;
  const Machine& machine;
  const Schedule& schedule;
  const Shards& shards;
  std::optional<std::uint32_t> shard_count;  ///< Set when shards are run or merged.
};

/// What a system adds to the results, which list it in the experiment's order.
struct SystemFindings {
  std::vector<MetricRow> rows;
  std::vector<Dataset> datasets;
  std::vector<std::string> warnings;
};

class BatchRun {
 public:
  /// Scores the mated pairs, and refuses scores that seem to run the wrong way.
  BatchRun(const RunContext& context, const Batch& batch);

  void store_shard(Shard shard);
  /// `units` is null without intervals.
  void evaluate(const ResamplingUnits* units, Evaluation& evaluation,
                std::map<std::string, SystemFindings>& findings);

 private:
  /// From systems that have had their first pass.
  void find_figures(std::span<Counted* const> systems, const ResamplingUnits* units);
  std::vector<Dataset> datasets(Evaluated& evaluated, std::span<const EffectiveSubjects> subjects,
                                std::span<const Cell> non_mated) const;
  SystemOutcome outcome(const Evaluated& evaluated) const;

  const RunContext* context_;
  Counting counting_;
  std::vector<std::unique_ptr<Counted>> counted_;
  std::vector<Counted*> all_;
  std::map<const Counted*, std::unique_ptr<Evaluated>> evaluated_;
};

}  // namespace matchbench
