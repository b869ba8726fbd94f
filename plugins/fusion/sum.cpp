#include "matchbench/normalizer.hpp"

namespace {

/// With the default normaliser, the rule of Phillips et al. (2011): the sum of (score - median) / MAD.
class Sum : public mb::Normalizer {
 public:
  static constexpr auto name = "sum";
  static constexpr auto help = "The sum of the normalised scores";

  using Normalizer::Normalizer;

  void load(std::string_view model) {
    Normalizer::load(model);
    ones_.assign(inputs(), 1);
  }

  void apply(const mb::Columns& columns, std::span<double> fused) const { sum(columns, ones_, 0, fused); }

 private:
  std::vector<double> ones_;
};

}  // namespace

MATCHBENCH_PLUGINS(Sum)
