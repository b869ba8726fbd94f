#include "run/shards.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "base/log.hpp"

namespace matchbench {
namespace {

/// Plain values and vectors of them, in this machine's layout. The cache's checksum vouches for them.
class TallyWriter {
 public:
  template <class Value>
  void value(const Value& item) {
    bytes.append(bytes_of(std::span(&item, 1)));
  }
  template <class Vector>
  void vector(const Vector& items) {
    value(items.size());
    bytes.append(bytes_of(items));
  }
  std::string bytes;
};

class TallyReader {
 public:
  explicit TallyReader(std::string_view bytes) : rest_(bytes) {}

  template <class Value>
  void value(Value& item) {
    take(&item, sizeof item);
  }
  template <class Vector>
  void vector(Vector& items) {
    std::size_t size = 0;
    value(size);
    items.resize(size);
    if (size > 0) take(items.data(), size * sizeof items[0]);
  }

 private:
  void take(void* place, std::size_t size) {
    if (size > rest_.size()) throw std::runtime_error("a shard's tally in the cache is cut short");
    std::memcpy(place, rest_.data(), size);
    rest_.remove_prefix(size);
  }
  std::string_view rest_;
};

/// A finished tally of one shard.
struct ShardTally {
  std::vector<std::vector<Band>> bands;
  std::vector<SlotCounts> slots;
  std::vector<std::uint64_t> failed;
  std::vector<Search> searches;

  template <class Archive>
  void transfer(Archive& archive) {
    const auto each = [&](auto& items, const auto& visit) {
      std::size_t size = items.size();
      archive.value(size);
      items.resize(size);
      std::ranges::for_each(items, visit);
    };
    each(bands, [&](auto& cohort) {
      each(cohort, [&](Band& band) {
        archive.value(band.floor);
        archive.vector(band.pairs);
      });
    });
    each(slots, [&](SlotCounts& counts) { archive.vector(counts.slots); });
    archive.vector(failed);
    each(searches, [&](Search& search) {
      archive.value(search.mate);
      archive.value(search.non_mate);
      archive.value(search.lost);
      archive.vector(search.rivals);
    });
  }
};

std::string packed(Tally& tally) {
  ShardTally finished{.slots = std::move(tally.slots), .failed = std::move(tally.failed)};
  for (const auto& kept : tally.kept) finished.bands.push_back(kept ? kept->finish() : std::vector<Band>());
  if (tally.searches) finished.searches = tally.searches->finish();
  TallyWriter writer;
  finished.transfer(writer);
  return std::move(writer.bytes);
}

void add_packed(std::string_view bytes, Tally& tally) {
  ShardTally shard;
  TallyReader reader(bytes);
  shard.transfer(reader);
  for (std::size_t cohort = 0; cohort < tally.kept.size(); ++cohort) {
    if (tally.kept[cohort]) tally.kept[cohort]->merge(shard.bands.at(cohort));
    tally.slots[cohort].merge(shard.slots.at(cohort));
    tally.failed[cohort] += shard.failed.at(cohort);
  }
  if (tally.searches) tally.searches->merge(shard.searches);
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

Hash Shards::key(const Counting& counting, const Counted& counted, Shard shard) const {
  const Tile shape = counting.tiling().shape();
  return Key()
      .add(counted.system->name)
      .add(shard.index)
      .add(shard.count)
      .add(shape.rows)
      .add(shape.columns)
      .hash();
}

void Shards::store(const Counting& counting, std::span<Counted* const> systems, Shard shard) const {
  std::vector<Tally> tallies;
  std::vector<Hash> keys;
  for (const Counted* counted : systems) {
    if (cache_.get(shelf_ + "/tallies", key(counting, *counted, shard))) continue;
    keys.push_back(key(counting, *counted, shard));
    tallies.push_back(counting.start(*counted));
  }
  counting.sweep_shard(tallies, shard);
  for (std::size_t i = 0; i < tallies.size(); ++i)
    cache_.put(shelf_ + "/tallies", keys[i], packed(tallies[i]));
}

void Shards::merge(const Counting& counting, std::span<Counted* const> systems, std::uint32_t count) const {
  for (Counted* counted : systems) {
    Tally tally = counting.start(*counted);
    for (Shard shard{0, count}; shard.index < count; ++shard.index) {
      if (const auto bytes = cache_.get(shelf_ + "/tallies", key(counting, *counted, shard))) {
        add_packed(*bytes, tally);
        continue;
      }
      log(LogLevel::warning, fmt::format("shard {}/{} of `{}` is missing, so it is counted here", shard.index,
                                         count, counted->system->name));
      counting.sweep_shard({&tally, 1}, shard);
    }
    counting.finish(*counted, tally);
  }
}

}  // namespace matchbench
