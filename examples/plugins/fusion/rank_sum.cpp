#include <algorithm>
#include <cmath>
#include <iterator>
#include <matchbench/fusion.hpp>

namespace {

/// Replaces each score by the number of its system's calibration scores below it, and adds those.
class RankSum {
 public:
  static constexpr auto name = "rank_sum";
  static constexpr auto help = "The sum of each score's rank among its system's calibration scores";

  static std::string fit(const mb::Columns& calibration) {
    std::string model;
    for (std::size_t input = 0; input < calibration.inputs(); ++input) {
      std::vector<double> scores;
      std::ranges::copy_if(calibration[input], back_inserter(scores),
                           [](double x) { return std::isfinite(x); });
      if (scores.empty()) throw mb::Refusal("`" + calibration.name(input) + "` has no scores to rank among");
      std::ranges::sort(scores);
      model += mb::model_line(std::to_string(input), scores);
    }
    return model;
  }

  void load(std::string_view model) {
    sorted_.resize(std::ranges::count(model, '\n'));
    for (std::size_t input = 0; input < sorted_.size(); ++input) {
      sorted_[input] = mb::model_numbers(model, std::to_string(input));
    }
  }

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    if (columns.inputs() != sorted_.size()) throw mb::Refusal("the model was fitted on other systems");
    std::ranges::fill(fused, 0.0);
    for (std::size_t input = 0; input < sorted_.size(); ++input) {
      for (std::size_t pair = 0; pair < fused.size(); ++pair) {
        const double score = columns[input][pair];
        const auto rank = std::ranges::lower_bound(sorted_[input], score) - sorted_[input].begin();
        fused[pair] += std::isnan(score) ? mb::nan : static_cast<double>(rank);
      }
    }
  }

 private:
  std::vector<std::vector<double>> sorted_;
};

}  // namespace

MATCHBENCH_PLUGINS(RankSum)
