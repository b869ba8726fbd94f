// Which trials a metric's rates are of, and the metrics that the host itself gives.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace matchbench {

enum class Over : std::uint8_t { comparisons, completed, transactions };
inline constexpr std::array over_names{"comparisons", "completed", "transactions"};

/// The metric under which the numbers of such trials stand.
inline const char* counts_name(Over over) {
  return std::array{"counts", "counts_completed", "counts_transactions"}.at(static_cast<std::size_t>(over));
}

inline constexpr auto enrolment_metric = "enrolment";
inline constexpr auto acquisition_metric = "acquisition";

inline bool is_counts(std::string_view metric) {
  return metric == counts_name(Over::comparisons) || metric == counts_name(Over::completed) ||
         metric == counts_name(Over::transactions);
}

inline bool is_failure_metric(std::string_view metric) {
  return metric == enrolment_metric || metric == acquisition_metric;
}

}  // namespace matchbench
