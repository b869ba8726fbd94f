// Gaps between the cohorts of each grouping.
#include <algorithm>
#include <cmath>
#include <optional>

#include "comparisons/searches.hpp"
#include "stats/inference/rate_gap.hpp"
#include "stats/inference/significance.hpp"

namespace matchbench {
namespace {

/// Enough for every pair of six cohorts. Of more, the clearest are listed and all are corrected for.
constexpr std::size_t most_listed_gaps = 15;

struct GapSide {
  const std::string* cohort;
  const Figure* figure;
  double trials = undefined;  ///< What a proportion's trials are worth, if it has an interval.
  /// On a scale where the variance does not depend on the value. They only pick the gaps to list.
  double position = 0, variance = 0;

  double value() const { return figure->estimate.value; }
  EventCount count() const { return {value() * trials, trials}; }
};

/// Empty unless every side has that kind of spread.
template <class Spread>
std::vector<double> trials_by_spread(std::span<const GapSide> sides) {
  std::vector<Spread> spreads;
  for (const GapSide& side : sides) {
    const Spread* spread = std::get_if<Spread>(&side.figure->spread);
    if (spread == nullptr) return {};
    spreads.push_back(*spread);
  }
  return effective_trials(std::span<const Spread>(spreads));
}

std::vector<double> trials_by_replicates(std::span<const GapSide> sides) {
  std::vector<ReplicatedProportion> proportions;
  for (const GapSide& side : sides) {
    if (side.figure->uncertainty.shape != Uncertainty::Shape::proportion) return {};
    proportions.push_back({side.value(), side.figure->uncertainty});
  }
  return effective_trials(proportions);
}

void weigh(std::span<GapSide> sides) {
  std::vector<double> trials;
  for (const auto method :
       {trials_by_spread<FalseMatchSpread>, trials_by_spread<MissSpread>, trials_by_replicates}) {
    if (trials.empty()) trials = method(sides);
  }
  for (std::size_t i = 0; i < sides.size(); ++i) {
    GapSide& side = sides[i];
    if (!trials.empty()) side.trials = trials[i];
    side.position = trials.empty() ? side.value() : std::asin(std::sqrt(side.value()));
    const Uncertainty& own = side.figure->uncertainty;
    const double scale = own.shape == Uncertainty::Shape::log_normal ? side.value() : 1;
    side.variance = trials.empty() ? own.variance * scale * scale : 1 / (4 * side.trials);
  }
}

/// Two cohorts' figures. Proportions are tested on their effective counts, and others on their replicates.
class Gap {
 public:
  Gap(const GapSide& higher, const GapSide& lower) : higher_(higher), lower_(lower) {
    if (higher.trials > 0 && lower.trials > 0) {
      rates_.emplace(higher.count(), lower.count());
    } else {
      contrast_.emplace(std::array{ContrastTerm{higher.figure, 1, '`' + *higher.cohort + '`'},
                                   ContrastTerm{lower.figure, -1, '`' + *lower.cohort + '`'}});
    }
  }

  static double clarity(const GapSide& higher, const GapSide& lower) {
    const double variance = higher.variance + lower.variance;
    return (higher.position - lower.position) / (variance > 0 ? std::sqrt(variance) : 1);
  }

  double p() const { return rates_ ? rates_->p() : contrast_->p; }
  /// The p that a verdict may rest on.
  double trusted_p() const { return higher_.figure->people_unknown ? undefined : p(); }

  void append_to(Dataset& dataset, bool with_ratio, double level) const {
    add_estimate(dataset, "difference", difference(level));
    if (with_ratio) add_estimate(dataset, "ratio", ratio(level), "ratio_");
    dataset.numbers["p"].push_back(p());
    dataset.numbers["p_holm"].push_back(undefined);
    add_texts(dataset, {{"cohort", *higher_.cohort}, {"other", *lower_.cohort}});
  }

  /// Fills in the sides and the effect, whose interval is at `level`.
  Candidate describe(Finding finding, const OutputInfo& output, double level) const {
    const bool higher_is_better = good_direction(output) > 0;
    const GapSide& better = higher_is_better ? higher_ : lower_;
    const GapSide& worse = higher_is_better ? lower_ : higher_;
    finding.first = *better.cohort;
    finding.second = *worse.cohort;
    finding.first_errors = errors_behind(*better.figure, output);
    finding.second_errors = errors_behind(*worse.figure, output);
    finding.effect = finding.ratio ? ratio(level) : difference(level);
    if (higher_.figure->people_unknown && finding.effect.note.empty()) finding.effect.note = no_subject_ids;
    return {std::move(finding), clarity(higher_, lower_)};
  }

 private:
  Estimate difference(double level) const {
    if (!rates_) return contrast_->difference(level);
    const auto [low, high] = rates_->difference(level);
    return {higher_.value() - lower_.value(), low, high};
  }

  Estimate ratio(double level) const {
    const double value = higher_.value() > 0 ? higher_.value() / lower_.value() : 1;
    if (!rates_) return {.value = value, .note = contrast_->why_untested};
    const auto [low, high] = rates_->ratio(level);
    return {value, low, high};
  }

