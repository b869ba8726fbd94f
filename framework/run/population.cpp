#include "run/stages.hpp"

namespace matchbench {

Samples simulate_population(const PopulationSpec&, std::uint64_t) {
  throw InputError("simulation is not built yet");
}

}  // namespace matchbench
