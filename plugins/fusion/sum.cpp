#include "matchbench/normalizer.hpp"

namespace {

class Sum : public mb::Normalizer {
 public:
  static constexpr auto name = "sum";
  static constexpr auto help = R"(The sum of the normalised scores

With the default normaliser, this is the rule of Phillips et al. (2011). In every rule,
`normalize` turns a score s into:

- `median_mad`: (s - median) / MAD, where the median absolute deviation has no factor of 1.4826.
- `z_score`: (s - mean) / standard deviation.
- `min_max`: (s - lowest) / (highest - lowest). Scores beyond the fitted range are not clipped.
- `tanh`: (tanh(z / 100) + 1) / 2, where z is the z-score.
- `none`: s itself.

Normalisers are fitted on the finite scores of mated and non-mated pairs alike. An input that is
constant, or whose MAD is zero under `median_mad`, stops the run.)";

  using Normalizer::Normalizer;

  void load(std::string_view model) {
    Normalizer::load(model);
    ones_.assign(inputs(), 1);
  }

  static bool rises() { return true; }

  void apply(const mb::Columns& columns, std::span<double> fused) const { sum(columns, ones_, 0, fused); }

 private:
  std::vector<double> ones_;
};

}  // namespace

MATCHBENCH_PLUGINS(Sum)
