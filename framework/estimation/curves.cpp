#include "estimation/curves.hpp"

#include <algorithm>
#include <set>

#include "stats/inference/intervals.hpp"

namespace matchbench {
namespace {

std::vector<std::uint32_t> drawn_cohorts(const Cohorts& cohorts) {
  std::vector<std::uint32_t> drawn;
  for (std::uint32_t cohort = 0; cohort < cohorts.cohorts().size(); ++cohort) {
    if (!cohorts.divisions()[cohorts.cohorts()[cohort].division].crossed) drawn.push_back(cohort);
  }
  return drawn;
}

Dataset cohort_dataset(const char* kind, const Cohorts& cohorts, const Counted& counted,
                       std::uint32_t cohort) {
  return {kind, {{"system", counted.system->name}, {"cohort", cohorts.cohorts()[cohort].name}}};
}

void add_errors(Dataset& dataset, double threshold, mb_errors errors) {
  dataset.numbers["threshold"].push_back(threshold);
  dataset.numbers["false_matches"].push_back(static_cast<double>(errors.false_matches));
  dataset.numbers["false_non_matches"].push_back(static_cast<double>(errors.false_non_matches));
}

std::vector<ScoreKey> known_thresholds(const ExactRoc& roc, double growth) {
  std::vector<ScoreKey> keys;
  const std::uint64_t total = roc.totals().non_mated;
  for (std::uint64_t allowed = 0;;
       allowed = std::max(allowed + 1, static_cast<std::uint64_t>(static_cast<double>(allowed) * growth))) {
    const ScoreKey key = roc.known_threshold(std::min(allowed, total));
    if (key != above_all && (keys.empty() || key != keys.back())) keys.push_back(key);
    if (allowed >= total) return keys;
  }
}

/// Equal bins over all but the outermost scores. Whole numbers get bins of whole width, or they would comb.
struct DensityBins {
  double origin = 0, width = 0;
  std::size_t count = 0;

  explicit DensityBins(const KnownScores& known) {
    std::vector<double> ends;
    bool whole = true;
    const auto span_of = [&](std::size_t size, const auto& score_at) {
      for (std::size_t i = 0; i < size; i += size / 256 + 1)
        whole = whole && score_at(i) == std::round(score_at(i));
      if (size > 0) ends.insert(ends.end(), {score_at(size / 500), score_at(size - 1 - size / 500)});
    };
    const auto& mated = known.mated[Cohorts::all];
    span_of(count_from(mated, failed_key + 1), [&](std::size_t i) { return score_of(mated[i].key); });
    span_of(known.non_mated_sample.size(),
            [&](std::size_t i) { return score_of(known.non_mated_sample[i]); });
    std::erase_if(ends, [](double end) { return !std::isfinite(end); });
    if (ends.empty()) return;
    const auto [low, high] = std::ranges::minmax(ends);
    width = (high - low) / std::clamp(2 * std::sqrt(static_cast<double>(mated.size())), 12.0, 70.0);
    if (whole) width = std::max(std::ceil(width), 1.0);
    if (!(width > 0) || !std::isfinite(width)) return;
    origin = low - (whole ? width + 0.5 : 1.5 * width);
    count = static_cast<std::size_t>((high - origin) / width) + 2;
  }

  void add(std::vector<double>& bins, double score, double weight = 1) const {
    const double place = (score - origin) / width;
    // The last bin holds all the scores, for the total.
    if (!std::isnan(score)) bins[count] += weight;
    if (place >= 0 && place < static_cast<double>(count)) bins[static_cast<std::size_t>(place)] += weight;
  }

  /// Of sorted pairs, whose bins are runs.
  void add(std::vector<double>& bins, std::span<const KeyedPair> pairs, double weight = 1) const {
    const auto bin_of = [&](const KeyedPair& pair) {
      return std::clamp(std::floor((score_of(pair.key) - origin) / width), -1.0, static_cast<double>(count));
    };
    for (pairs = pairs.first(count_from(pairs, failed_key + 1)); !pairs.empty();) {
      const double bin = bin_of(pairs[0]);
      const auto end =
          std::ranges::partition_point(pairs, [&](const auto& pair) { return bin_of(pair) == bin; });
      add(bins, score_of(pairs[0].key), weight * static_cast<double>(end - pairs.begin()));
      pairs = {end, pairs.end()};
    }
  }

