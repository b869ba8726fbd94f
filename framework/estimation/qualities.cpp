#include "estimation/qualities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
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
  QualityPlaces(const Pairs& pairs, const AttributeName& attribute) : pairs_(&pairs) {
    const auto columns = quality_columns(pairs, attribute.name);
    const auto by_name = place_names(columns, attribute);
    for_each_index(columns.size(), [&](std::size_t side) {
      if (columns.at(side) == nullptr) return;
      places_.at(side) = columns.at(side)->codes;
      for (auto& place : places_.at(side)) place = by_name.at(owner(columns, side))[place];
    });
    // Mated pairs come in order of their scores, and one cache miss for each is enough.
    of_entries_.resize(pairs.listed ? pairs.columns() : 0);
    for_each_range(of_entries_.size(), [&](std::size_t begin, std::size_t end) {
      for (auto entry = static_cast<std::uint32_t>(begin); entry < end; ++entry)
        of_entries_[entry] = lowest({0, entry});
    });
  }

  /// Of the lowest quality that is known of the pair.
  std::uint32_t of(Cell cell) const { return pairs_->listed ? of_entries_[cell.column] : lowest(cell); }

  std::vector<double> qualities;  ///< Rising.

 private:
  using Columns = std::array<const Labels*, 3>;

  /// The first column that has the names of this one.
  static std::size_t owner(const Columns& columns, std::size_t side) {
    return side == 1 && columns[0] != nullptr && columns[0]->names.shares(columns[1]->names) ? 0 : side;
  }

  /// Fills `qualities`, and gives the place of each name of the columns that are owners.
  std::array<std::vector<std::uint32_t>, 3> place_names(const Columns& columns,
                                                        const AttributeName& attribute) {
    std::array<std::vector<std::uint32_t>, 3> places;
    Buffer<KeyedPair> numbers;  // Each cell is a column and a code.
    for (std::uint32_t side = 0; side < columns.size(); ++side) {
      if (columns.at(side) == nullptr || owner(columns, side) != side) continue;
      const Names& labels = columns.at(side)->names;
      places.at(side).resize(labels.size());
      const std::size_t first = numbers.size();
      numbers.resize(first + labels.size());
      for_each_range(labels.size(), [&](std::size_t begin, std::size_t end) {
        for (auto code = static_cast<std::uint32_t>(begin); code < end; ++code)
          numbers[first + code] = {{side, code},
                                   key_of(numeric_label(labels[code], attribute).value_or(-HUGE_VAL))};
      });
    }
    sort_falling_in_parallel(numbers);
    for (const auto [name, key] : std::views::reverse(numbers)) {
      if (qualities.empty() || qualities.back() != score_of(key)) qualities.push_back(score_of(key));
      places.at(name.row)[name.column] = static_cast<std::uint32_t>(qualities.size() - 1);
    }
    return places;
  }

  std::uint32_t lowest(Cell cell) const {
    const std::array rows{pairs_->probe_of(cell), pairs_->reference_of(cell), pairs_->kind_of(cell)};
    std::uint32_t place = no_index;
    for (std::size_t side = 0; side < rows.size(); ++side)
      place = places_[side].empty() ? place : std::min(place, places_[side][rows[side]]);
    return place;
  }

  const Pairs* pairs_;
  std::array<std::vector<std::uint32_t>, 3> places_;  ///< By row of each column.
  Buffer<std::uint32_t> of_entries_;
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
  auto bins = large_vector<std::uint32_t>(mated.size());
  for_each_range(mated.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      bins[i] = 2 * places.of(mated[i].cell) + (mated[i].key < lowest_accepted ? 1 : 0);
  });
  return bins;
}

/// Adds `bins` to their `sizes`, and gives the places that they are at, rising.
std::vector<std::uint32_t> count_bins(std::span<const std::uint32_t> bins, std::span<std::uint32_t> sizes) {
  for (const std::uint32_t bin : bins) ++sizes[bin];
  std::vector<std::uint32_t> met;
  // Among many cohorts, each has few of all the places.
  if (bins.size() < sizes.size() / 16) {
    for (const std::uint32_t bin : bins) met.push_back(bin / 2);
    std::ranges::sort(met);
    met.erase(std::unique(met.begin(), met.end()), met.end());
    return met;
  }
  for (std::size_t place = 0; place < sizes.size() / 2; ++place) {
    if (sizes[2 * place] + sizes[2 * place + 1] != 0) met.push_back(static_cast<std::uint32_t>(place));
  }
  return met;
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
  std::vector<std::uint32_t> sizes(2 * places.qualities.size());  // By bin, and all 0 between cohorts.
  std::vector<std::uint32_t> merged_at_place(places.qualities.size());
  for (std::uint32_t cohort = 0; cohort < cohorts_.size(); ++cohort) {
    if (cohorts.division_of(cohort).crossed) continue;
    auto& [steps, merged, order, ends_of_bins, segments] = cohorts_[cohort];
    std::vector<std::uint32_t> bins = quality_bins(places, counted.known.mated[cohort], lowest_accepted);
    const std::vector<std::uint32_t> met = count_bins(bins, sizes);
    steps.reserve(met.size());
    for (const std::size_t place : met) {
      const std::uint64_t errors = std::exchange(sizes[2 * place + 1], 0);
      steps.push_back({places.qualities[place], std::exchange(sizes[2 * place], 0) + errors, errors});
    }
    if (!counted.needs.replicated()) continue;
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
