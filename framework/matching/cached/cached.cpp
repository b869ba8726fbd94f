// A matcher whose templates and scores go through the cache: the order of its stages.
#include <fmt/core.h>

#include "base/text.hpp"
#include "matching/cached/catalogue.hpp"
#include "matching/cached/identity.hpp"
#include "matching/cached/tiles.hpp"
#include "matching/direct_vectors.hpp"

namespace matchbench::matching {
namespace {

Crew crew_for(const Setup& setup, Identity& identity) {
  const bool alone = !setup.spec.isolated && (identity.facts.flags & MB_MATCHER_THREAD_SAFE) == 0;
  const auto hire = [setup, &identity, shared = std::weak_ptr<const Instance>()]() mutable {
    const MatcherLimits limits = limits_of(setup);
    std::unique_ptr<MatcherRunner> runner = std::move(identity.runner);
    if (!setup.spec.isolated) {
      auto instance = shared.lock();
      if (!instance) shared = instance = std::make_shared<const Instance>(setup.spec.use, setup.seed);
      runner = local_runner(instance);
    } else if (!runner) {
      runner = worker_runner(setup.spec.use, setup.seed, limits);
    }
    return std::make_unique<Caller>(std::move(runner), limits, identity.facts.batch);
  };
  return {alone ? 1 : setup.spec.workers.value_or(setup.machine.threads), hire};
}

class CachedMatching : public Matching {
 public:
  explicit CachedMatching(const Setup& setup)
      : setup_(setup),
        identity_(setup, Cache(setup.machine.cache)),
        shared_work_(new Work{setup.system, setup.origin, shelves_for(setup, identity_),
                              TemplateTable(setup.samples, identity_.facts.flags), crew_for(setup, identity_),
                              FaultBudget(setup.system, setup.spec.failure_budget.value_or(0.1)),
                              setup.machine.memory}) {
    setup.check_samples(identity_.facts.flags, identity_.facts.sample_count);
  }

  std::string failure() const override { return failure_; }
  std::uint32_t flags() const override { return identity_.facts.flags & ~std::uint32_t{MB_MATCHER_CHEAP}; }

  std::shared_ptr<const ScoreSource> score(std::shared_ptr<const Pairs> pairs) override {
    std::shared_ptr<const ScoreSource> source;
    attempt(*pairs, [&] {
      source = embeds() ? compare_embeddings(*pairs) : stored_source(*pairs, fill_tiles(*pairs, {}));
    });
    return source;
  }

  std::shared_ptr<const TemplateTable> embeddings() const override {
    return embeds() && failure_.empty() ? shared_table() : nullptr;
  }

  void score_shard(const Pairs& pairs, Shard shard) override {
    if (embeds()) return extract_shard(pairs, shard);
    attempt(pairs, [&] { fill_tiles(pairs, shard); });
  }

  void extract_shard(const Pairs& pairs, Shard shard) override {
    attempt(pairs, [&] { extract_templates(work_, work_.table.lacking(pairs), shard, true); });
  }

  std::string cached_work(const Pairs& pairs) const override {
    TemplateTable table(setup_.samples, flags());
    const auto slots = table.lacking(pairs);
    const std::size_t lacking = load_templates(work_, table, slots);
    if (embeds()) {
      return fmt::format("{} of {} templates are still to be extracted; scores are computed as needed",
                         with_commas(lacking), with_commas(slots.size()));
    }
    if (lacking > 0) {
      check_disk_early(pairs);
      return fmt::format("{} of {} templates are still to be extracted; {}", with_commas(lacking),
                         with_commas(slots.size()), disk_needed(tile_bytes(pairs)));
    }
    const Vetting vetting = cached_vetting(work_.shelves, table, pairs).value_or(Vetting{});
    for (const auto& [slot, cause] : vetting.poisonous) table.set_aside(slot, cause);
    const CachedShare share = cached_share(work_.shelves, table, pairs);
    work_.require_disk(share.bytes);
    return fmt::format("all templates and {} of {} comparisons are cached{}", with_commas(share.cached),
                       with_commas(share.pairs), share.bytes > 0 ? "; " + disk_needed(share.bytes) : "");
  }

