#include "counting/shards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "base/log.hpp"
#include "store/packing.hpp"

namespace matchbench {
namespace {

Hash tally_key(const Counting& counting, const Counted& counted, Shard shard) {
  const Tile shape = counting.tiling().shape();
  constexpr int layout = 2;  // Of what `packed` writes, and of the edges and windows that it is counted at.
  return Key()
      .add(layout)
      .add(counted.system->name)
      .add(shard.index)
      .add(shard.count)
      .add(shape.rows)
      .add(shape.columns)
      .hash();
}

std::string packed(Tally& tally) {
  Packer packer;
  for (const CohortTally& cohort : tally.cohorts) {
    const auto subsamples = cohort.kept ? cohort.kept->share() : std::vector<Subsample>();
    packer.value(cohort.failed).array(cohort.slots).value(subsamples.size());
    if (cohort.windowed) packer.array(cohort.windowed->pairs());
    for (const auto& subsample : subsamples) packer.value(subsample.floor).array(subsample.pairs);
  }
  if (tally.full) tally.full->pack(packer);
  for (const auto& search : tally.searches ? tally.searches->finish() : std::vector<Search>()) {
    packer.value(search.mate).value(search.non_mate).array(search.rivals).value(search.lost);
  }
  return packer.take();
}

void add_packed(std::string_view bytes, Tally& tally) {
  Unpacker packed(bytes);
  for (CohortTally& cohort : tally.cohorts) {
    cohort.failed += packed.value<std::uint64_t>();
    const auto slots = packed.array<std::uint64_t>();
    add_counts(cohort.slots, {slots.begin(), slots.end()});
    std::vector<Subsample> subsamples(packed.value<std::size_t>());
    if (cohort.windowed) cohort.windowed->add(packed.array<KeyedPair>());
    for (auto& subsample : subsamples) {
      subsample.floor = packed.value<ScoreKey>();
      std::ranges::copy(packed.array<KeyedPair>(), std::back_inserter(subsample.pairs));
    }
    if (!subsamples.empty()) cohort.kept->merge(subsamples);
  }
  if (tally.full) tally.full->merge(packed);
  std::vector<Search> searches;
  while (!packed.done()) {
    searches.push_back({packed.value<ScoreKey>(), packed.value<ScoreKey>(), packed.array<std::uint32_t>(),
                        packed.value<bool>()});
  }
  if (tally.searches) tally.searches->merge(searches);
}

}  // namespace

Shards::Shards(const std::string& cache, const std::string& experiment)
    : cache_(cache), experiment_(hash_bytes(experiment)) {}

bool Shards::attempted() const { return cache_.has("shards/attempted", experiment_); }

std::optional<std::uint32_t> Shards::count() const {
  if (shelf_.empty()) return std::nullopt;
  std::map<std::uint64_t, double> progress;
  for (const Hash mark : cache_.keys(shelf_ + "/done"))
    progress[mark.high] += 1 / static_cast<double>(mark.high);
  if (progress.empty()) return std::nullopt;
  return static_cast<std::uint32_t>(
      std::ranges::max_element(progress, {}, [](const auto& entry) { return entry.second; })->first);
}

void Shards::mark_done(Shard shard) const {
  cache_.put("shards/attempted", experiment_, "");
  cache_.put(shelf_ + "/done", {shard.index, shard.count}, "");
}

void Shards::store(const Counting& counting, std::span<Counted* const> systems, Shard shard) const {
  std::vector<Counted*> lacking;
  std::ranges::copy_if(systems, std::back_inserter(lacking), [&](const Counted* counted) {
    return !cache_.get(shelf_ + "/tallies", tally_key(counting, *counted, shard));
  });
  std::vector<Tally> tallies = counting.start(lacking);
  counting.sweep_shard(tallies, shard);
  for (std::size_t i = 0; i < tallies.size(); ++i)
    cache_.put(shelf_ + "/tallies", tally_key(counting, *lacking[i], shard), packed(tallies[i]));
}

void Shards::merge(const Counting& counting, std::span<Counted* const> systems, std::uint32_t count) const {
  std::vector<Tally> tallies = counting.start(systems);
  for (std::size_t i = 0; i < systems.size(); ++i) {
    for (Shard shard{0, count}; shard.index < count; ++shard.index) {
      if (const auto bytes = cache_.get(shelf_ + "/tallies", tally_key(counting, *systems[i], shard))) {
        add_packed(*bytes, tallies[i]);
        continue;
      }
      log(LogLevel::warning, fmt::format("shard {}/{} of `{}` is missing, so it is counted here", shard.index,
                                         count, systems[i]->system->name));
      counting.sweep_shard({&tallies[i], 1}, shard);
    }
  }
  counting.finish(systems, std::move(tallies));
}

}  // namespace matchbench
