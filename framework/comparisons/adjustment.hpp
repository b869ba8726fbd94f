// A difference between two cohorts with other attributes held equal, by direct standardisation: each cohort's
// strata are weighed to the two cohorts' pooled mix of trials.
#pragma once

#include "comparisons/writer.hpp"

namespace matchbench {

Contrast adjusted_contrast(const ComparisonSpec& spec, const FigureFinder& figures);

/// Adds the two adjusted figures, the share of trials that they cover, and the difference as it was.
void write_adjustment(const ComparisonWriter& out);

}  // namespace matchbench
