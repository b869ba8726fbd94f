// Exact and replicate ROCs against sorting everything.
#include <catch2/catch.hpp>
#include <functional>
#include <numeric>

#include "matchbench/random.hpp"
#include "stats/replicate_roc.hpp"
#include "stats/slot_counter.hpp"

namespace matchbench {
namespace {

constexpr std::uint32_t subject_count = 30;

/// Pairs of subjects with tied, infinite and failed scores. A cell holds the two subjects' units.
Buffer<KeyedPair> drawn_pairs(mb::Random& random, std::size_t count, double mean, double grain) {
  Buffer<KeyedPair> pairs(count);
  for (auto& pair : pairs) {
    const double odd = random.uniform();
    double score = std::round((mean + random.normal()) / grain) * grain;
    if (odd < 0.04) score = odd < 0.03 ? std::nan("") : std::copysign(HUGE_VAL, score);
    const auto unit = [&] { return static_cast<std::uint32_t>(1 + random.below(subject_count)); };
    pair = {{unit(), unit()}, key_of(score)};
  }
  sort_falling(pairs);
  return pairs;
}

using Weight = std::function<std::uint64_t(Cell, bool mated)>;

struct NaiveRoc {
  std::span<const KeyedPair> mated, non_mated;
  Weight weight = [](Cell, bool) { return 1; };

  std::uint64_t from(ScoreKey lowest, bool of_mated) const {
    std::uint64_t sum = 0;
    for (const auto& pair : of_mated ? mated : non_mated)
      sum += pair.key >= lowest ? weight(pair.cell, of_mated) : 0;
    return sum;
  }