  GapSide higher_, lower_;
  std::optional<RateGap> rates_;
  std::optional<Contrast> contrast_;
};

std::vector<Gap> gaps_to_list(std::span<const GapSide> sides) {
  struct Pair {
    const GapSide *higher, *lower;
    double clarity;
  };
  std::vector<Pair> pairs;
  const auto keep_clearest = [&] {
    std::ranges::stable_sort(pairs, std::greater(), &Pair::clarity);
    pairs.resize(std::min(pairs.size(), most_listed_gaps));
  };
  double least_kept = -1;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    for (std::size_t j = i + 1; j < sides.size(); ++j) {
      Pair pair{&sides[i], &sides[j], 0};
      if (pair.higher->value() < pair.lower->value()) std::swap(pair.higher, pair.lower);
      pair.clarity = Gap::clarity(*pair.higher, *pair.lower);
      if (pair.clarity > least_kept) pairs.push_back(pair);
      if (pairs.size() < 2 * most_listed_gaps) continue;
      keep_clearest();
      least_kept = pairs.back().clarity;
    }
  }
  keep_clearest();
  std::vector<Gap> gaps;
  gaps.reserve(pairs.size());
  for (const Pair& pair : pairs) gaps.emplace_back(*pair.higher, *pair.lower);
  return gaps;
}

bool is_false_match_rate(const OutputInfo& output) {
  return output.type == MB_OUTPUT_OF_NON_MATED || output.type == MB_OUTPUT_OF_NON_MATED_SEARCHES;
}

class GapSearch {
 public:
  GapSearch(const SearchScope& scope, Results& results) : scope_(scope), results_(results) {}

  void add(const std::string& system, const GroupingInfo& grouping, const MetricInfo& metric,
           const OutputInfo& output) {
    std::vector<GapSide> sides;
    for (const std::string& cohort : grouping.cohorts) {
      const Figure* figure = scope_.figures.find({system, cohort, metric.name, output.name});
      if (figure != nullptr && std::isfinite(figure->estimate.value) && figure->estimate.sided == Sided::both)
        sides.push_back({&cohort, figure});
    }
    if (sides.size() < 2) return;
    weigh(sides);
    const Finding about{.kind = FindingKind::gap,
                        .system = system,
                        .grouping = grouping.name,
                        .metric = metric.name,
                        .output = output.name,
                        .ratio = is_false_match_rate(output) && good_direction(output) < 0};
    Dataset dataset{
        "gaps",
        {{"system", system}, {"grouping", grouping.name}, {"metric", metric.name}, {"output", output.name}}};
    const std::vector<Gap> gaps = gaps_to_list(sides);
    const bool searched = is_searched(system, metric, output);
    for (std::size_t row = 0; row < gaps.size(); ++row) {
      gaps[row].append_to(dataset, about.ratio, scope_.level);
      if (searched) family_.push_back({gaps[row], about, &output, results_.datasets.size(), row});
    }
    if (searched && !sides[0].figure->people_unknown)
      unlisted_ += sides.size() * (sides.size() - 1) / 2 - gaps.size();
    results_.datasets.push_back(std::move(dataset));
  }

  std::vector<Candidate> judge() const {
    std::vector<double> p;
    p.reserve(family_.size());
    for (const Member& member : family_) p.push_back(member.gap.trusted_p());
    const std::vector<double> adjusted = holm(p, static_cast<double>(unlisted_));
    std::vector<Candidate> candidates;
    for (std::size_t i = 0; i < family_.size(); ++i) {
      const Member& member = family_[i];
      results_.datasets[member.dataset].numbers["p_holm"][member.row] = adjusted[i];
      Finding finding = member.about;
      finding.p_adjusted = adjusted[i];
      finding.verdict = verdict_of(adjusted[i], scope_.level);
      const double level =
          adjusted_level(scope_.level, p[i], adjusted[i], static_cast<double>(p.size() + unlisted_));
      candidates.push_back(member.gap.describe(std::move(finding), *member.output, level));
    }
    return candidates;
  }

 private:
  struct Member {
    Gap gap;
    Finding about;
    const OutputInfo* output;
    std::size_t dataset, row;
  };

  bool is_counted_at(const std::string& system, const OperatingPoint& point) const {
    const Figure* figure = scope_.figures.find({system, "all", point.metric->name, point.output->name});
    return point.tested && figure != nullptr && figure->estimate.sided == Sided::both;
  }

  /// Each further test makes every gap harder to find. Summaries of the curve, and rates at each cohort's own
  /// threshold, mostly repeat the rates at shared thresholds, so they are searched only where there are none.
  bool is_searched(const std::string& system, const MetricInfo& metric, const OutputInfo& output) const {
    if (const OperatingPoint* point = point_of(scope_.points, metric.name))
      return is_counted_at(system, *point);
    const bool repeats = metric.threshold_from == ThresholdFrom::cohort || output.role == OutputRole::other ||
                         std::ranges::count(metric.outputs, MB_OUTPUT_OF_CURVE, &OutputInfo::type) > 0;
    return !repeats || std::ranges::none_of(scope_.points,
                                            [&](const auto& point) { return is_counted_at(system, point); });
  }

  const SearchScope& scope_;
  Results& results_;
  std::vector<Member> family_;
  std::size_t unlisted_ = 0;
};

}  // namespace

std::vector<Candidate> find_gaps(const SearchScope& scope, Results& results) {
  GapSearch search(scope, results);
  for (const MetricInfo& metric : results.metric_infos) {
    for (const OutputInfo& output : metric.outputs) {
      // Thresholds set in each cohort make the cohorts' FMRs equal by construction.
      if (is_false_match_rate(output) ? metric.threshold_from == ThresholdFrom::cohort : output.better == 0)
        continue;
      for (const SystemInfo& system : results.systems) {
        for (const GroupingInfo* grouping : scope.groupings)
          search.add(system.name, *grouping, metric, output);
      }
    }
  }
  return search.judge();
}

}  // namespace matchbench
