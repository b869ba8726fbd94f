#include "estimation/qualities.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "stats/term_kernels.hpp"

namespace matchbench {
namespace {

/// The columns that hold the attribute: the probes', the references', and that of whole pairs.
std::array<const Labels*, 3> quality_columns(const Pairs& pairs, const std::string& name) {
  const auto in = [&](const Attributes& table) {
    const auto found = table.find(name);
    return found == table.end() ? nullptr : &found->second;
  };
  return {in(pairs.probes->attributes), in(pairs.references->attributes), in(pairs.kinds.attributes)};
}

/// Qualities by their places among the distinct ones, so that pairs are ordered without being sorted.
class QualityPlaces {
 public:
  QualityPlaces(const Pairs& pairs, const AttributeName& attribute)
      : pairs_(&pairs), columns_(quality_columns(pairs, attribute.name)) {
    std::vector<std::pair<double, std::uint32_t*>> numbers;
    for (std::size_t side = 0; side < columns_.size(); ++side) {
      if (columns_.at(side) == nullptr) continue;
      const auto& labels = columns_.at(side)->names;
      places_.at(side).resize(labels.size());
      const std::size_t first = numbers.size();
      numbers.resize(first + labels.size());
      tbb::parallel_for(std::size_t{0}, labels.size(), [&](std::size_t code) {
        numbers[first + code] = {numeric_label(labels[code], attribute).value_or(-HUGE_VAL),
                                 &places_.at(side)[code]};
      });
    }
    tbb::parallel_sort(numbers, [](const auto& one, const auto& other) { return one.first < other.first; });
    for (const auto& [number, place] : numbers) {
      if (qualities.empty() || qualities.back() != number) qualities.push_back(number);
      *place = static_cast<std::uint32_t>(qualities.size() - 1);
    }
  }

  /// Of the lowest quality that is known of the pair.
  std::uint32_t of(Cell cell) const {
    const std::array rows{pairs_->probe_of(cell), pairs_->reference_of(cell), pairs_->kind_of(cell)};
    std::uint32_t place = no_index;
    for (std::size_t side = 0; side < rows.size(); ++side) {
      if (columns_[side] != nullptr)
        place = std::min(place, places_[side][columns_[side]->codes[rows[side]]]);
    }
    return place;
  }

  std::vector<double> qualities;  ///< Rising.

