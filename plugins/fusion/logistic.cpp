#include "matchbench/normalizer.hpp"

namespace {

using Vector = std::vector<double>;

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

/// Solves a positive definite system, given as rows that end with their right-hand side.
Vector solve(std::vector<Vector> rows) {
  for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
      for (std::size_t i = 0; i <= rows.size(); ++i) rows[row][i] -= factor * rows[pivot][i];
    }
  }
  Vector solution(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) solution[i] = rows[i].back() / rows[i][i];
  return solution;
}

/// The mean logistic loss with both classes weighted equally, plus a ridge penalty. The penalty is on
/// coefficients in units of each input's standard deviation, so it does not depend on their scales.
class Problem {
 public:
  Problem(const std::vector<Vector>& columns, std::span<const std::uint8_t> mated, double ridge)
      : width_(columns.size() + 1), penalty_(width_, 0) {
    for (std::size_t pair = 0; pair < mated.size(); ++pair) {
      if (!std::ranges::all_of(columns, [&](const Vector& column) { return std::isfinite(column[pair]); }))
        continue;
      for (const Vector& column : columns) rows_.push_back(column[pair]);
      rows_.push_back(1);
      mated_.push_back(mated[pair] != 0);
      counts_[mated_.back() ? 1 : 0] += 1;
    }
    if (counts_[0] == 0 || counts_[1] == 0) {
      throw mb::Refusal("logistic regression needs mated and non-mated pairs that every system scored, and " +
                        std::string(counts_[1] == 0 ? "no mated" : "no non-mated") +
                        " pair is there to fit on");
    }
    for (std::size_t input = 0; input + 1 < width_; ++input) penalty_[input] = ridge * variance(input);
  }

  /// By Newton's method. The last coefficient is the intercept.
  Vector minimum() const {
    Vector best(width_, 0);
    double least = loss(best);
    for (int iteration = 0; iteration < 200; ++iteration) {
      const Vector step = newton_step(best);
      Vector next = best;
      double reached = mb::infinity;
      for (int halvings = 0; halvings < 40 && !(reached <= least); ++halvings) {
        for (std::size_t i = 0; i < width_; ++i) next[i] = best[i] - std::ldexp(step[i], -halvings);
        reached = loss(next);
      }
      if (std::isnan(reached)) break;
      if (least - reached < 1e-13) return next;
      best = next;
      least = reached;
    }
    throw mb::Refusal("logistic regression does not converge on these scores: raise `ridge`");
  }

 private:
  std::span<const double> row(std::size_t pair) const { return {&rows_[pair * width_], width_}; }
  double weight(std::size_t pair) const { return 0.5 / counts_[mated_[pair] ? 1 : 0]; }

  double variance(std::size_t input) const {
    double mean = 0;
    double squares = 0;
    for (std::size_t pair = 0; pair < mated_.size(); ++pair) mean += weight(pair) * row(pair)[input];
    for (std::size_t pair = 0; pair < mated_.size(); ++pair) {
      squares += weight(pair) * (row(pair)[input] - mean) * (row(pair)[input] - mean);
    }
    return squares;
  }

  double loss(const Vector& coefficients) const {
    double total = 0;
    for (std::size_t pair = 0; pair < mated_.size(); ++pair) {
      const double against = (mated_[pair] ? -1 : 1) * dot(row(pair), coefficients);
      total += weight(pair) * (std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against))));
    }
    for (std::size_t i = 0; i < width_; ++i) total += penalty_[i] * coefficients[i] * coefficients[i] / 2;
    return total;
  }

  Vector newton_step(const Vector& coefficients) const {
    std::vector<Vector> system(width_, Vector(width_ + 1, 0));
    for (std::size_t pair = 0; pair < mated_.size(); ++pair) {
      const auto scores = row(pair);
      const double chance = 1 / (1 + std::exp(-dot(scores, coefficients)));
      for (std::size_t i = 0; i < width_; ++i) {
        const double weighted = weight(pair) * scores[i];
        for (std::size_t j = 0; j < width_; ++j) system[i][j] += weighted * chance * (1 - chance) * scores[j];
        system[i].back() += weighted * (chance - (mated_[pair] ? 1 : 0));
      }
    }
    for (std::size_t i = 0; i < width_; ++i) {
      system[i][i] += penalty_[i];
      system[i].back() += penalty_[i] * coefficients[i];
    }
    return solve(std::move(system));
  }

  std::size_t width_;
  Vector penalty_, rows_;
  std::vector<bool> mated_;
  std::array<double, 2> counts_{};
};

class Logistic : public mb::Normalizer {
 public:
  static constexpr auto name = "logistic";
  static constexpr auto help =
      R"(Logistic regression on held-out subjects; its score is a log-likelihood ratio

The logarithm is the natural one, and mated and non-mated pairs are weighted equally. Given one
system, it calibrates that system's scores.)";
  static constexpr bool learns_from_labels = true;
  static constexpr std::array options{
      mb::choice_option(option.name, option.help, option.choices, "z_score"),
      mb::number_option("ridge", "penalty that keeps the weights finite when the classes separate", "1e-4",
                        1e-9, 1e3)};

  explicit Logistic(const mb::Settings& settings) : Normalizer(settings), ridge_(settings.number("ridge")) {}

  std::string fit(const mb::Columns& calibration) {
    const std::string scales = Normalizer::fit(calibration);
    Normalizer::load(scales);
    std::vector<Vector> columns(inputs(), Vector(calibration.pairs()));
    for (std::size_t input = 0; input < inputs(); ++input) {
      normalize(input, calibration[input], columns[input].data());
    }
    return scales +
           mb::model_line("weights_and_intercept", Problem(columns, calibration.mated(), ridge_).minimum());
  }

  void load(std::string_view model) {
    Normalizer::load(model);
    coefficients_ = mb::model_numbers(model, "weights_and_intercept");
    if (coefficients_.size() != inputs() + 1) throw mb::Refusal("the model lacks a weight: fit it again");
  }

  bool rises() const { return std::ranges::min(std::span(coefficients_).first(inputs())) >= 0; }

  void apply(const mb::Columns& columns, std::span<double> fused) const {
    sum(columns, coefficients_, coefficients_.back(), fused);
  }

 private:
  double ridge_;
  Vector coefficients_;
};

}  // namespace

MATCHBENCH_PLUGINS(Logistic)
