#include "counting/sweep.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/context.hpp"
#include "base/progress.hpp"
#include "counting/group.hpp"
#include "counting/tallies/tile_counter.hpp"

namespace matchbench {
namespace {

/// Reads each source once a tile, however many fusions it feeds.
class TileReader {
 public:
  /// `screened` says whether the system will mostly be counted from its high scores alone.
  void add(const Tally& tally, bool screened) { note_inputs(*tally.system->source, !screened || tally.full); }

  /// Whether a fusion or a metric needs all of the system's exact scores anyway.
  bool reads_in_full(const Tally& tally) const {
    const auto found = shared_.find(tally.system->source.get());
    return tally.full || (found != shared_.end() && found->second.in_full);
  }

  /// Valid until the next call.
  Block read(const ScoreSource& source, const Tile& tile, std::uint64_t index) {
    const auto found = shared_.find(&source);
    Held& held = found != shared_.end() ? found->second : passing_;
    if (&held != &passing_ && held.index == index) return held.block;
    std::vector<Block> blocks;
    for (const ScoreSource* input : source.inputs()) blocks.push_back(read(*input, tile, index));
    held.block = source.combine(tile, blocks, held.scratch);
    held.index = index;
    return held.block;
  }

 private:
  struct Held {
    Scratch scratch;
    Block block;
    std::uint64_t index = ~std::uint64_t{0};
    bool in_full = false;
  };

  void note_inputs(const ScoreSource& source, bool in_full) {
    for (const ScoreSource* input : source.inputs()) {
      const auto [entry, added] = shared_.try_emplace(input);
      if (!added && (entry->second.in_full || !in_full)) continue;
      entry->second.in_full = in_full;
      note_inputs(*input, in_full);
    }
  }

  std::map<const ScoreSource*, Held> shared_;
  Held passing_;
};

/// One thread's share of a pass over systems that read some source in common.
class SetCounter {
 public:
  SetCounter(const Cohorts& cohorts, std::span<Tally> tallies, std::span<const std::size_t> set,
             CountingScratch& scratch) {
    counters_.reserve(set.size());
    for (const std::size_t system : set) {
      tallies_.push_back(&tallies[system]);
      reader_.add(tallies[system], counters_.emplace_back(cohorts, tallies[system], scratch).screens());
    }
  }

  void count(const Tile& tile, std::uint64_t index) {
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      const Tally& tally = *tallies_[i];
      if (!reader_.reads_in_full(tally) && counters_[i].screen(tile)) continue;
      const Block block = reader_.read(*tally.system->source, tile, index);
      counters_[i].count(tile, block);
      if (tally.full) tally.full->add(tile, block);
    }
  }

  void finish(std::mutex& merging) {
    for (auto& counter : counters_) counter.finish(merging);
  }

 private:
  std::vector<const Tally*> tallies_;
  TileReader reader_;
  std::vector<TileCounter> counters_;
};

}  // namespace

void sweep(const Cohorts& cohorts, const Tiling& tiling, std::span<Tally> tallies, unsigned threads,
           Shard shard) {
  if (tallies.empty() || tiling.size() == 0) return;
  std::vector<const System*> systems;
  std::ranges::transform(tallies, std::back_inserter(systems), &Tally::system);
  const auto sets = sharing_sets(systems);

  // Neighbouring tiles share pages and templates, so a thread takes several at a time.
  const std::uint64_t tiles = sets.size() * tiling.size();
  const std::uint64_t handful = std::clamp<std::uint64_t>(tiles / (std::uint64_t{threads} * 128), 1, 64);
  const std::uint64_t handfuls = (tiling.size() + handful - 1) / handful;
  std::atomic<std::uint64_t> next = 0;
  std::mutex merging;
  Progress progress("counting", tiles);
  tbb::parallel_for(0U, threads, [&](unsigned /*thread*/) {
    CountingScratch scratch;
    for (std::uint64_t job = next++; job < sets.size() * handfuls;) {
      const std::uint64_t set = job / handfuls;
      SetCounter counter(cohorts, tallies, sets[set], scratch);
      for (; job / handfuls == set; job = next++) {
        if (tbb::is_current_task_group_canceling()) return;
        const std::uint64_t first = job % handfuls * handful;
        const std::uint64_t end = std::min(first + handful, tiling.size());
        for (auto index = first; index < end; ++index) {
          const auto tile = tiling[index];
          if (tile && index % shard.count == shard.index) counter.count(*tile, index);
          throw_if_cancelled();
        }
        progress.advance(end - first);
      }
      counter.finish(merging);
    }
  });
}

}  // namespace matchbench