 private:
  const Pairs* pairs_;
  std::array<const Labels*, 3> columns_;
  std::array<std::vector<std::uint32_t>, 3> places_;
};

/// The qualities at which the steps of replicates end, in every cohort alike. As with the steps of a ROC,
/// each spans a small part of the sampling error of the count below it.
std::vector<double> merged_ends(std::span<const mb_quality_step> all) {
  std::vector<double> ends;
  std::uint64_t through = 0;
  std::uint64_t before = 0;
  for (std::size_t step = 0; step < all.size(); ++step) {
    through += all[step].mated;
    const std::uint64_t next = step + 1 < all.size() ? all[step + 1].mated : 0;
    if (next > 0 && static_cast<double>(through + next - before) <= 0.4 * std::sqrt(before)) continue;
    ends.push_back(all[step].quality);
    before = through;
  }
  ends.push_back(HUGE_VAL);
  return ends;
}

/// The indices of `bins` in order of their values, cut into `segments`. `ends` gets the number of segments
/// before each bin, and after the last.
std::vector<std::uint32_t> in_order_of_bins(std::span<const std::uint32_t> bins, std::size_t count,
                                            std::vector<Segment>& segments,
                                            std::vector<std::uint32_t>& ends) {
  std::vector<std::uint32_t> starts(count + 1);
  for (const std::uint32_t bin : bins) ++starts[bin + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  ends = {0};
  for (std::size_t bin = 0; bin < count; ++bin) {
    for (auto first = starts[bin]; first < starts[bin + 1]; first += longest_segment)
      segments.push_back({std::min(first + longest_segment, starts[bin + 1]), 1});
    ends.push_back(static_cast<std::uint32_t>(segments.size()));
  }
  std::vector<std::uint32_t> order(bins.size());
  for (std::uint32_t pair = 0; pair < bins.size(); ++pair) order[starts[bins[pair]]++] = pair;
  return order;
}

/// Twice the place of each pair's quality, plus 1 for an error.
std::vector<std::uint32_t> quality_bins(const QualityPlaces& places, std::span<const KeyedPair> mated,
                                        ScoreKey lowest_accepted) {
  std::vector<std::uint32_t> bins(mated.size());
  for_each_range(mated.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      bins[i] = 2 * places.of(mated[i].cell) + (mated[i].key < lowest_accepted ? 1 : 0);
  });
  return bins;
}

}  // namespace

void check_quality(const Metric& metric, const Pairs& pairs) {
  const MetricSpec& spec = metric.spec();
  const bool given = !spec.quality.name.empty();
  if (!metric.wants(MB_NEEDS_QUALITY)) {
    if (!given) return;
    throw InputError(fmt::format("`{}` does not read a quality", spec.use.plugin.name), spec.quality.where,
                     "remove `quality`");
  }
  if (!given) {
    throw InputError(fmt::format("`{}` needs to know the quality of each sample", spec.name), spec.use.where,
                     "name the column that holds it, as in `quality: ofiq`");
  }
  if (metric.needs().threshold_count != 1) {
    throw InputError(
        fmt::format("`{}` reads qualities, so it must declare one threshold", spec.use.plugin.name),
        spec.use.where);
  }
  if (std::ranges::count(quality_columns(pairs, spec.quality.name), nullptr) == 3) {
    throw unknown_attribute(spec.quality, std::array{&pairs.probes->attributes, &pairs.references->attributes,
                                                     &pairs.kinds.attributes});
  }
}

QualitySteps::QualitySteps(const Cohorts& cohorts, const Counted& counted, const Metric& metric)
    : cohorts_(cohorts.cohorts().size()) {
  const QualityPlaces places(cohorts.pairs(), metric.spec().quality);
  const ScoreKey lowest_accepted = key_of(counted.system->sign * *metric.needs().thresholds);
  std::vector<double> ends;
  std::vector<mb_quality_step> at_place(places.qualities.size());
  std::vector<std::uint32_t> merged_at_place(at_place.size());
  for (std::uint32_t cohort = 0; cohort < cohorts_.size(); ++cohort) {
    if (cohorts.division_of(cohort).crossed) continue;
    auto& [steps, merged, order, ends_of_bins, segments] = cohorts_[cohort];
    std::vector<std::uint32_t> bins = quality_bins(places, counted.known.mated[cohort], lowest_accepted);
    std::vector<std::uint32_t> met;
    for (const std::uint32_t bin : bins) {
      if (at_place[bin / 2].mated++ == 0) met.push_back(bin / 2);
      at_place[bin / 2].false_non_matches += bin % 2;
    }
    tbb::parallel_sort(met);
    for (const auto place : met)
      steps.emplace_back(std::exchange(at_place[place], {})).quality = places.qualities[place];
    if (cohort == Cohorts::all) ends = merged_ends(steps);
    for (const auto place : met) {
      const double quality = places.qualities[place];
      if (merged.empty() || merged.back() < quality)
        merged.push_back(*std::ranges::lower_bound(ends, quality));
      merged_at_place[place] = static_cast<std::uint32_t>(merged.size() - 1);
    }
    for (auto& bin : bins) bin = 2 * merged_at_place[bin / 2] + bin % 2;
    order = in_order_of_bins(bins, 2 * merged.size(), segments, ends_of_bins);
  }
}

std::vector<WeightSums> QualitySteps::weigh(std::uint32_t cohort, const ReplicateRoc& roc,
                                            const UnitWeights* weights) const {
  const OfCohort& own = cohorts_[cohort];
  std::array<Buffer<std::uint32_t>, 2> units;
  const PairUnits by_score = roc.kept(true).units;
  const auto in_order = [&](const std::uint32_t* unordered, Buffer<std::uint32_t>& ordered) {
    if (unordered == nullptr) return unordered;
    ordered.resize(own.order.size());
    std::ranges::transform(own.order, ordered.begin(), [unordered](auto pair) { return unordered[pair]; });
    return std::as_const(ordered).data();
  };
  std::vector<WeightSums> sums(own.segments.size() + 1);
  running_weights({in_order(by_score.first, units[0]), in_order(by_score.second, units[1])}, own.segments,
                  weights, sums.data());
  return sums;
}

void QualitySteps::replicate(std::uint32_t cohort, std::span<const WeightSums> sums, std::size_t lane,
                             std::vector<mb_quality_step>& steps) const {
  const auto& merged = cohorts_[cohort].merged;
  const auto before = [&, &ends = cohorts_[cohort].ends](std::size_t bin) { return sums[ends[bin]][lane]; };
  steps.clear();
  for (std::size_t step = 0; step < merged.size(); ++step) {
    const std::uint64_t errors = before(2 * step + 2) - before(2 * step + 1);
    if (const auto mated = before(2 * step + 2) - before(2 * step); mated > 0)
      steps.push_back({merged[step], mated, errors});
  }
}

}  // namespace matchbench
