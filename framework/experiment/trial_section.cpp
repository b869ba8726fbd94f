// `pairs.trials`.
#include "experiment/sections.hpp"

namespace matchbench {

Shape trials_shape() { return shape::record({}); }

TrialSpec read_trials(const Node& node, const Experiment& /*experiment*/) { return {node.key}; }

}  // namespace matchbench
