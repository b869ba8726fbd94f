#include <tuple>

#include "matchbench/metric.hpp"

namespace {

/// Turns a probe's scores into standard scores, after taking off the mean of all references or of each
/// cohort of them. A score that is missing or infinite becomes NaN.
class Standardiser {
 public:
  Standardiser(const mb_excerpt& excerpt, bool by_cohort) : excerpt_(excerpt), row_(excerpt.reference_count) {
    const std::span cohorts(excerpt.reference_cohorts, row_.size());
    for (std::size_t start = 0, end = 0; start < row_.size(); start = end) {
      while (end < row_.size() && (!by_cohort || cohorts[end] == cohorts[start])) ++end;
      runs_.push_back({start, end, by_cohort ? cohorts[start] : 0});
      groups_.resize(std::max<std::size_t>(groups_.size(), runs_.back().group + 1));
    }
  }

  /// Empty if the probe has fewer than three scores, or they do not vary. Valid until the next call.
  std::span<const double> of(std::size_t probe) {
    const double* scores = excerpt_.scores + probe * row_.size();
    std::ranges::fill(groups_, Group{});
    for (const Run& run : runs_) {
      Group group = groups_[run.group];
      for (std::size_t r = run.start; r < run.end; ++r) {
        if (!std::isfinite(scores[r])) continue;
        if (group.count == 0) group.origin = scores[r];
        group.count += 1;
        group.sum += scores[r] - group.origin;
        group.squares += (scores[r] - group.origin) * (scores[r] - group.origin);
      }
      groups_[run.group] = group;
    }
    double count = 0;
    double squares = 0;
    for (Group& group : groups_) {
      if (group.count == 0) continue;
      count += group.count;
      squares += group.squares - group.sum * group.sum / group.count;
      group.origin += group.sum / group.count;
    }
    if (count < 3 || squares <= 0) return {};
    const double scale = std::sqrt(count / squares);
    for (const Run& run : runs_) {
      const double mean = groups_[run.group].origin;
      for (std::size_t r = run.start; r < run.end; ++r) {
        row_[r] = std::isfinite(scores[r]) ? (scores[r] - mean) * scale : mb::nan;
      }
    }
    return row_;
  }

 private:
  struct Run {
    std::size_t start, end;
    std::uint32_t group;
  };
  /// Sums are about the group's first score, so that equal scores give exactly no variance.
  struct Group {
    double count = 0, origin = 0, sum = 0, squares = 0;
  };

  const mb_excerpt& excerpt_;
  std::vector<double> row_;
  std::vector<Run> runs_;
  std::vector<Group> groups_;
};

/// The mean product of two probes' standard scores against one reference. Summing over probes first makes
/// it linear in the excerpt's size. With no score missing it is the mean Pearson correlation.
mb::Figure mean_correlation(const mb_excerpt& excerpt, bool by_cohort) {
  Standardiser standard(excerpt, by_cohort);
  std::vector<double> sums(excerpt.reference_count);
  std::vector<double> weights(sums.size());
  double products = 0;
  double pairs = 0;
  for (std::size_t probe = 0; probe < excerpt.probe_count; ++probe) {
    const double weight = excerpt.probe_weights[probe];
    if (weight == 0) continue;
    const auto row = standard.of(probe);
    for (std::size_t r = 0; r < row.size(); ++r) {
      if (std::isnan(row[r])) continue;
      products += weight * row[r] * sums[r];
      pairs += weight * weights[r];
      sums[r] += weight * row[r];
      weights[r] += weight;
    }
  }
  if (pairs == 0) return mb::undefined("no two probes have varying scores against the same references");
  return std::clamp(products / pairs, -1.0, 1.0);
}

struct ProbePair {
  double correlation;
  std::size_t first, second;
};

/// Over the references that both have; NaN if those are fewer than three.
double pearson(std::span<const double> x, std::span<const double> y) {
  double n = 0;
  std::array<double, 5> sums{};
  auto& [sx, sy, sxx, syy, sxy] = sums;
  for (std::size_t r = 0; r < std::min(x.size(), y.size()); ++r) {
    if (std::isnan(x[r] + y[r])) continue;
    n += 1;
    sx += x[r];
    sy += y[r];
    sxx += x[r] * x[r];
    syy += y[r] * y[r];
    sxy += x[r] * y[r];
  }
  return n < 3 ? mb::nan : (n * sxy - sx * sy) / std::sqrt((n * sxx - sx * sx) * (n * syy - sy * sy));
}

std::vector<ProbePair> all_correlations(const mb_excerpt& excerpt, bool by_cohort) {
  Standardiser standard(excerpt, by_cohort);
  std::vector<std::vector<double>> rows;
  std::vector<ProbePair> pairs;
  for (std::size_t second = 0; second < excerpt.probe_count; ++second) {
    const auto row = standard.of(second);
    for (std::size_t first = 0; first < second; ++first) {
      if (const double r = pearson(rows[first], row); std::isfinite(r)) pairs.push_back({r, first, second});
    }
    rows.emplace_back(row.begin(), row.end());
  }
  return pairs;
}

void record_density(const mb::Evidence& seen, const char* name, std::span<const ProbePair> pairs) {
  if (pairs.empty()) return;
  constexpr std::size_t bins = 80;
  constexpr double width = 2.0 / bins;
  std::array<double, bins> centres{};
  std::array<double, bins> density{};
  for (std::size_t bin = 0; bin < bins; ++bin)
    centres.at(bin) = -1 + width * (static_cast<double>(bin) + 0.5);
  for (const ProbePair& pair : pairs) {
    const auto bin = static_cast<std::size_t>(std::clamp((pair.correlation + 1) / width, 0.0, bins - 1.0));
    density.at(bin) += 1 / (width * static_cast<double>(pairs.size()));
  }
  seen.series(name, centres, density);
}

/// Shows the pair of median correlation: the strongest of thousands would mislead.
void record_scatter(const mb::Evidence& seen, std::vector<ProbePair> pairs) {
  if (pairs.empty()) return;
  const auto median = pairs.begin() + std::ssize(pairs) / 2;
  std::ranges::nth_element(pairs, median, {}, [](const ProbePair& pair) {
    return std::tuple(pair.correlation, pair.first, pair.second);
  });
  const std::size_t count = seen.excerpt->reference_count;
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t r = 0; r < count; ++r) {
    const double first = seen.excerpt->scores[median->first * count + r];
    const double second = seen.excerpt->scores[median->second * count + r];
    if (!std::isfinite(first) || !std::isfinite(second)) continue;
    x.push_back(first);
    y.push_back(second);
  }
  seen.series("impostor_scatter", x, y);
}

