#include "counting/tallies/rank_tally.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/buffer.hpp"
#include "matchbench/abi.h"
#include "stats/scan_kernels.hpp"

namespace matchbench {
namespace {

/// How many of the falling `mates` are above `key`.
std::size_t mates_above(std::span<const ScoreKey> mates, ScoreKey key) {
  return count_leading(mates.size(), [&](std::size_t mate) { return mates[mate] > key; });
}

/// Adds each of `keys` to `rivals[mates_above(mates, key)]`. Their searches go step by step together, as one
/// alone would wait for each of its loads.
void count_rivals(std::span<const ScoreKey> mates, std::span<const ScoreKey> keys,
                  std::span<std::uint32_t> rivals) {
  constexpr std::size_t together = 8;
  for (; keys.size() >= together; keys = keys.subspan(together)) {
    std::array<std::size_t, together> above{};
    for (std::size_t left = mates.size() + 1; left > 1; left -= left / 2) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < together; ++i)
        above[i] += (0 - static_cast<std::size_t>(mates[above[i] + left / 2 - 1] > keys[i])) & left / 2;
    }
    for (const std::size_t place : above) ++rivals[place];
  }
  for (const ScoreKey key : keys) ++rivals[mates_above(mates, key)];
}

}  // namespace

struct RankTally::RunScratch {
  Buffer<float> similarities = Buffer<float>(longest_run);
  Buffer<std::uint32_t> selection = Buffer<std::uint32_t>(longest_run + selection_slack);
  Buffer<ScoreKey> keys = Buffer<ScoreKey>(longest_run);
  std::vector<std::uint32_t> rivals;
};

RankTally::RankTally(const Roster& roster, double sign, std::span<const KeyedPair> mated)
    : roster_(&roster), sign_(sign), starts_(roster.pairs().probes->count + 1) {
  const Pairs& pairs = roster.pairs();
  const auto for_each_mate = [&](const auto& visit) {
    for (const auto& pair : mated) {
      visit(pairs.probe_of(pair.cell), pair.key);
      if (pairs.one_set) visit(pairs.reference_of(pair.cell), pair.key);
    }
  };
  for_each_mate([&](std::uint32_t probe, ScoreKey /*key*/) { ++starts_[probe + 1]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  mates_.resize(starts_.back());
  rivals_ = std::vector<std::atomic<std::uint32_t>>(mates_.size());
  auto next = starts_;
  for_each_mate([&](std::uint32_t probe, ScoreKey key) { mates_[next[probe]++] = key; });
}

template <class Score>
void RankTally::add_run(std::uint32_t probe, std::uint32_t first, std::span<const Score> scores,
                        RunScratch& scratch) {
  auto mates = mates_of(probe);
  mates = mates.first(mates_above(mates, failed_key));
  if (mates.empty()) return;
  ScoreRun run{.scores = scratch.similarities.data(),
               .count = scores.size(),
               .subjects = roster_->references.subjects.data() + first,
               .subject = roster_->probes.subjects[probe]};
  if constexpr (std::is_same_v<Score, float>) {
    if (sign_ > 0) run.scores = scores.data();
  }
  if (run.scores == scratch.similarities.data())
    convert_scores(scores.data(), scores.size(), sign_, scratch.similarities.data());
  const SubsampleFloors last_mate{.floors = {static_cast<float>(score_of(mates.back()))}};
  const std::size_t count = select_above_floors(run, last_mate, {}, scratch.selection.data());
  if (count == 0) return;
  ScoreKey* end = scratch.keys.data();
  for (const auto at : std::span(scratch.selection).first(count)) {
    const std::uint32_t other = first + at;
    const bool swapped = roster_->pairs().one_set && other < probe;
    *end = key_of(sign_ * scores[at]);
    end += roster_->status(swapped ? Cell{other, probe} : Cell{probe, other}).role == evaluated ? 1 : 0;
  }
  scratch.rivals.assign(mates.size() + 1, 0);
  count_rivals(mates, {scratch.keys.data(), end}, scratch.rivals);
  for (std::size_t mate = 0; mate < mates.size(); ++mate) {
    if (scratch.rivals[mate] > 0)
      rivals_[starts_[probe] + mate].fetch_add(scratch.rivals[mate], std::memory_order_relaxed);
  }
}

template <class Score>
void RankTally::add_grid(const Tile& tile, const Score* scores, std::size_t stride) {
  const bool triangle = roster_->pairs().one_set;
  RunScratch scratch;
  const auto add_runs = [&](std::uint32_t probe, std::uint32_t first, std::span<const Score> all) {
    for (std::size_t at = 0; at < all.size(); at += longest_run)
      add_run(probe, first + at, all.subspan(at, std::min(longest_run, all.size() - at)), scratch);
  };
  for (std::uint32_t i = 0; i < tile.rows; ++i) {
    const std::uint32_t row = tile.row + i;
    const std::uint32_t skipped = triangle ? std::max(tile.column, row + 1) - tile.column : 0;
    if (skipped < tile.columns)
      add_runs(row, tile.column + skipped, {scores + i * stride + skipped, tile.columns - skipped});
  }
  // In one set, each sample is a probe too where it stands as the reference.
  std::vector<Score> gathered;
  for (std::uint32_t j = 0; triangle && j < tile.columns; ++j) {
    const std::uint32_t column = tile.column + j;
    gathered.resize(column > tile.row ? std::min(tile.rows, column - tile.row) : 0);
    for (std::size_t i = 0; i < gathered.size(); ++i) gathered[i] = scores[i * stride + j];
    add_runs(column, tile.row, gathered);
  }
}

void RankTally::add_list(const Tile& tile, const Block& block) {
  const Pairs& pairs = roster_->pairs();
  for (std::uint32_t j = 0; j < tile.columns; ++j) {
    const std::uint32_t entry = tile.column + j;
    if (const auto status = roster_->status(entry); status.mated || status.role != evaluated) continue;
    const auto meet = [&](std::uint32_t probe) {
      const auto mate = starts_[probe] + mates_above(mates_of(probe), key_of(sign_ * block.at(0, j)));
      if (mate < starts_[probe + 1]) rivals_[mate].fetch_add(1, std::memory_order_relaxed);
    };
    meet(pairs.probe[entry]);
    if (pairs.one_set) meet(pairs.reference[entry]);
  }
}

void RankTally::add(const Tile& tile, const Block& block) {
  if (roster_->pairs().listed) {
    add_list(tile, block);
  } else if (block.wide != nullptr) {
    add_grid(tile, block.wide, block.stride);
  } else {
    add_grid(tile, block.narrow, block.stride);
  }
}

void RankTally::pack(Packer& packer) const {
  packer.array(std::vector<std::uint32_t>(rivals_.begin(), rivals_.end()));
}

void RankTally::merge(Unpacker& packed) {
  const auto others = packed.array<std::uint32_t>();
  for (std::size_t mate = 0; mate < others.size(); ++mate) rivals_.at(mate) += others[mate];
}

std::vector<std::uint32_t> RankTally::ranks() const {
  std::vector<std::uint32_t> ranks(mates_.size());
  for (std::size_t probe = 0; probe + 1 < starts_.size(); ++probe) {
    std::uint32_t rank = 0;
    for (auto mate = starts_[probe]; mate < starts_[probe + 1]; ++mate) {
      rank += rivals_[mate] + 1;
      ranks[mate] = mates_[mate] == failed_key ? MB_RANK_MISSED : rank;
    }
  }
  return ranks;
}

}  // namespace matchbench
