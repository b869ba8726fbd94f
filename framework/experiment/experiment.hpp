// An experiment, checked and typed. Every name in it that the file alone can vouch for is known to exist.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/results/over.hpp"
#include "experiment/comparison_spec.hpp"
#include "experiment/design_spec.hpp"
#include "experiment/population_spec.hpp"
#include "experiment/requirement_spec.hpp"
#include "experiment/trial_spec.hpp"
#include "formats/inputs.hpp"
#include "host/plugins.hpp"
#include "protocol/condition.hpp"

namespace matchbench {

struct Node;

struct PairsSpec {
  Condition probe, reference;
  Condition where;  ///< On whole pairs of a list.
  std::vector<AttributeName> yoke, exclude_mated;
  std::optional<ScoresRequest> list;
  std::optional<TrialSpec> trials;  ///< A design that picks the pairs to evaluate from the rest.
};

/// Pairs that are kept out of the evaluation, to set thresholds and fit fusions on: those that meet
/// `where` on both sides, or those of a seeded `share` of the subjects. With `folds`, each fold of the
/// subjects is evaluated with fusions that were fitted on the others.
struct DevelopmentSpec {
  Condition where;
  double share = 0;
  std::uint32_t folds = 0;
};

struct MatcherSpec {
  PluginUse use;
  bool isolated = true;  ///< False for `isolation: none`.
  std::optional<bool> distance;
  std::optional<unsigned> workers;  ///< Its processes; by default one for each thread.
  bool sole = false;  ///< No other system needs workers, so its model may stay loaded until its turn.
  /// The `limits`: seconds a call, bytes a worker, and the share of samples that may crash or hang.
  std::optional<double> start_seconds, extract_seconds, compare_seconds, failure_budget;
  std::optional<std::uint64_t> memory;
};

struct FusionSpec {
  PluginUse use;
  std::vector<std::string> of;
  std::optional<std::uint64_t> fit_pairs;  ///< `fit: {pairs: N}`.
  bool fit_all = false;                    ///< `fit: all`.
  std::string model;                       ///< `fit: {model: FILE}`: written by an earlier run.
  Condition background;                    ///< The samples that the rule compares every other with.
};

struct SystemSpec {
  std::string name;
  std::variant<ScoresRequest, MatcherSpec, FusionSpec, SimulatedRatersSpec> source;
  Location where;

  bool is_ratings() const {
    const auto* recorded = std::get_if<ScoresRequest>(&source);
    return recorded != nullptr ? !recorded->scale.empty()
                               : std::holds_alternative<SimulatedRatersSpec>(source);
  }
};

struct MetricSpec {
  std::string name;
  PluginUse use;
  ThresholdFrom threshold_from = ThresholdFrom::all;
  std::vector<std::string> systems;  ///< Empty for all of them.
  AttributeName quality;             ///< Nameless unless the metric reads one.
  Over over = Over::comparisons;

  bool is_for(const std::string& system) const {
    return systems.empty() || std::ranges::count(systems, system) > 0;
  }
};

struct TransactionSpec {
  AttributeName id;
  std::uint32_t attempts = 1;  ///< The most that are allowed.
};
/// The attribute that numbers a transaction's attempts, if the input has it.
inline constexpr auto attempt_column = "attempt";

struct IntervalSpec {
  std::uint32_t replicates = 1000;  ///< 0 for `intervals: none`.
  double level = 0.95;
  std::uint32_t kept_pairs = 32768;  ///< Non-mated pairs that a cohort keeps in each of its subsamples.
  bool independent_pairs = false;    ///< Without subject ids: the user's word that no person repeats.
};

struct Experiment {
  std::string file;
  std::string resolved;              ///< As YAML that runs from any folder, with `--set` applied.
  std::shared_ptr<const Node> tree;  ///< The same, as it was checked.
  std::set<std::string> paths;       ///< Every path that it names.
  std::string title;
  bool simulated = false;  ///< The user says that its inputs are made up.
  std::uint64_t seed = 0;
  SamplesRequest samples;
  std::optional<PopulationSpec> population;  ///< `samples: {simulate: ...}`.
  std::vector<Banding> bands;
  PairsSpec pairs;
  std::optional<DevelopmentSpec> development;
  std::optional<TransactionSpec> transactions;
  std::vector<SystemSpec> systems;                  ///< In the file's order. Fusions form no cycle.
  std::vector<std::vector<AttributeName>> cohorts;  ///< Names may start with `probe.` or `reference.`.
  std::optional<std::vector<MetricSpec>> metrics;   ///< None for the defaults, which depend on the pairs.
  bool adds_fold_metric = false;  ///< It is one of the defaults, where the pairs come in folds.
  IntervalSpec intervals;
  std::vector<ComparisonSpec> comparisons;
  std::vector<RequirementSpec> requirements;
  std::vector<DesignSpec> designs;
  bool thumbnails = false;  ///< `report: {thumbnails: true}`.
  bool identities = false;  ///< `report: {identities: true}`, which thumbnails imply.
  std::vector<Caption> captions;

  /// `name` must be one of `systems`.
  const SystemSpec& system(const std::string& name) const {
    return *std::ranges::find(systems, name, &SystemSpec::name);
  }
};

/// Reads and checks a file, after applying each `KEY.PATH=VALUE` of `overrides`.
Experiment load_experiment(const std::string& file, const std::vector<std::string>& overrides,
                           Registry& registry);

/// The same for `text` that stands, or will stand, in `file`.
Experiment parse_experiment(std::string_view text, const std::string& file,
                            const std::vector<std::string>& overrides, Registry& registry);

/// A plugin as the host itself asks for it, for default metrics: `options` checked and completed.
PluginUse use_plugin(Registry& registry, const PluginInfo& plugin, const Properties& options);

}  // namespace matchbench
