// Reading a collected sample, with the weights that its design implies.
#pragma once

#include <vector>

#include "experiment/design_spec.hpp"
#include "sampling/plugin.hpp"

namespace matchbench::sampling {

struct Collected {
  Population sample;
  std::vector<Labels> domains;  ///< One for each of `by`.
};

/// `population` is what the design's other keys describe. It supplies the strata's sizes or shares if the
/// sample's own columns do not.
Collected read_collected(const DesignSpec& spec, const Design& design, const Population& population,
                         const std::vector<Banding>& bands, Output& output);

}  // namespace matchbench::sampling
