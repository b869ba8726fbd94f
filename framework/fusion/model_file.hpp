// The file that carries a fitted fusion to another experiment.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace matchbench {

struct FusionModel {
  std::string fusion;
  std::vector<std::string> inputs;
  std::vector<bool> distances;  ///< Of the inputs.
  std::uint64_t pairs = 0;      ///< That it was fitted on.
  /// The subjects whose labels it learned from, as `subject_fingerprint`s.
  std::vector<std::uint32_t> learned_from;
  std::string text;  ///< The plugin's own.
};

std::string write_fusion_model(const FusionModel& model);
FusionModel read_fusion_model(const std::string& path);

}  // namespace matchbench
