#include <functional>

#include "matchbench/fusion.hpp"

namespace {

MB_VECTORISED void add_standardized(const double* scores, const double* means, const double* scales,
                                    std::size_t count, double weight, double* sums) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * ((scores[i] - means[i]) * scales[i]);
}

class SNorm {
 public:
  static constexpr auto name = "s_norm";
  static constexpr auto help = R"(Scores in units of each side's highest scores against `background` samples

This is adaptive symmetric normalisation. A score s becomes ((s - m1)/d1 + (s - m2)/d2) / 2, where
m and d are the mean and the standard deviation (over n) of each side's `top` highest scores
against the background. All count if there are fewer, and a sample with fewer than two fails.
Several inputs are normalised apart and then averaged.

Recorded scores must hold the background samples as references for the probes, and as probes for
the references.)";
  static constexpr std::array options{
      mb::integer_option("top", "how many of a sample's highest background scores count", "300", 2)};

  explicit SNorm(const mb::Settings& settings) : top_(static_cast<std::size_t>(settings.integer("top"))) {}

  std::size_t summary_depth() const { return top_; }

  /// The mean, and one over the deviation. A sample with fewer than two scores fails.
  static std::array<double, 2> summarize(std::span<double> top) {
    if (top.size() < 2) return {mb::nan, mb::nan};
    const auto count = static_cast<double>(top.size());
    double mean = 0;
    for (const double score : top) mean += score;
    mean /= count;
    double squares = 0;
    for (const double score : top) squares += (score - mean) * (score - mean);
    if (std::ranges::adjacent_find(top, std::not_equal_to{}) == top.end()) {
      throw mb::Refusal("a sample's " + std::to_string(top.size()) +
                        " highest background scores are equal, so they give no scale: raise `top`, or add "
                        "background samples");
    }
    return {mean, 1 / std::sqrt(squares / count)};
  }

  static bool rises() { return true; }

  static void apply(const mb::Columns& columns, std::span<double> fused) {
    std::ranges::fill(fused, 0);
    for (std::size_t input = 0; input < columns.inputs(); ++input) {
      for (const bool of_reference : {false, true}) {
        add_standardized(columns[input].data(), columns.summary<2>(input, of_reference, 0).data(),
                         columns.summary<2>(input, of_reference, 1).data(), fused.size(),
                         0.5 / static_cast<double>(columns.inputs()), fused.data());
      }
    }
  }

 private:
  std::size_t top_;
};

}  // namespace

MATCHBENCH_PLUGINS(SNorm)
