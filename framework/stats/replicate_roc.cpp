#include "stats/replicate_roc.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "matchbench/random.hpp"

namespace matchbench {

void ReplicateLayout::List::append(std::span<const KeyedPair> pairs, std::uint64_t thinning,
                                   std::span<const UnitsOf::Factor> factors) {
  const std::size_t first = keys.size();
  keys.resize(first + pairs.size());
  for (auto& column : std::span(units).first(factors.size())) column.resize(keys.size());
  for_each_range(pairs.size(), [&](std::size_t begin, std::size_t end) {
    const auto some = pairs.subspan(begin, end - begin);
    std::ranges::transform(some, &keys[first + begin], &KeyedPair::key);
    for (std::size_t i = 0; i < factors.size(); ++i) factors[i](some, &units.at(i)[first + begin]);
  });
  stretches.push_back({static_cast<std::uint32_t>(keys.size()), static_cast<std::uint32_t>(thinning)});
}

void ReplicateLayout::List::cut(std::vector<std::uint32_t> ends) {
  // A question scans at most one segment; shorter ones cost more to store.
  constexpr std::uint32_t longest = 64;
  for (std::uint32_t end = longest; end < keys.size(); end += longest) ends.push_back(end);
  for (const Segment stretch : stretches) ends.push_back(stretch.end);
  ends.push_back(count_from(failed_key + 1));
  std::ranges::sort(ends);
  auto stretch = stretches.begin();
  for (const std::uint32_t end : ends) {
    if (end == start_of(segments.size())) continue;
    while (stretch->end < end) ++stretch;
    segments.push_back({end, stretch->thinning});
    last_keys.push_back(keys[end - 1]);
  }
}

std::size_t ReplicateLayout::List::segments_from(ScoreKey key) const {
  const ScoreKey* first = last_keys.data();
  std::size_t left = last_keys.size();
  // Replicates ask little else, and seven tests at once take hardly longer than one, which waits for its key.
  for (constexpr std::size_t ways = 8; left >= ways; left -= (ways - 1) * (left / ways)) {
    std::size_t parts = 0;
#pragma GCC unroll 7
    for (std::size_t part = 1; part < ways; ++part) parts += first[part * (left / ways) - 1] >= key ? 1 : 0;
    first += parts * (left / ways);
  }
  return first - last_keys.data() +
         count_leading(left, [&](std::size_t segment) { return first[segment] >= key; });
}

std::uint32_t ReplicateLayout::List::count_from(ScoreKey key) const {
  // Before the list is cut, all of it is searched.
  const std::size_t whole = segments_from(key);
  const std::uint32_t first = start_of(whole);
  const std::size_t end = whole < segments.size() ? segments[whole].end : keys.size();
  return first + count_leading(end - first, [&](std::size_t pair) { return keys[first + pair] >= key; });
}

std::uint32_t ReplicateLayout::List::segments_within(std::uint32_t count) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(segments, count, {}, &Segment::end) -
                                    segments.begin());
}

PairUnits ReplicateLayout::List::pair_units() const {
  return {units[0].data(), units[1].data(), units[2].data()};
}

ReplicateLayout::ReplicateLayout(const ExactRoc& roc, const UnitsOf& units_of, bool with_steps)
    : floor_(std::ranges::min_element(roc.subsamples(), {}, &Subsample::floor)->floor),
      exact_(roc.totals()),
      sign_(roc.sign()) {
  mated_.append(roc.mated(), 1, units_of.mated);
  for_each_stretch(roc.subsamples(), [&](std::span<const KeyedPair> pairs, std::uint64_t thinning) {
    non_mated_.append(pairs, thinning, units_of.non_mated);
  });
  if (with_steps) group_steps();

  std::vector<std::uint32_t> mated_ends;
  std::vector<std::uint32_t> non_mated_ends;
  for (const Step& step : steps_) {
    mated_ends.push_back(step.mated_through);
    non_mated_ends.insert(non_mated_ends.end(), {step.non_mated_above, step.non_mated_through});
  }
  mated_.cut(std::move(mated_ends));
  non_mated_.cut(std::move(non_mated_ends));
  for (Step& step : steps_) {
    step.mated_through = mated_.segments_within(step.mated_through);
    step.non_mated_above = non_mated_.segments_within(step.non_mated_above);
    step.non_mated_through = non_mated_.segments_within(step.non_mated_through);
  }
}

void ReplicateLayout::deal_subject_pairs(UnitRange dealt) {
  const auto& [first, second, third] = non_mated_.units;
  subject_pairs_.resize(first.size());
  for (std::size_t pair = 0; pair < first.size(); ++pair) {
    const auto [low, high] = std::minmax(first[pair], second[pair]);
    const auto hash = static_cast<std::uint32_t>(mb::scramble(std::uint64_t{high} << 32U | low));
    subject_pairs_[pair] = dealt.first + hash % dealt.count;
  }
}

