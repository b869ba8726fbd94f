#pragma once

#include <string>

namespace matchbench {

struct PopulationSpec {
  std::string name;
};

struct SimulatedRatersSpec {};

}  // namespace matchbench
