// Templates through the cache. They are kept in packs, each beside an index of its keys, so that there are
// few files and a run reads only the packs that it needs.
#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <system_error>
#include <utility>

#include "base/progress.hpp"
#include "matching/cached/catalogue.hpp"
#include "matching/cached/work.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// The templates still wanted, by key. Samples with the same content share one.
class WantedTemplates {
 public:
  WantedTemplates(const Work& work, TemplateTable& table, const std::vector<Slot>& slots)
      : work_(work), shelves_(work.shelves), table_(table) {
    std::vector<Hash> keys(slots.size());
    tbb::parallel_for(std::size_t{0}, slots.size(), [&](std::size_t i) {
      try {
        keys[i] = sample_key(table.view(slots[i].row), slots[i].role);
      } catch (const std::system_error& error) {
        table.store(slots[i], Outcome::refused, error.what(), undefined);
      }
    });
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (table.at(slots[i]).tried) continue;
      std::vector<Slot>& twins = slots_[keys[i]];
      if (twins.empty()) firsts_.emplace_back(keys[i], slots[i]);
      twins.push_back(slots[i]);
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
    for (const auto& [key, first] : firsts_) {
      if (key.low % share.count == share.index && !table_.at(first).tried) found.push_back(key);
    }
    return found;
  }

  Slot slot(Hash key) const { return slots_.at(key).front(); }
  const std::vector<Slot>& slots(Hash key) const { return slots_.at(key); }

  void fill(Hash key, Outcome outcome, std::string_view content, double seconds) {
    if (outcome == Outcome::done) check_memory(content.size());
    table_.store(slot(key), outcome, content, seconds);
    if (Template& kept = table_.at(slot(key)); kept.made()) kept.hash = template_hash(kept.hash, key);
    for (const Slot twin : std::span(slots(key)).subspan(1)) table_.at(twin) = table_.at(slot(key));
  }

  void note_owners() const {
    const Labels& subjects = table_.samples().subjects;
    if (subjects.empty()) return;
    Owners owners{table_.by_index() ? shelves_.templates : ""};
    for (const auto& [key, slots] : slots_) {
      for (const Slot slot : slots) owners.items.push_back({hash_bytes(subjects[slot.row]), key});
    }
    shelves_.cache.keep(owners_shelf(work_.origin), owners.bytes());
  }

  /// The key of the template that was made most quickly, if any was made.
  std::optional<Hash> quickest() const {
    std::optional<Hash> best;
    for (const auto& [key, slots] : slots_) {
      const Template& found = table_.at(slots.front());
      if (found.made() && (!best || found.seconds < table_.at(slot(*best)).seconds)) best = key;
    }
    return best;
  }

 private:
  /// The first templates show what all will take, so that a budget is refused before hours of extraction.
  void check_memory(std::size_t size) {
    constexpr std::uint64_t telling = 16;
    const std::uint64_t count = ++held_count_;
    const std::uint64_t bytes = held_bytes_ += AlignedStore::padded(size);
    const std::uint64_t expected = bytes / count * std::max<std::uint64_t>(slots_.size(), count);
    if ((count < telling ? bytes : expected) <= work_.memory) return;
    throw InputError(fmt::format("the templates of `{}` need about {} of memory, and the budget is {}",
                                 work_.system, in_mebibytes(expected), in_mebibytes(work_.memory)),
                     {}, "pass a larger `--memory`");
  }

  bool wants(Hash key) const { return slots_.contains(key) && !table_.at(slot(key)).tried; }

  std::size_t load(const std::string& pack) {
    std::size_t loaded = 0;
    for (const PackItem& item : items_of(pack)) {
      if (!wants(item.key)) continue;
      fill(item.key, item.outcome, item.content, item.seconds);
      ++loaded;
    }
    return loaded;
  }

  const Work& work_;
  const Shelves& shelves_;
  TemplateTable& table_;
  std::map<Hash, std::vector<Slot>> slots_;
  std::vector<std::pair<Hash, Slot>> firsts_;  ///< Each key with its first slot, in the table's order.
  std::set<Hash> seen_;
  std::atomic<std::uint64_t> held_count_ = 0, held_bytes_ = 0;
};