/// With r mated pairs on its shorter side, a count has a standard deviation of at least about sqrt(r).
/// Steps of 0.4 of that add about 1% to its variance, and make their number grow with the square root.
void ReplicateLayout::group_steps() {
  constexpr double fraction = 0.4;
  constexpr std::uint32_t few = 500;
  const std::uint32_t scored = mated_.count_from(failed_key + 1);
  for (std::uint32_t first = 0; first < scored;) {
    const double side = scored <= few ? 0 : std::min(first, scored - first);
    const auto size = std::max(static_cast<std::uint32_t>(fraction * std::sqrt(side)), 1U);
    const ScoreKey lowest = mated_.keys[first + size - 1];
    // A long run of ties is a step of its own.
    const bool runs_on = mated_.count_from(lowest) > first + 2 * size && lowest != mated_.keys[first];
    const std::uint32_t end = mated_.count_from(runs_on ? lowest + 1 : lowest);
    const ScoreKey last = mated_.keys[end - 1];
    steps_.push_back({sign_ * score_of(last), end, non_mated_.count_from(mated_.keys[first] + 1),
                      non_mated_.count_from(last)});
    first = end;
  }
}

void ReplicateRoc::reweigh(const ReplicateLayout& layout, const UnitWeights* weights,
                           const WeightSums* non_mated, Resampled resampled) {
  layout_ = &layout;
  weights_ = weights;
  read_past_tail_ = false;
  first_stepped_ = block_replicates;
  for (auto& found : thresholds_) found.clear();
  const auto weigh = [&](Weighed& side, const ReplicateLayout::List& list, PairUnits units) {
    side.list = &list;
    side.units = units;
    side.sums.resize(list.segments.size() + 1);
    running_weights(units, list.segments, weights, side.sums.data());
  };
  weigh(mated_, layout.mated_, layout.mated_.pair_units());
  weigh(non_mated_, layout.non_mated_,
        resampled == Resampled::subjects ? layout.non_mated_.pair_units()
                                         : PairUnits{layout.subject_pairs_.data()});
  all_non_mated_ = non_mated != nullptr ? *non_mated : non_mated_.sums.back();
  for (std::size_t lane = 0; lane < block_replicates; ++lane) {
    const std::uint64_t kept = non_mated_.sums.back()[lane];
    const bool rescaled = kept != all_non_mated_[lane] && kept > 0 && layout.floor_ == below_all;
    // Rounded up, so that all the kept pairs never come to one less than the total.
    per_kept_[lane] =
        rescaled ? static_cast<double>(all_non_mated_[lane]) / static_cast<double>(kept) * (1 + 0x1p-50) : 0;
  }
}

std::uint64_t ReplicateRoc::in_proportion(std::uint64_t kept, std::size_t lane) const {
  if (per_kept_[lane] == 0) return kept;
  // Signed numbers convert in one instruction.
  const double share = static_cast<double>(static_cast<std::int64_t>(kept)) * per_kept_[lane];
  return std::min<std::uint64_t>(all_non_mated_[lane], static_cast<std::int64_t>(share));
}

void ReplicateRoc::choose(std::size_t lane) {
  lane_ = lane;
  const auto failed = [&](const Weighed& side) {
    if (side.list->keys.empty() || side.list->keys.back() != failed_key) return std::uint64_t{0};
    return side.sums.back()[lane] - weight_from(side, failed_key + 1);
  };
  totals_.mated = mated_.sums.back()[lane];
  totals_.failed_mated = failed(mated_);
  totals_.non_mated = all_non_mated_[lane];
  totals_.failed_non_mated = layout_->floor_ == below_all
                                 ? in_proportion(failed(non_mated_), lane)
                                 : std::min(totals_.non_mated, layout_->exact_.failed_non_mated);
}

std::uint64_t ReplicateRoc::weight(const PairUnits& units, std::uint32_t pair) const {
  std::uint64_t product = weights_[units.first[pair]][lane_];
  if (units.second != nullptr) product *= weights_[units.second[pair]][lane_];
  if (units.third != nullptr) product *= weights_[units.third[pair]][lane_];
  return product;
}

std::uint64_t ReplicateRoc::weight_from(const Weighed& side, ScoreKey key) const {
  const auto& list = *side.list;
  const std::size_t whole = list.segments_from(key);
  if (whole == list.segments.size()) return side.sums[whole][lane_];
  std::uint64_t rest = 0;
  for (std::uint32_t pair = list.start_of(whole); list.keys[pair] >= key; ++pair)
    rest += weight(side.units, pair);
  return side.sums[whole][lane_] + rest * list.segments[whole].thinning;
}

