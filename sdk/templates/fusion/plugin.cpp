#include <algorithm>
#include <cmath>
#include <matchbench/fusion.hpp>

namespace {

/// Divides each system's scores by its largest, and adds them. Replace the three calls with your own.
class Fusion {
 public:
  static constexpr auto name = "@NAME@";
  static constexpr auto version = "0.1";
  static constexpr auto help = "The sum of scores, each scaled by its system's largest";

  /// Returns the model as text, which is saved with the results. A failed comparison is NaN.
  static std::string fit(const mb::Columns& calibration) {
    std::vector<double> scales(calibration.inputs());
    for (std::size_t input = 0; input < scales.size(); ++input) {
      for (const double score : calibration[input]) {
        if (std::isfinite(score)) scales[input] = std::max(scales[input], std::abs(score));
      }
      if (scales[input] == 0) throw mb::Refusal("`" + calibration.name(input) + "` has no score to scale by");
    }
    return mb::model_line("scales", scales);
  }

  void load(std::string_view model) { scales_ = mb::model_numbers(model, "scales"); }

  /// Called from many threads at once. A fused score must depend on its own pair alone.
  void apply(const mb::Columns& columns, std::span<double> fused) const {
    if (columns.inputs() != scales_.size()) throw mb::Refusal("the model was fitted on other systems");
    std::ranges::fill(fused, 0.0);
    for (std::size_t input = 0; input < scales_.size(); ++input) {
      for (std::size_t pair = 0; pair < fused.size(); ++pair)
        fused[pair] += columns[input][pair] / scales_[input];
    }
  }

 private:
  std::vector<double> scales_;
};

}  // namespace

MATCHBENCH_PLUGINS(Fusion)
