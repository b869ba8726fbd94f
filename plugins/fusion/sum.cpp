#include "matchbench/normalizer.hpp"

namespace {

/// With the default normaliser, the rule of Phillips et al. (2011): the sum of (score - median) / MAD.
class Sum : public mb::Normalizer {
 public:
  static constexpr auto name = "sum";
  static constexpr auto help = "The sum of the normalised scores";

  using Normalizer::Normalizer;

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    fold(columns, fused, 0, [](std::size_t /*input*/, const double* scores, double* sums, std::size_t count) {
      mb::add_weighted(1, scores, sums, count);
    });
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Sum)
