#include <functional>

#include "matchbench/fusion.hpp"

namespace {

class Borda {
 public:
  static constexpr auto name = "borda";
  static constexpr auto help =
      R"(The Borda count: minus the sum of a reference's ranks in its probe's searches

Each system ranks the references that a probe is compared with, from 1 for the most alike. Tied
references share the mean of their ranks, and a comparison that failed in any system fails. It
suits identification: a rank says little about whether the probe has a mate at all.

Of a single system it gives minus the rank, so other rules can follow with `normalize: none`: `max`
for the highest rank, `weighted_sum` for a weighted count, or a `formula`.

It needs probes and references apart, and holds 8 bytes for each pair of each system.)";
  static constexpr bool reads_ranks = true;

  static void apply(const mb::Columns& columns, std::span<double> fused) {
    std::ranges::fill(fused, 0);
    for (std::size_t input = 0; input < columns.inputs(); ++input)
      std::ranges::transform(fused, columns[input], fused.begin(), std::plus());
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Borda)
