// The metrics of an experiment that names none, or names only their FMRs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiment/experiment.hpp"

namespace matchbench {

/// Each power of ten at which so many non-mated pairs allow a false match.
std::vector<mb_rate> default_fmrs(std::uint64_t non_mated);

/// AUC, EER, and FNMR at each of `fmrs`: at one threshold and, with `per_cohort`, at each cohort's own too.
std::vector<MetricSpec> default_metrics(Registry& registry, std::span<const mb_rate> fmrs, bool per_cohort);

/// Pairs in folds, as LFW's are, add this metric to those.
inline constexpr auto fold_metric = "fold_accuracy";

/// A metric without options, under its plugin's name.
MetricSpec plain_metric(Registry& registry, const std::string& plugin);

}  // namespace matchbench
