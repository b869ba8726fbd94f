// The kinds of entry under `comparisons`.
#pragma once

#include <array>

namespace matchbench {

enum class ComparisonKind { difference, interaction, permutation, anova, stability };

/// As experiments and results spell them, in the same order.
inline constexpr std::array comparison_kind_names{"difference", "interaction", "permutation", "anova",
                                                  "stability"};

}  // namespace matchbench