  std::vector<TriedSamples> record(const Pairs& pairs, Results& results) const override {
    // How far a matcher came before it gave up depends on timing, so none of that is a result.
    if (!failure_.empty()) return {};
    return record_matcher(work_.system, work_.table, work_.failed, compare_seconds_, pairs, results);
  }

 private:
  /// Then only its templates are cached: their scores take less time to compute than to read.
  bool embeds() const { return !identity_.facts.measure.empty(); }

  std::string disk_needed(std::uint64_t bytes) const {
    return fmt::format("its scores need up to {} in the cache, which has {} free", in_mebibytes(bytes),
                       in_mebibytes(work_.shelves.cache.free_bytes()));
  }

  /// Once some scores are cached, only the templates can tell how many are not.
  void check_disk_early(const Pairs& pairs) const {
    if (!embeds() && work_.shelves.cache.keys(work_.shelves.scores + "/vetted").empty())
      work_.require_disk(tile_bytes(pairs));
  }

  template <class Stages>
  void attempt(const Pairs& pairs, const Stages& stages) {
    if (!failure_.empty()) return;
    check_disk_early(pairs);
    const Shelves& shelves = work_.shelves;
    cache_in_use_ = shelves.cache.use_shared();
    note_use(shelves.cache,
             {Key().add(identity_.configuration).add(identity_.files).hash(), identity_.place, setup_.system,
              setup_.spec.use.plugin.name, setup_.origin, shelves.templates, shelves.scores});
    identity_.remember(shelves.cache);
    if (setup_.machine.retry_faults) work_.shelves.forget_faults();
    for (const Slot slot : work_.table.lacking(pairs)) rows_.insert(slot.row);
    work_.budget.set_samples(rows_.size());
    try {
      stages();
    } catch (const MatcherFailure& failure) {
      failure_ = failure.what();
      // Their cause may well lie outside the samples, and pass.
      work_.shelves.forget_faults();
    }
    work_.crew.dismiss();
    identity_.runner.reset();
    work_.control.reset();
    if (!embeds()) work_.table.release();
  }

  std::shared_ptr<TemplateTable> shared_table() const { return {shared_work_, &work_.table}; }

  void extract_all(const std::vector<Slot>& slots, Shard shard) {
    extract_templates(work_, slots, shard, false);
    if (!slots.empty() && std::ranges::none_of(slots, [&](Slot slot) { return work_.table.at(slot).made(); }))
      throw MatcherFailure("made no template of any sample; the first: " + work_.table.at(slots[0]).cause);
  }

  std::shared_ptr<const ScoreSource> compare_embeddings(const Pairs& pairs) {
    const std::vector<Slot> slots = work_.table.lacking(pairs);
    extract_all(slots, {});
    const mb_matcher_traits traits{.flags = flags(), .measure = identity_.facts.measure.c_str()};
    return vector_source(nullptr, traits, shared_table(), slots, pairs);
  }

  std::vector<StoredTile> fill_tiles(const Pairs& pairs, Shard shard) {
    extract_all(work_.table.lacking(pairs), shard);
    Vetting vetting = vet_templates(work_, pairs);
    for (const auto& [slot, cause] : vetting.poisonous) work_.table.set_aside(slot, cause);
    work_.control = std::move(vetting.control);
    compare_seconds_ = std::move(vetting.compare_seconds);
    return score_tiles(work_, pairs, shard);
  }

  Setup setup_;
  Identity identity_;
  std::shared_ptr<Work> shared_work_;  ///< Scores of embeddings keep its table.
  Work& work_ = *shared_work_;
  std::set<std::uint32_t> rows_;
  std::vector<double> compare_seconds_;
  std::string failure_;
  std::unique_ptr<Descriptor> cache_in_use_;
};

}  // namespace

std::unique_ptr<Matching> cached_matching(const Setup& setup) {
  return std::make_unique<CachedMatching>(setup);
}

}  // namespace matchbench::matching