  std::vector<double> density(std::vector<double> bins) const {
    const double total = bins.back();
    bins.pop_back();
    for (double& bin : bins) bin = total > 0 ? bin / (total * width) : undefined;
    return bins;
  }
};

/// By cohort: its own kept pairs where those reach the bottom, else its share of the `spread` cells.
std::vector<std::vector<double>> bin_non_mated(const Cohorts& cohorts, const Counted& counted,
                                               const DensityBins& bins, std::span<const Cell> spread) {
  std::vector<std::vector<double>> binned(cohorts.cohorts().size(), std::vector<double>(bins.count + 1));
  if (counted.needs.sampled) {
    for (const auto cohort : drawn_cohorts(cohorts)) {
      for_each_stretch(counted.rocs[cohort].subsamples(),
                       [&](std::span<const KeyedPair> pairs, std::uint64_t thinning) {
                         bins.add(binned[cohort], pairs, static_cast<double>(thinning));
                       });
    }
    return binned;
  }
  const auto scores = pick_similarities(*counted.system->source, counted.system->sign, spread);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    cohorts.for_each_cohort(spread[i], evaluated,
                            [&](std::uint32_t cohort) { bins.add(binned[cohort], scores[i]); });
  }
  return binned;
}

}  // namespace

std::vector<Curve> trace_curves(const Cohorts& cohorts, Counted& counted, bool coarse) {
  std::vector<Curve> curves;
  for (const auto cohort : drawn_cohorts(cohorts)) {
    ExactRoc& roc = counted.rocs[cohort];
    if (roc.totals().mated == 0 || roc.totals().non_mated == 0) continue;
    Curve& curve = curves.emplace_back(Curve{cohort, known_thresholds(roc, coarse ? 1.4 : 1.12)});
    for (const ScoreKey key : curve.thresholds) curve.errors.push_back(roc.errors(key));
  }
  return curves;
}

Dataset curve_dataset(const Cohorts& cohorts, const Counted& counted, const Curve& curve, double subjects,
                      double level) {
  Dataset dataset = cohort_dataset("curve", cohorts, counted, curve.cohort);
  const Cohort& cohort = cohorts.cohorts()[curve.cohort];
  const auto mated = static_cast<double>(cohort.mated);
  for (std::size_t point = 0; point < curve.errors.size(); ++point) {
    const mb_errors errors = curve.errors[point];
    const double fnmr = static_cast<double>(errors.false_non_matches) / mated;
    Interval band{undefined, undefined};
    if (point < curve.deviations.size()) {
      band =
          proportion_interval(fnmr, resampled_variance(curve.deviations[point], curve.pair_deviations[point]),
                              {mated, subjects, subjects}, level);
    }
    add_errors(dataset, counted.system->sign * score_of(curve.thresholds[point]), errors);
    dataset.numbers["fmr"].push_back(static_cast<double>(errors.false_matches) /
                                     static_cast<double>(cohort.non_mated));
    dataset.numbers["fnmr"].push_back(fnmr);
    dataset.numbers["fnmr_low"].push_back(band.low);
    dataset.numbers["fnmr_high"].push_back(band.high);
  }
  return dataset;
}