ScoreKey ReplicateRoc::lowest_accepted(std::uint64_t allowed) {
  constexpr std::size_t most_remembered = 16;
  auto& found = thresholds_.at(lane_);
  for (const auto& [asked, key] : found) {
    if (asked == allowed) return key;
  }
  const auto rest = rejected(allowed);
  const auto lowest = [cut = rest.empty() ? failed_key : rest[0]](const Weighed& side) {
    const std::uint32_t above = side.list->count_from(cut + 1);
    return above == 0 ? above_all : side.list->keys[above - 1];
  };
  const bool follows_higher =
      !rest.empty() && rest.size() < non_mated_.list->keys.size() && *(rest.data() - 1) != rest[0];
  const ScoreKey key = std::min(follows_higher ? *(rest.data() - 1) : lowest(non_mated_), lowest(mated_));
  if (found.size() < most_remembered) found.emplace_back(allowed, key);
  return key;
}

std::span<const ScoreKey> ReplicateRoc::rejected(std::uint64_t allowed) {
  const auto& [list, units, sums] = non_mated_;
  const auto beyond =
      std::ranges::partition_point(sums, [&](const auto& before) { return before[lane_] <= allowed; });
  if (beyond == sums.end()) {
    read_past_tail_ = read_past_tail_ || layout_->floor_ > failed_key;
    return {};
  }
  const auto segment = static_cast<std::size_t>(beyond - sums.begin()) - 1;
  std::uint32_t pair = list->start_of(segment);
  for (std::uint64_t passed = sums[segment][lane_]; passed <= allowed; ++pair)
    passed += weight(units, pair) * list->segments[segment].thinning;
  return std::span(list->keys).subspan(pair - 1);
}

double ReplicateRoc::misses_allowing(std::uint64_t allowed) {
  const auto rest = rejected(allowed);
  const ScoreKey cut = rest.empty() ? failed_key : rest[0];
  const std::uint64_t accepted = weight_from(mated_, cut + 1);
  const auto misses = static_cast<double>(totals_.mated - accepted);
  const bool tied =
      cut != failed_key && ((rest.size() > 1 && rest[1] == cut) ||
                            (rest.size() < non_mated_.list->keys.size() && *(rest.data() - 1) == cut));
  if (!tied) return misses;
  const std::uint64_t above = weight_from(non_mated_, cut + 1);
  const double share =
      static_cast<double>(allowed - above) / static_cast<double>(weight_from(non_mated_, cut) - above);
  return misses - share * static_cast<double>(weight_from(mated_, cut) - accepted);
}

mb_errors ReplicateRoc::errors(ScoreKey lowest) {
  if (lowest <= layout_->floor_) read_past_tail_ = true;
  return {std::min(weight_from(non_mated_, lowest), totals_.non_mated),
          totals_.mated - weight_from(mated_, lowest)};
}

void ReplicateRoc::read_steps(std::size_t first_lane) {
  first_stepped_ = first_lane;
  std::array<mb_step*, lanes_together> ends{};
  for (std::size_t i = 0; i < lanes_together; ++i) {
    steps_[i].resize(layout_->steps_.size());
    ends[i] = steps_[i].data();
  }
  const WeightSums* before = mated_.sums.data();
  const std::span steps = layout_->steps_;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto step = steps[index];
    const auto later = steps[std::min(index + 12, steps.size() - 1)];
    __builtin_prefetch(&mated_.sums[later.mated_through][first_lane]);
    __builtin_prefetch(&non_mated_.sums[later.non_mated_above][first_lane]);
    __builtin_prefetch(&non_mated_.sums[later.non_mated_through][first_lane]);
    const WeightSums& mated = mated_.sums[step.mated_through];
    const WeightSums& above = non_mated_.sums[step.non_mated_above];
    const WeightSums& through = non_mated_.sums[step.non_mated_through];
    for (std::size_t i = 0, lane = first_lane; i < lanes_together; ++i, ++lane) {
      const std::uint64_t rise = mated[lane] - (*before)[lane];
      const std::uint64_t beaten = in_proportion(above[lane], lane);
      *ends[i] = {step.threshold, rise, beaten, in_proportion(through[lane], lane) - beaten};
      ends[i] += rise > 0 ? 1 : 0;
    }
    before = &mated;
  }
  for (std::size_t i = 0; i < lanes_together; ++i) steps_[i].resize(ends[i] - steps_[i].data());
}

std::span<const mb_step> ReplicateRoc::steps() {
  const std::size_t place = lane_ % lanes_together;
  if (first_stepped_ != lane_ - place) read_steps(lane_ - place);
  return steps_[place];
}

}  // namespace matchbench
