// Putting several systems' scores on one scale, for fusion rules. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "matchbench/fusion.hpp"

namespace mb {

namespace detail {

/// With an even count, the mean of the middle two. Reorders `values`.
inline double median(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

MB_VECTORISED inline void standardize(const double* scores, std::size_t count, double centre, double scale,
                                      double* out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = (scores[i] - centre) / scale;
}

MB_VECTORISED inline void add_standardized(const double* scores, std::size_t count, double centre,
                                           double scale, double weight, double* sums) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * ((scores[i] - centre) / scale);
}

MB_VECTORISED inline void add_weighted(const double* scores, std::size_t count, double weight, double* sums) {
  for (std::size_t i = 0; i < count; ++i) sums[i] += weight * scores[i];
}

/// z becomes (tanh(z / 100) + 1) / 2. Library tanh differs between processors, so this takes a Pade
/// approximant at 1/32 of the argument and doubles the angle five times; the error is about 1e-16.
MB_VECTORISED inline void squash(double* values, std::size_t count) {
  constexpr double saturated = 2000;
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = values[i] > saturated ? saturated : values[i];
    values[i] = values[i] < -saturated ? -saturated : values[i];
  }
  for (std::size_t i = 0; i < count; ++i) {
    const double x = values[i] * (1.0 / 3200);
    const double square = x * x;
    double top = x * (((36 * square + 6930) * square + 270270) * square + 2027025);
    double bottom = (((square + 630) * square + 51975) * square + 945945) * square + 2027025;
    for (int doubling = 0; doubling < 5; ++doubling) {
      top = 2 * top * std::exchange(bottom, bottom * bottom + top * top);
    }
    values[i] = (top / bottom + 1) / 2;
  }
}

}  // namespace detail

/// Maps each input to (score - centre) / scale, both estimated from its finite calibration scores. A rule
/// that derives from it has `options`, `fit` and `load`, and calls `sum` or `fold` in its `apply`.
class Normalizer {
 public:
  static constexpr mb_option option = choice_option("normalize", "how each input is put on the common scale",
                                                    "median_mad|z_score|min_max|tanh|none", "median_mad");
  static constexpr std::array options{option};

  explicit Normalizer(const Settings& settings) : method_(settings.text("normalize")) {}

  std::string fit(const Columns& calibration) const {
    std::vector<double> centres(calibration.inputs(), 0);
    std::vector<double> scales(calibration.inputs(), 1);
    for (std::size_t input = 0; input < calibration.inputs() && method_ != "none"; ++input) {
      std::tie(centres[input], scales[input]) = estimate(calibration[input], calibration.name(input));
    }
    return model_line(method_ + ".centre", centres) + model_line(method_ + ".scale", scales);
  }

  void load(std::string_view model) {
    centres_ = model_numbers(model, method_ + ".centre");
    scales_ = model_numbers(model, method_ + ".scale");
    if (centres_.size() != scales_.size() || !(std::ranges::min(scales_) > 0)) {
      throw Refusal("the model needs a centre and a positive scale for each input: fit it again");
    }
  }

  /// The number of inputs in the loaded model.
  std::size_t inputs() const { return centres_.size(); }

  void normalize(std::size_t input, std::span<const double> scores, double* out) const {
    detail::standardize(scores.data(), scores.size(), centres_[input], scales_[input], out);
    if (squashes_) detail::squash(out, scores.size());
  }

  /// Sets `fused` to `start`, then calls `combine(input, normalized, fused, count)` for each input in turn.
  template <class Combine>
  void fold(const Columns& columns, std::span<double> fused, double start, const Combine& combine) const {
    alignas(64) std::array<double, run> normalized;  // NOLINT(*-member-init): written before it is read
    in_runs(columns, fused, start, [&](std::size_t input, std::span<const double> scores, double* out) {
      normalize(input, scores, normalized.data());
      combine(input, normalized.data(), out, scores.size());
    });
  }

  /// Sets `fused` to `start` plus the normalised scores, each times its input's weight.
  void sum(const Columns& columns, std::span<const double> weights, double start,
           std::span<double> fused) const {
    if (squashes_) {
      fold(columns, fused, start,
           [&](std::size_t input, const double* scores, double* out, std::size_t count) {
             detail::add_weighted(scores, count, weights[input], out);
           });
      return;
    }
    in_runs(columns, fused, start, [&](std::size_t input, std::span<const double> scores, double* out) {
      detail::add_standardized(scores.data(), scores.size(), centres_[input], scales_[input], weights[input],
                               out);
    });
  }

 private:
  /// Short enough to stay in the processor's nearest cache.
  static constexpr std::size_t run = 512;

  template <class Step>
  void in_runs(const Columns& columns, std::span<double> fused, double start, const Step& step) const {
    if (columns.inputs() != inputs()) {
      throw Refusal("the model was fitted on " + std::to_string(inputs()) + " systems, not " +
                    std::to_string(columns.inputs()));
    }
    for (std::size_t first = 0; first < fused.size(); first += run) {
      const std::size_t count = std::min(run, fused.size() - first);
      std::fill_n(&fused[first], count, start);
      for (std::size_t input = 0; input < inputs(); ++input) {
        step(input, columns[input].subspan(first, count), &fused[first]);
      }
    }
  }

  std::pair<double, double> estimate(std::span<const double> column, const std::string& name) const {
    std::vector<double> scores;
    scores.reserve(column.size());
    std::ranges::copy_if(column, std::back_inserter(scores), [](double x) { return std::isfinite(x); });
    if (scores.empty()) throw Refusal("`" + name + "` has no finite score among the pairs used for fitting");
    // Tested on the extremes: the standard deviation of a constant can be a rounding residue.
    const auto [lowest, highest] = std::ranges::minmax(scores);
    if (lowest == highest) {
      throw Refusal("`" + name + "` is constant on the pairs used for fitting, so its range, standard " +
                    "deviation and MAD are zero and it cannot be scaled: leave it out of the fusion");
    }
    const auto fitted = method_ == "min_max"      ? std::pair(lowest, highest - lowest)
                        : method_ == "median_mad" ? median_and_mad(scores, name)
                                                  : mean_and_deviation(scores);
    if (!std::isfinite(fitted.second) || fitted.second == 0) {
      throw Refusal("the spread of `" + name + "` is beyond double precision: if an extreme score marks " +
                    "failures, declare it with `failure`");
    }
    return fitted;
  }

  /// The MAD is unscaled, as in Phillips et al. (2011).
  static std::pair<double, double> median_and_mad(std::vector<double>& scores, const std::string& name) {
    const double centre = detail::median(scores);
    for (double& score : scores) score = std::abs(score - centre);
    const double mad = detail::median(scores);
    if (mad == 0) {
      throw Refusal("the MAD of `" + name + "` is zero, as most of its scores are equal: use " +
                    "`normalize: z_score` or `min_max`");
    }
    return {centre, mad};
  }

  static std::pair<double, double> mean_and_deviation(const std::vector<double>& scores) {
    const auto count = static_cast<double>(scores.size());
    const double mean = std::accumulate(scores.begin(), scores.end(), 0.0) / count;
    double squares = 0;
    for (const double score : scores) squares += (score - mean) * (score - mean);
    return {mean, std::sqrt(squares / (count - 1))};
  }

  std::string method_;
  bool squashes_ = method_ == "tanh";
  std::vector<double> centres_, scales_;
};

}  // namespace mb
