// The comparisons that nobody has to ask for: the best system, and gaps between cohorts.
#pragma once

#include <span>
#include <vector>

#include "comparisons/contrast.hpp"
#include "comparisons/findings.hpp"
#include "comparisons/operating_points.hpp"

namespace matchbench {

/// What both searches look through.
struct SearchScope {
  SearchScope(const Experiment& experiment, const FigureFinder& finder, const Results& results);

  const FigureFinder& figures;
  double level;
  std::vector<OperatingPoint> points;
  /// Those under `cohorts`, but not the FMR matrix nor those that tell single raters apart.
  std::vector<const GroupingInfo*> groupings;
};

/// Adds the `best` datasets, and gives each metric's lead on all pairs.
std::vector<Candidate> find_leads(const SearchScope& scope, Results& results);

/// Adds the `gaps` datasets, and gives the gaps in the figures that are searched. They are one family, so
/// that the chance of any false one in a run is bounded.
std::vector<Candidate> find_gaps(const SearchScope& scope, Results& results);

/// The errors behind a rate of trials; NaN for any other figure.
double errors_behind(const Figure& figure, const OutputInfo& output);

}  // namespace matchbench