  ScoreKey lowest_accepted(std::uint64_t allowed) const {
    ScoreKey cut = failed_key;
    std::uint64_t passed = 0;
    for (const auto& pair : non_mated) {
      const bool before = passed <= allowed;
      passed += weight(pair.cell, false);
      if (before && passed > allowed) cut = pair.key;
    }
    ScoreKey lowest = above_all;
    for (const auto side : {mated, non_mated}) {
      for (const auto& pair : side) lowest = pair.key > cut ? std::min(lowest, pair.key) : lowest;
    }
    return lowest;
  }
};

std::vector<Subsample> kept_subsamples(std::span<const KeyedPair> pairs, std::uint64_t depth,
                                       mb::Random& random) {
  KeptPairs kept(plan_subsamples(pairs.size(), depth, depth));
  std::vector<KeptPairs::Offer> offers;
  for (const auto& pair : pairs) offers.push_back({pair, static_cast<std::uint32_t>(random.bits())});
  random.shuffle(offers);
  for (const auto& offer : offers) kept.add({&offer, 1});
  return kept.finish();
}

void count_again(ExactRoc& roc, const Recount& recount, std::span<const KeyedPair> non_mated) {
  const auto learn_at = [&](std::span<const ScoreKey> keys) {
    const Edges edges({keys.begin(), keys.end()}, {-2, 2}, non_mated.size());
    if (edges.empty()) return;
    SlotCounter counter(edges);
    for (const auto& pair : non_mated) {
      if (pair.key != failed_key) counter.add({&pair.key, 1});
    }
    Buffer<ScoreMark> marks;
    add_marks(edges.keys(), counter.finish(), 0, marks);
    roc.learn(marks);
  };
  Recount ends;
  ends.count_at(recount);
  learn_at(ends.edges);
  WindowPairs windowed(recount.windows);
  for (const auto& pair : non_mated) {
    if (windowed.holds(pair.key)) windowed.add({&pair, 1});
  }
  for (const Window window : recount.windows) {
    for (const auto rank : recount.ranks) learn_at(roc.keys_near(rank, window, windowed.inside(window)));
  }
}

template <class Roc>
void check_steps(Roc& roc, const NaiveRoc& naive) {
  std::uint64_t mated = 0;
  for (const mb_step& step : roc.steps()) {
    const ScoreKey key = key_of(step.threshold);
    REQUIRE((mated += step.mated) == naive.from(key, true));
    REQUIRE(step.non_mated_above == naive.from(key + 1, false));
    REQUIRE(step.non_mated_above + step.non_mated_tied == naive.from(key, false));
  }
  REQUIRE(mated == naive.from(failed_key + 1, true));
}

template <class Roc>
void check_threshold(Roc& roc, const NaiveRoc& naive, std::uint64_t allowed) {
  const ScoreKey lowest = naive.lowest_accepted(allowed);
  REQUIRE(roc.lowest_accepted(allowed) == lowest);
  REQUIRE(roc.errors(lowest).false_matches == naive.from(lowest, false));
  REQUIRE(roc.errors(lowest).false_non_matches == naive.from(below_all, true) - naive.from(lowest, true));
}

}  // namespace

TEST_CASE("further passes find every threshold past the tail") {
  const int seed = GENERATE(range(0, 12));
  mb::Random random(seed);
  const double grain = seed % 3 == 0 ? 0.5 : 1e-3 / (1 + seed);
  const auto mated = drawn_pairs(random, 40, 1.5, grain);
  const auto non_mated = drawn_pairs(random, 3001, 0, grain);
  const NaiveRoc naive{mated, non_mated};
  const std::uint64_t failed = non_mated.size() - naive.from(failed_key + 1, false);
  ExactRoc roc(mated, kept_subsamples(non_mated, 16, random), non_mated.size(), failed, 1,
               seed % 2 == 0 ? 8 : 400);
  const auto settled = [&](const auto& ask) {
    for (int pass = 0; pass < 12; ++pass) {
      ask();
      const Recount recount = roc.take_recount();
      if (recount.empty()) return true;
      count_again(roc, recount, non_mated);
    }
    return false;
  };
  for (const std::uint64_t allowed : {0, 15, 16, 17, 300, 1500, 2890, 3000, 3001}) {
    REQUIRE(settled([&] { roc.errors(roc.lowest_accepted(allowed)); }));
    check_threshold(roc, naive, allowed);
  }
  REQUIRE(settled([&] { roc.steps(); }));
  check_steps(roc, naive);
}

namespace {

/// On the line from the last point of the curve within `allowed` to the next.
double misses_on_line(const NaiveRoc& naive, std::uint64_t allowed) {
  const auto weight = [&](ScoreKey from, bool mated) { return static_cast<double>(naive.from(from, mated)); };
  for (std::size_t i = 0; i < naive.non_mated.size(); ++i) {
    const ScoreKey key = naive.non_mated[i].key;
    if (key == failed_key || naive.from(key, false) <= allowed) continue;
    const double share = (static_cast<double>(allowed) - weight(key + 1, false)) /
                         (weight(key, false) - weight(key + 1, false));
    const bool tied = std::ranges::count(naive.non_mated, key, &KeyedPair::key) > 1;
    return weight(below_all, true) - std::lerp(weight(key + 1, true), weight(key, true), tied ? share : 0);
  }
  return weight(below_all, true) - weight(failed_key + 1, true);
}

}  // namespace

TEST_CASE("a replicate is the ROC of the reweighted pairs") {
  const int seed = GENERATE(range(0, 4));
  mb::Random random(seed);
  const auto mated = drawn_pairs(random, 90, 1.5, seed % 2 == 0 ? 0.5 : 1e-4);
  const auto non_mated = drawn_pairs(random, 700, 0, seed % 2 == 0 ? 0.5 : 1e-4);
  const ExactRoc exact(mated, kept_subsamples(non_mated, 700, random), non_mated.size(),
                       non_mated.size() - count_from(non_mated, failed_key + 1), 1, 0);
  const auto row = UnitsOf::factor([](Cell cell) { return cell.row; });
  const auto column = UnitsOf::factor([](Cell cell) { return cell.column; });
  const ReplicateLayout layout(exact, {.mated = {row}, .non_mated = {row, column}}, true);
  const auto weights = draw_weights(std::array{UnitRange{1, 12}, UnitRange{13, subject_count - 12}}, seed, 0);
  ReplicateRoc roc;
  roc.reweigh(layout, weights.data(), nullptr);
  for (const std::size_t lane : {0, 17, 63}) {
    const auto drawn = [&](int sum, const UnitWeights& unit) { return sum + unit[lane]; };
    REQUIRE(std::accumulate(weights.begin() + 1, weights.begin() + 13, 0, drawn) == 12);
    const NaiveRoc naive{mated, non_mated, [&](Cell cell, bool is_mated) {
                           return weights[cell.row][lane] * (is_mated ? 1 : weights[cell.column][lane]);
                         }};
    roc.choose(lane);
    REQUIRE(roc.totals().non_mated == naive.from(below_all, false));
    REQUIRE(roc.totals().failed_mated == naive.from(below_all, true) - naive.from(failed_key + 1, true));
    for (const std::uint64_t allowed : {0, 1, 63, 64, 200, 5000}) {
      check_threshold(roc, naive, allowed);
      REQUIRE(roc.misses_allowing(allowed) == Approx(misses_on_line(naive, allowed)));
    }
    check_steps(roc, naive);
  }
  REQUIRE_FALSE(roc.read_past_tail());
}

TEST_CASE("a floor guessed too high is noticed") {
  mb::Random random(1);
  const auto pairs = drawn_pairs(random, 500, 0, 1e-6);
  const auto finished_with = [&](ScoreKey guess) {
    KeptPairs kept({{.depth = 20, .floor = guess}});
    for (const auto& pair : pairs) kept.add(std::array{KeptPairs::Offer{pair, 0}});
    return kept.finish();
  };
  REQUIRE(finished_with(pairs[20].key).empty());
  REQUIRE(finished_with(pairs[21].key).at(0).floor == pairs[20].key);
}

}  // namespace matchbench
