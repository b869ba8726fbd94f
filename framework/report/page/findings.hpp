// What a run found, in plain words. A gap is claimed only where the run's own test supports it, and one
// that it does not support is called unresolved, never absent.
#pragma once

#include <string>

#include "report/page/html.hpp"
#include "report/results/view.hpp"

namespace matchbench {

/// Each gives items of a list.
Html accuracy_findings(const ResultsView& view);
Html gap_findings(const ResultsView& view);
Html limit_findings(const ResultsView& view);
Html comparison_findings(const ResultsView& view);
Html design_findings(const ResultsView& view);

Html finding(const std::string& tag, const Html& sentence, const Html& detail = {});
bool is_supported(const ResultsView& view, double p_holm);
/// The same difference the other way round, if that makes it positive.
Estimate magnitude(const Estimate& difference);
/// `4.1 percentage points (interval 2 to 6.2)`.
std::string difference_text(const Estimate& difference, Measure measure);

}  // namespace matchbench
