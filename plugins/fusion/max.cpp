#include "matchbench/normalizer.hpp"

namespace {

/// Unlike std::max, this keeps a NaN from either side.
MB_VECTORISED void keep_highest(std::size_t /*input*/, const double* scores, double* highest,
                                std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    highest[i] = scores[i] > highest[i] || std::isnan(scores[i]) ? scores[i] : highest[i];
  }
}

class Max : public mb::Normalizer {
 public:
  static constexpr auto name = "max";
  static constexpr auto help = "The highest of the normalised scores";

  using Normalizer::Normalizer;

  static bool rises() { return true; }

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    fold(columns, fused, -mb::infinity, keep_highest);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Max)
