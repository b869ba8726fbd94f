#include "stats/exact_roc.hpp"

#include <functional>

namespace matchbench {

void Recount::count_at(const Recount& other) {
  edges.insert(edges.end(), other.edges.begin(), other.edges.end());
  for (const Window window : other.windows) edges.insert(edges.end(), {window.low, window.high});
}

void add_marks(std::span<const ScoreKey> edges, std::span<const std::uint64_t> slots, std::uint64_t above,
               Buffer<ScoreMark>& marks) {
  const auto slot = [&](std::size_t index) { return slots.empty() ? 0 : slots[index]; };
  if (marks.empty()) marks.reserve(edges.size() + 256);
  for (std::size_t edge = edges.size(); edge-- > 0;) {
    above += slot(2 * edge + 2);
    marks.push_back({edges[edge], above, above + slot(2 * edge + 1)});
    above = marks.back().through;
  }
}

ExactRoc::ExactRoc(std::span<const KeyedPair> mated, std::vector<Subsample> subsamples,
                   std::uint64_t non_mated, std::uint64_t failed, double sign, std::uint64_t window_limit)
    : mated_(mated), subsamples_(std::move(subsamples)), sign_(sign), window_limit_(window_limit) {
  totals_.mated = mated_.size();
  totals_.failed_mated = mated_.size() - count_from(mated_, failed_key + 1);
  totals_.non_mated = non_mated;
  totals_.failed_non_mated = failed;
  const Subsample& tail = subsamples_.front();
  const ScoreKey top = std::max(tail.floor, failed_key) + 1;
  marks_ = {{top, count_from(tail.pairs, top + 1), count_from(tail.pairs, top)},
            {failed_key, non_mated - failed, non_mated}};
}

void ExactRoc::learn(Buffer<ScoreMark> marks) {
  const ScoreKey top = marks_.front().key;
  std::erase_if(marks, [top](const ScoreMark& mark) { return mark.key >= top || mark.key <= failed_key; });
  if (marks.empty()) return;
  if (!std::ranges::is_sorted(marks, std::greater(), &ScoreMark::key))
    std::ranges::sort(marks, std::greater(), &ScoreMark::key);
  if (marks.size() > marks_.size()) std::swap(marks, marks_);
  std::ranges::inplace_merge(marks_, marks_.insert(marks_.end(), marks.begin(), marks.end()), std::greater(),
                             &ScoreMark::key);
  marks_.erase(std::ranges::unique(marks_, {}, &ScoreMark::key).begin(), marks_.end());
  steps_.clear();
}

std::vector<ScoreKey> ExactRoc::keys_near(std::uint64_t rank, Window window,
                                          std::span<const KeyedPair> inside) const {
  const std::uint64_t above = known_false_matches(window.high).value_or(0);
  if (rank < above || rank >= known_false_matches(window.low).value_or(0)) return {};
  const ScoreKey cut = rank - above < inside.size() ? inside[rank - above].key : window.low;
  std::vector<ScoreKey> keys{cut, lowest_above(inside, cut), lowest_above(mated_, cut)};
  std::erase_if(keys, [window](ScoreKey key) { return !window.holds(key); });
  return keys;
}

std::optional<std::uint64_t> ExactRoc::known_false_matches(ScoreKey key) const {
  if (key >= marks_.front().key) return count_from(subsamples_.front().pairs, key);
  const auto lower = std::ranges::lower_bound(marks_, key, std::greater(), &ScoreMark::key);
  if (lower->key == key) return lower->through;
  return lower[-1].through == lower->above ? std::optional(lower->above) : std::nullopt;
}

ScoreKey ExactRoc::known_threshold(std::uint64_t allowed) const {
  const auto beyond =
      std::ranges::upper_bound(marks_.begin(), marks_.end() - 1, allowed, {}, &ScoreMark::through);
  if (beyond - marks_.begin() > 1) return beyond[-1].key;
  const auto& tail = subsamples_.front().pairs;
  const ScoreKey cut =
      std::max(allowed < tail.size() ? tail[allowed].key : marks_.front().key - 1, failed_key);
  return std::min(lowest_above(tail, cut), lowest_above(mated_, cut));
}

std::uint64_t ExactRoc::false_matches(ScoreKey lowest) {
  const auto known = known_false_matches(lowest);
  if (!known) recount_.edges.push_back(lowest);
  return known.value_or(0);
}

mb_errors ExactRoc::errors(ScoreKey lowest) {
  return {false_matches(lowest), mated_.size() - count_from(mated_, lowest)};
}

std::span<const mb_step> ExactRoc::steps() {
  if (!steps_.empty()) return steps_;
  steps_.reserve(mated_.size());
  const auto& tail = subsamples_.front().pairs;
  std::size_t passed = 0;
  const auto pass_tail = [&](ScoreKey lowest) {
    while (passed < tail.size() && tail[passed].key >= lowest) ++passed;
    return passed;
  };
  auto mark = marks_.begin();
  const auto counts_at = [&](ScoreKey key) -> ScoreMark {
    if (key >= marks_.front().key) return {key, pass_tail(key + 1), pass_tail(key)};
    while (mark->key > key) ++mark;
    if (mark->key == key) return *mark;
    if (mark[-1].through != mark->above) recount_.edges.push_back(key);
    return {key, mark->above, mark->above};
  };
  ScoreKey previous = above_all;
  for (const auto& pair : mated_.first(mated_.size() - totals_.failed_mated)) {
    if (std::exchange(previous, pair.key) != pair.key) {
      const ScoreMark counts = counts_at(pair.key);
      steps_.push_back({sign_ * score_of(pair.key), 0, counts.above, counts.through - counts.above});
    }
    ++steps_.back().mated;
  }
  return steps_;
}

/// The non-mated score with `rank` others before it.
std::optional<ExactRoc::Ranked> ExactRoc::ranked(std::uint64_t rank) {
  const Subsample& tail = subsamples_.front();
  if (rank < tail.pairs.size())
    return Ranked{tail.pairs[rank].key, count_from(tail.pairs, tail.pairs[rank].key + 1)};
  if (tail.floor != below_all && !tail.borrowed && rank <= tail.depth)
    return Ranked{tail.floor, tail.pairs.size()};
  const auto lower = std::ranges::upper_bound(marks_, rank, {}, &ScoreMark::through);
  if (lower->above <= rank) return Ranked{lower->key, lower->above};
  recount_rank(rank, lower[-1], *lower);
  return std::nullopt;
}

/// Narrows the gap between two marks, in which the score of `rank` lies.
void ExactRoc::recount_rank(std::uint64_t rank, const ScoreMark& upper, const ScoreMark& lower) {
  // The sample of kept pairs places a rank to within about 1%.
  constexpr double margin = 0.04;
  const std::uint64_t gap = lower.above - upper.through;
  const double reach = margin * static_cast<double>(rank);
  std::vector<ScoreKey> inside;
  std::vector<ScoreKey> near;
  std::uint64_t estimate = 0;
  for_each_stretch(subsamples_, [&](std::span<const KeyedPair> pairs, std::uint64_t thinning) {
    for (const auto& pair : pairs) {
      estimate += thinning;
      if (pair.key >= upper.key || pair.key <= lower.key) continue;
      inside.push_back(pair.key);
      if (std::abs(static_cast<double>(estimate) - static_cast<double>(rank)) <= reach)
        near.push_back(pair.key);
    }
  });
  const auto limit = static_cast<double>(window_limit_);
  recount_.ranks.push_back(rank);
  if (static_cast<double>(gap) <= std::min(limit, 4 * reach) || (gap <= window_limit_ && near.empty())) {
    recount_.windows.push_back({lower.key, upper.key});
  } else if (!near.empty() && 2 * reach <= limit) {
    // Where the sampled scores run out before the margin does, the gap's own end is near.
    const double first = static_cast<double>(rank) - reach;
    const double last = static_cast<double>(rank) + reach;
    recount_.edges.insert(recount_.edges.end(), {near.front(), near.back()});
    recount_.windows.push_back({static_cast<double>(lower.above) <= last ? lower.key : near.back(),
                                static_cast<double>(upper.through) >= first ? upper.key : near.front()});
  } else {
    // Sampled scores hit large ties at once; even steps make sure that the gap shrinks.
    constexpr std::size_t parts = 1024;
    const auto& sampled = near.empty() ? inside : near;
    for (std::size_t i = 0; i < sampled.size(); i += sampled.size() / parts + 1)
      recount_.edges.push_back(sampled[i]);
    const ScoreKey step = std::max<ScoreKey>((upper.key - lower.key) / parts, 1);
    for (ScoreKey key = upper.key; key - lower.key > step;) recount_.edges.push_back(key -= step);
  }
}

ScoreKey ExactRoc::lowest_accepted(std::uint64_t allowed) {
  const std::uint64_t scored = totals_.non_mated - totals_.failed_non_mated;
  const auto cut = allowed < scored ? ranked(allowed) : Ranked{failed_key, scored};
  if (!cut) return above_all;
  const auto last_accepted = cut->above > 0 ? ranked(cut->above - 1) : Ranked{above_all, 0};
  return last_accepted ? std::min(last_accepted->key, lowest_above(mated_, cut->key)) : above_all;
}

}  // namespace matchbench
