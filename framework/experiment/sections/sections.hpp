// The sections of the experiment file. Each has one file, with a function that declares its keys and one
// that reads a node which has passed them. A reader checks only what a shape cannot say.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "experiment/node.hpp"
#include "experiment/shape.hpp"

namespace matchbench {

Shape experiment_shape();

// ---- What sections share ----

/// Reads a node of `shape::plugin`, adding the options' defaults.
PluginUse read_plugin(const Node& node, PluginKind kind, Registry& registry);

Shape condition_shape();
Condition read_condition(const Node& node);

/// Nameless if the node is absent.
AttributeName read_attribute(const Node& node);
/// A list of attributes, none of them twice.
std::vector<AttributeName> read_attributes(const Node& node);

/// A list of the experiment's systems, none of them twice.
std::vector<std::string> read_system_names(const Node& node, const Experiment& experiment);

/// A list whose items are each an attribute or a list of them.
Shape groupings_shape();
std::vector<std::vector<AttributeName>> read_groupings(const Node& node);

/// A name such as `own.fnmr`, and the checks of its two parts.
ComparedValue read_value_name(const Node& node);
const MetricSpec& named_metric(const ComparedValue& value, const std::vector<MetricSpec>& metrics);
void require_output(const ComparedValue& value, std::span<const mb_output> outputs);
/// All three. The default metrics depend on the data, so they are checked once it is read.
ComparedValue read_compared_value(const Node& node, const Experiment& experiment);
/// Throws if the value's metric is restricted to other systems.
void require_measured(const ComparedValue& value, const std::string& system, const Experiment& experiment);

// ---- The sections. A reader that takes the experiment finds its systems, cohorts and metrics read. ----

Shape samples_shape();
Shape bands_shape();
void read_samples_section(const Node& root, Experiment& experiment);

Shape population_shape();  ///< The value of `samples.simulate`.
PopulationSpec read_population(const Node& node);
Shape simulated_raters_shape();  ///< A whole system: `{ratings: {simulate: ...}}`.
SimulatedRatersSpec read_simulated_raters(const Node& system);

std::vector<Shape> recorded_system_shapes();
ScoresRequest read_recorded_system(const Node& system);
Shape pair_list_shape();
ScoresRequest read_pair_list_request(const Node& node);

Shape systems_shape();
void read_systems(const Node& node, Experiment& experiment, Registry& registry);

Shape pairs_shape();
PairsSpec read_pairs(const Node& node, const Experiment& experiment, Registry& registry);
Shape development_shape();
DevelopmentSpec read_development(const Node& node);

Shape trials_shape();  ///< The value of `pairs.trials`.
TrialSpec read_trials(const Node& node, const Experiment& experiment, Registry& registry);

Shape transactions_shape();
TransactionSpec read_transactions(const Node& node);

Shape metrics_shape();
void read_metrics(const Node& root, Experiment& experiment, Registry& registry);  ///< And `fmrs`.
Shape intervals_shape();
IntervalSpec read_intervals(const Node& node);

Shape comparisons_shape();
std::vector<ComparisonSpec> read_comparisons(const Node& node, const Experiment& experiment);

Shape requirements_shape();
std::vector<RequirementSpec> read_requirements(const Node& node, const Experiment& experiment);

Shape designs_shape();
std::vector<DesignSpec> read_designs(const Node& node, const Experiment& experiment, Registry& registry);

}  // namespace matchbench
