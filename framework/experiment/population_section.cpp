// Simulated samples and raters.
#include "experiment/sections.hpp"

namespace matchbench {

Shape population_shape() { return shape::record({}); }

PopulationSpec read_population(const Node& node) { return {node.key}; }

Shape simulated_raters_shape() {
  using namespace shape;
  return record({{"ratings", record({{"simulate", record({}), "Simulated raters", required}}),
                  "Ratings by simulated people", required}});
}

SimulatedRatersSpec read_simulated_raters(const Node& /*system*/) { return {}; }

}  // namespace matchbench