void add_threshold_datasets(const Cohorts& cohorts, Figures& figures, std::vector<Dataset>& datasets) {
  Counted& counted = figures.counted();
  const double sign = counted.system->sign;
  std::set<ScoreKey, std::greater<>> keys;
  for (const ScoreKey key : known_thresholds(counted.rocs[Cohorts::all], 1.6)) keys.insert(key);
  for (const ScoreKey key : counted.known.curve_thresholds()) keys.insert(key);
  for (const auto& measurement : figures.measurements()) {
    for (std::size_t output = 0; measurement.cohort == Cohorts::all && output < measurement.figures.size();
         ++output) {
      if (figures.info(*measurement.metric).outputs[output].role != OutputRole::threshold) continue;
      keys.insert(key_of(sign * measurement.figures[output].estimate.value));
    }
  }
  const auto drawn = drawn_cohorts(cohorts);
  std::erase_if(keys, [&](ScoreKey key) {
    return key == failed_key || std::ranges::any_of(drawn, [&](auto cohort) {
             return !counted.rocs[cohort].known_false_matches(key);
           });
  });
  for (const auto cohort : drawn) {
    Dataset dataset = cohort_dataset("thresholds", cohorts, counted, cohort);
    for (const ScoreKey key : keys)
      add_errors(dataset, sign * score_of(key), counted.rocs[cohort].errors(key));
    if (!keys.empty()) datasets.push_back(std::move(dataset));
  }
}

void add_density_datasets(const Cohorts& cohorts, const Counted& counted, std::span<const Cell> non_mated,
                          std::vector<Dataset>& datasets) {
  const DensityBins bins(counted.known);
  if (bins.count == 0) return;
  const double sign = counted.system->sign;
  const auto binned = bin_non_mated(cohorts, counted, bins, non_mated);
  for (const auto cohort : drawn_cohorts(cohorts)) {
    if (cohort == cohorts.development()) continue;
    std::vector<double> mated(bins.count + 1);
    bins.add(mated, counted.known.mated[cohort]);
    Dataset dataset = cohort_dataset("density", cohorts, counted, cohort);
    dataset.numbers = {{"mated", bins.density(mated)}, {"non_mated", bins.density(binned[cohort])}};
    for (std::size_t bin = 0; bin < bins.count; ++bin) {
      dataset.numbers["score"].push_back(sign *
                                         (bins.origin + (static_cast<double>(bin) + 0.5) * bins.width));
    }
    if (sign < 0) {
      for (auto& column : dataset.numbers) std::ranges::reverse(column.second);
    }
    datasets.push_back(std::move(dataset));
  }
}

void add_worst_datasets(const Cohorts& cohorts, const Counted& counted, bool with_paths,
                        std::vector<Dataset>& datasets) {
  constexpr std::size_t listed = 10;
  const Pairs& pairs = cohorts.pairs();
  if (!pairs.has_subjects() && !pairs.has_sample_ids()) return;
  const auto add = [&](const char* errors, const std::vector<KeyedPair>& worst) {
    Dataset dataset{"worst", {{"system", counted.system->name}, {"errors", errors}}};
    const auto describe = [&](const std::string& side, const Samples& samples, std::uint32_t row) {
      dataset.texts[side].push_back(samples.ids.empty() ? "" : samples.ids[row]);
      dataset.texts[side + "_subject"].push_back(samples.subjects.empty() ? "" : samples.subjects[row]);
      if (with_paths && !samples.paths.empty()) dataset.texts[side + "_path"].push_back(samples.paths[row]);
    };
    for (const auto& pair : worst) {
      dataset.numbers["score"].push_back(counted.system->sign * score_of(pair.key));
      describe("probe", *pairs.probes, pairs.probe_of(pair.cell));
      describe("reference", *pairs.references, pairs.reference_of(pair.cell));
    }
    if (!worst.empty()) datasets.push_back(std::move(dataset));
  };
  const auto scored = [](std::span<const KeyedPair> sorted) {
    return sorted.first(count_from(sorted, failed_key + 1));
  };
  const ExactRoc& all = counted.rocs[Cohorts::all];
  const auto tail = scored(all.subsamples().front().pairs);
  const auto mated = scored(all.mated());
  add("false_match",
      {tail.begin(), tail.begin() + static_cast<std::ptrdiff_t>(std::min(listed, tail.size()))});
  add("false_non_match",
      {mated.rbegin(), mated.rbegin() + static_cast<std::ptrdiff_t>(std::min(listed, mated.size()))});
}

}  // namespace matchbench