class PackWriter {
 public:
  explicit PackWriter(const Shelves& shelves) : shelves_(shelves) {}

  void add(Hash key, const Reply& reply) {
    const std::scoped_lock lock(mutex_);
    pack_ += packed({key, reply.outcome, reply.seconds, reply.content});
  }

  /// The interval grows, so a kill loses a second or a fiftieth of the work, and packs stay few.
  void flush_if_due() {
    constexpr std::size_t largest = std::size_t{16} << 20U;
    const std::scoped_lock lock(mutex_);
    const double now = watch_.seconds();
    if (now - flushed_at_ < std::max(1.0, now / 50) && pack_.size() < largest) return;
    flushed_at_ = now;
    flush();
  }

  void flush() { shelves_.put_pack(items_of(std::exchange(pack_, {}))); }

 private:
  const Shelves& shelves_;
  std::string pack_;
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

SampleView checked_view(const Work& work, Slot slot, Hash key) {
  SampleView view = work.table.view(slot.row);
  if (sample_key(view, slot.role) != key) {
    throw InputError("this sample's file changed during the run", {work.table.samples().paths[slot.row]});
  }
  return view;
}

/// A sample that has faulted before comes alone, and is tried only once more.
std::vector<Reply> extract_batch(const Work& work, const WantedTemplates& wanted, Caller& caller,
                                 std::span<const Hash> keys) {
  std::deque<SampleView> views;
  std::vector<SampleCall> samples;
  for (const Hash key : keys) {
    const SampleView& view = views.emplace_back(checked_view(work, wanted.slot(key), key));
    samples.push_back({view.content, view.index, wanted.slot(key).role});
  }
  if (work.table.at(wanted.slot(keys[0])).outcome == Outcome::fault)
    return {caller.extract(samples[0], false)};
  return caller.extract_many(samples);
}

/// Failures are tried again at the end, and only then cached. So an outage leaves none behind.
void extract_part(Work& work, WantedTemplates& wanted, std::vector<Hash> keys, Progress& progress) {
  PackWriter settled(work.shelves);
  PackWriter faults(work.shelves);
  const auto note = [&](Hash key, const Reply& reply, bool again) {
    wanted.fill(key, reply.outcome, reply.content, reply.seconds);
    if (again || reply.outcome == Outcome::done)
      (reply.outcome == Outcome::fault ? faults : settled).add(key, reply);
    charge_faults(work, wanted.slots(key));
    if (!again) progress.advance();
  };
  const auto extract_keys = [&](bool again) {
    std::atomic<std::size_t> next = 0;
    work.crew.for_each(keys.size(), [&](Caller& caller, std::size_t /*turn*/) {
      const std::size_t size = again ? 1 : caller.batch_size();
      const std::size_t first = next.fetch_add(size);
      if (first >= keys.size()) return;
      const auto batch = std::span(keys).subspan(first, std::min(size, keys.size() - first));
      const std::vector<Reply> replies = extract_batch(work, wanted, caller, batch);
      for (std::size_t i = 0; i < batch.size(); ++i) note(batch[i], replies[i], again);
      settled.flush_if_due();
    });
  };
  try {
    extract_keys(false);
    std::erase_if(keys, [&](Hash key) { return work.table.at(wanted.slot(key)).made(); });
    if (const auto control = keys.empty() ? std::nullopt : wanted.quickest()) {
      work.crew.for_each(1, [&](Caller& caller, std::size_t) {
        await_working([&] { return extract_batch(work, wanted, caller, {&*control, 1})[0]; });
      });
      for (const Hash key : keys) {
        for (const Slot slot : wanted.slots(key)) work.budget.pardon({slot.row, slot.row});
      }
      extract_keys(true);
    }
  } catch (const MatcherFailure&) {
    settled.flush();
    throw;
  }
  settled.flush();
  faults.flush();
}

}  // namespace

std::size_t load_templates(const Work& work, TemplateTable& table, const std::vector<Slot>& slots) {
  WantedTemplates wanted(work, table, slots);
  wanted.load_new_packs();
  return wanted.keys().size();
}

void extract_templates(Work& work, const std::vector<Slot>& slots, Shard shard, bool only_own_share) {
  WantedTemplates wanted(work, work.table, slots);
  wanted.note_owners();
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