class ImpostorCorrelation {
 public:
  static constexpr auto name = "impostor_correlation";
  static constexpr auto help = R"(Correlation of two subjects' non-mated scores against the same references

This is the mean Pearson correlation between two probes' non-mated scores, as in Ramadan, Culp,
Ryan and Cukic. It is taken on a seeded excerpt with one sample a subject. A gallery that mixes
cohorts makes `raw` high by itself, so `centred` first takes off each probe's mean against each
cohort of references. Intervals resample the probes, not the references.)";
  static constexpr std::array outputs{mb::number_output("raw", mb::Better::neither, -1, 1),
                                      mb::number_output("centred", mb::Better::neither, -1, 1),
                                      mb::count_output("probes"), mb::count_output("references")};

  static mb::Needs needs() { return {.flags = MB_NEEDS_EXCERPT}; }

  static void describe(const mb::Describer& about) {
    about.heading("impostor correlation");
    about.output({.name = "raw",
                  .label = "raw impostor correlation",
                  .meaning = "how alike two people's scores against the same strangers are"});
    about.output({.name = "centred",
                  .label = "centred impostor correlation",
                  .meaning = "the same, with each cohort's mean score taken out"});
    mb::SeriesDescription density{
        .name = "correlation_raw",
        .title = "Raw correlation",
        .heading = "Impostor-score correlation",
        .explanation =
            "How strongly two subjects' non-mated scores are correlated, over many pairs of subjects. Near "
            "zero is best. Mixing cohorts makes a correlation by itself, so the centred form takes each "
            "reference cohort's mean out.",
        .x = {"Correlation (r)"},
        .y = {"Density"}};
    about.series(density);
    density.name = "correlation_centred";
    density.title = "Centred correlation";
    about.series(density);
    about.series({.name = "impostor_scatter",
                  .title = "Two impostors",
                  .heading = "Impostor scores of two subjects",
                  .explanation = "Each point is one reference, scored against two other people. A slanting "
                                 "cloud means that the system confuses both with the same references.",
                  .x = {"Score against subject 1"},
                  .y = {"Score against subject 2"},
                  .mark = mb::Mark::scatter});
  }

  static std::array<mb::Figure, 4> evaluate(const mb::Evidence& seen) {
    const mb_excerpt& excerpt = *seen.excerpt;
    if (seen.takes_series()) {
      const auto raw = all_correlations(excerpt, false);
      record_density(seen, "correlation_raw", raw);
      record_density(seen, "correlation_centred", all_correlations(excerpt, true));
      record_scatter(seen, raw);
    }
    return {mean_correlation(excerpt, false), mean_correlation(excerpt, true),
            static_cast<double>(excerpt.probe_count), static_cast<double>(excerpt.reference_count)};
  }
};

}  // namespace

MATCHBENCH_PLUGINS(ImpostorCorrelation)
