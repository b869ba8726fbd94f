// Templates through the cache. They are kept in packs, each beside an index of its keys, so that there are
// few files and a run reads only the packs that it needs.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <system_error>

#include "base/progress.hpp"
#include "run/matching_work.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

Hash sample_key(const SampleView& view, std::uint32_t role) {
  return Key().add(view.content).add(view.index).add(role).hash();
}

/// The templates still wanted, by key. Samples with the same content share one.
class WantedTemplates {
 public:
  WantedTemplates(const Shelves& shelves, TemplateTable& table, const std::vector<Slot>& slots)
      : shelves_(shelves), table_(table) {
    std::vector<Hash> keys(slots.size());
    tbb::parallel_for(std::size_t{0}, slots.size(), [&](std::size_t i) {
      try {
        keys[i] = sample_key(table.view(slots[i].row), slots[i].role);
      } catch (const std::system_error& error) {
        table.store(slots[i], Outcome::refused, error.what(), undefined);
      }
    });
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (!table.at(slots[i]).tried) slots_[keys[i]].push_back(slots[i]);
    }
  }

  /// Reads the packs that have appeared since the last time, and returns how many templates they gave.
  std::size_t load_new_packs() {
    std::size_t loaded = 0;
    for (const Hash pack : shelves_.cache.keys(shelves_.templates + "/index")) {
      if (!seen_.insert(pack).second) continue;
      const auto index = shelves_.cache.get(shelves_.templates + "/index", pack);
      if (!index) continue;
      if (std::ranges::any_of(Unpacker(*index).array<Hash>(), [&](Hash key) { return wants(key); })) {
        loaded += load(shelves_.cache.get(shelves_.templates + "/packs", pack).value_or(""));
      }
    }
    return loaded;
  }

  /// One of `share.count` parts, in the table's order. A key's part does not depend on what is cached.
  std::vector<Hash> keys(Shard share = {}) const {
    std::vector<Hash> found;
    for (const auto& [key, slots] : slots_) {
      if (key.low % share.count == share.index && wants(key)) found.push_back(key);
    }
    std::ranges::sort(found, {}, [&](Hash key) { return slot(key); });
    return found;
  }

  Slot slot(Hash key) const { return slots_.at(key).front(); }
  const std::vector<Slot>& slots(Hash key) const { return slots_.at(key); }

  void fill(Hash key, Outcome outcome, std::string_view content, double seconds) {
    table_.store(slot(key), outcome, content, seconds);
    for (const Slot twin : std::span(slots(key)).subspan(1)) table_.at(twin) = table_.at(slot(key));
  }

 private:
  bool wants(Hash key) const { return slots_.contains(key) && !table_.at(slot(key)).tried; }

  std::size_t load(const std::string& pack) {
    std::size_t loaded = 0;
    for (Unpacker in(pack); !in.done();) {
      const auto key = in.value<Hash>();
      const auto outcome = in.value<Outcome>();
      const auto seconds = in.value<double>();
      const auto content = in.text();
      if (!wants(key)) continue;
      fill(key, outcome, content, seconds);
      ++loaded;
    }
    return loaded;
  }

  const Shelves& shelves_;
  TemplateTable& table_;
  std::map<Hash, std::vector<Slot>> slots_;
  std::set<Hash> seen_;
};

class PackWriter {
 public:
  PackWriter(const Shelves& shelves, bool faulty) : shelves_(shelves), faulty_(faulty) {}

  void add(Hash key, const Reply& reply) {
    const std::scoped_lock lock(mutex_);
    keys_.push_back(key);
    pack_.value(key).value(reply.outcome).value(reply.seconds).text(reply.content);
  }

  /// The interval grows, so a kill loses a second or a fiftieth of the work, and packs stay few.
  void flush_if_due() {
    constexpr std::size_t largest = std::size_t{16} << 20U;
    const std::scoped_lock lock(mutex_);
    const double now = watch_.seconds();
    if (now - flushed_at_ < std::max(1.0, now / 50) && pack_.bytes().size() < largest) return;
    flushed_at_ = now;
    flush();
  }

  void flush() {
    if (keys_.empty()) return;
    const std::string index = Packer().array(std::exchange(keys_, {})).take();
    const std::string pack = pack_.take();
    const Hash name = hash_bytes(pack);
    shelves_.put(shelves_.templates + "/packs", name, pack, faulty_);
    shelves_.cache.put(shelves_.templates + "/index", name, index);
  }

 private:
  const Shelves& shelves_;
  bool faulty_;
  std::vector<Hash> keys_;
  Packer pack_;
  Stopwatch watch_;
  double flushed_at_ = 0;
  std::mutex mutex_;
};

void charge_faults(Work& work, const std::vector<Slot>& slots) {
  for (const Slot slot : slots) {
    const Template& made = work.table.at(slot);
    if (made.outcome == Outcome::fault) work.budget.charge({slot.row, slot.row}, made.cause);
  }
}

/// Faults are cached last, so that stopping a run in which everything fails leaves none behind.
void extract_part(Work& work, WantedTemplates& wanted, const std::vector<Hash>& keys, Progress& progress) {
  PackWriter settled(work.shelves, false);
  PackWriter faults(work.shelves, true);
  try {
    work.crew.for_each(keys.size(), [&](Caller& caller, std::size_t i) {
      const Slot slot = wanted.slot(keys[i]);
      const SampleView view = work.table.view(slot.row);
      if (sample_key(view, slot.role) != keys[i]) {
        throw InputError("this sample's file changed during the run", {work.table.samples().paths[slot.row]});
      }
      const Reply reply = caller.extract(view.content, view.index, slot.role);
      wanted.fill(keys[i], reply.outcome, reply.content, reply.seconds);
      (reply.outcome == Outcome::fault ? faults : settled).add(keys[i], reply);
      charge_faults(work, wanted.slots(keys[i]));
      settled.flush_if_due();
      progress.advance();
    });
  } catch (const MatcherFailure&) {
    settled.flush();
    throw;
  }
  settled.flush();
  faults.flush();
}

}  // namespace

std::size_t load_templates(const Shelves& shelves, TemplateTable& table, const std::vector<Slot>& slots) {
  WantedTemplates wanted(shelves, table, slots);
  wanted.load_new_packs();
  return wanted.keys().size();
}

void extract_templates(Work& work, const std::vector<Slot>& slots, Shard shard, bool only_own_share) {
  WantedTemplates wanted(work.shelves, work.table, slots);
  wanted.load_new_packs();
  charge_faults(work, slots);
  Progress progress(work.system + ": templates", wanted.keys(only_own_share ? shard : Shard{}).size());
  // Its own part first, then those that no other shard is at, and last those that one was at.
  for (const bool wait : {false, true}) {
    for (std::uint32_t step = 0; step < (only_own_share ? 1 : shard.count); ++step) {
      const Shard part{(shard.index + step) % shard.count, shard.count};
      if (wanted.keys(part).empty()) continue;
      const auto claim =
          work.shelves.cache.claim(work.shelves.templates + "/claims", {part.index, part.count}, wait);
      if (!claim) continue;
      progress.skip(wanted.load_new_packs());
      extract_part(work, wanted, wanted.keys(part), progress);
    }
  }
  charge_faults(work, slots);
}

}  // namespace matchbench::matching
