#include "counting/sweep.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <atomic>
#include <map>
#include <mutex>

#include "base/context.hpp"
#include "base/progress.hpp"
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

void count_tile(const Tally& tally, const Tile& tile, std::uint64_t index, TileReader& reader,
                TileCounter& counter) {
  if (!reader.reads_in_full(tally) && counter.screen(tile)) return;
  const Block block = reader.read(*tally.system->source, tile, index);
  counter.count(tile, block);
  if (tally.full) tally.full->add(tile, block);
}

}  // namespace

void sweep(const Cohorts& cohorts, const Tiling& tiling, std::span<Tally> tallies, unsigned threads,
           Shard shard) {
  if (tallies.empty()) return;

  // Neighbouring tiles share pages and templates, so a thread takes several at a time.
  const std::uint64_t handful =
      std::clamp<std::uint64_t>(tiling.size() / (std::uint64_t{threads} * 128), 1, 64);
  std::atomic<std::uint64_t> next = 0;
  std::mutex finishing;
  Progress progress("counting", tiling.size());
  tbb::parallel_for(0U, threads, [&](unsigned /*thread*/) {
    CountingScratch scratch;
    TileReader reader;
    std::vector<TileCounter> counters;
    counters.reserve(tallies.size());
    for (Tally& tally : tallies) reader.add(tally, counters.emplace_back(cohorts, tally, scratch).screens());
    for (std::uint64_t first = 0; (first = next.fetch_add(handful)) < tiling.size();) {
      if (tbb::is_current_task_group_canceling()) return;
      for (auto index = first; index < std::min(first + handful, tiling.size()); ++index) {
        const auto tile = tiling[index];
        if (!tile || index % shard.count != shard.index) continue;
        for (std::size_t i = 0; i < tallies.size(); ++i)
          count_tile(tallies[i], *tile, index, reader, counters[i]);
        throw_if_cancelled();
      }
      progress.advance(std::min(handful, tiling.size() - first));
    }
    for (auto& counter : counters) counter.finish(finishing);
  });
}

}  // namespace matchbench
