#include "matchbench/normalizer.hpp"

namespace {

class WeightedSum : public mb::Normalizer {
 public:
  static constexpr auto name = "weighted_sum";
  static constexpr auto help = "The sum of the normalised scores, each times its weight";
  static constexpr std::array options{
      option, mb::numbers_option("weights", "one for each system, in the order of `of`")};

  explicit WeightedSum(const mb::Settings& settings)
      : Normalizer(settings), weights_(settings.numbers("weights")) {
    if (std::ranges::all_of(weights_, [](double weight) { return weight == 0; })) {
      throw mb::Refusal("all of the `weights` are zero");
    }
  }

  void load(std::string_view model) {
    Normalizer::load(model);
    if (weights_.size() != inputs()) {
      throw mb::Refusal("there are " + std::to_string(weights_.size()) + " `weights` for " +
                        std::to_string(inputs()) + " systems: give one for each");
    }
  }

  bool rises() const { return std::ranges::min(weights_) >= 0; }

  void apply(const mb::Columns& columns, std::span<double> fused) const { sum(columns, weights_, 0, fused); }

 private:
  std::vector<double> weights_;
};

}  // namespace

MATCHBENCH_PLUGINS(WeightedSum)
