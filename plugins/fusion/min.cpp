#include "matchbench/normalizer.hpp"

namespace {

/// Unlike std::min, this keeps a NaN from either side.
MB_VECTORISED void keep_lowest(std::size_t /*input*/, const double* scores, double* lowest,
                               std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    lowest[i] = scores[i] < lowest[i] || std::isnan(scores[i]) ? scores[i] : lowest[i];
  }
}

class Min : public mb::Normalizer {
 public:
  static constexpr auto name = "min";
  static constexpr auto help = "The lowest of the normalised scores";

  using Normalizer::Normalizer;

  static bool rises() { return true; }

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    fold(columns, fused, mb::infinity, keep_lowest);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Min)
