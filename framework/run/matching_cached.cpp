// A matcher whose templates and scores go through the cache: its keys, and the order of its stages.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/text.hpp"
#include "run/matching_tiles.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

MatcherLimits limits_of(const MatcherSpec& spec) {
  const MatcherLimits usual;
  return {spec.start_seconds.value_or(usual.start_seconds),
          spec.extract_seconds.value_or(usual.extract_seconds),
          spec.compare_seconds.value_or(usual.compare_seconds), spec.memory.value_or(usual.memory)};
}

/// The plugin and its options by content, so that moving files keeps the cache.
Hash hash_configuration(const Setup& setup) {
  const PluginUse& use = setup.spec.use;
  Key key;
  key.add(hash_path(use.plugin.library)).add(use.plugin.name).add(setup.seed);
  for (const auto& option : use.plugin.options) {
    const auto found = use.options.find(option.name);
    if (found == use.options.end()) continue;
    key.add(option.name)
        .add(option.type == MB_OPTION_PATH ? hash_path(found->second) : hash_bytes(found->second));
  }
  return key.hash();
}

/// Zero if one of them is gone.
Hash hash_libraries(const std::vector<std::string>& paths) {
  std::vector<Hash> hashes;
  for (const auto& path : paths) {
    if (!std::filesystem::is_regular_file(path)) return {};
    hashes.push_back(hash_path(path));
  }
  std::ranges::sort(hashes);
  return hash_bytes(bytes_of(hashes));
}

/// Changes when a library appears where the loader may prefer it to the one that it took before.
Hash hash_library_names(const PluginUse& use) {
  const char* search_path = std::getenv("LD_LIBRARY_PATH");  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::string> folders = named_library_folders(use);
  folders.push_back(std::filesystem::path(use.plugin.library).parent_path());
  std::istringstream listed(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(listed, folder, ':');) folders.push_back(folder);
  Key key;
  for (const auto& folder : folders) {
    std::set<std::string> names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      if (entry.path().filename().string().find(".so") != std::string::npos) names.insert(entry.path());
    }
    for (const auto& name : names) key.add(name);
  }
  return key.hash();
}

/// What starting the matcher showed. It is cached too, so a run that is all cached starts no worker.
struct Identity {
  MatcherFacts facts;
  Hash configuration, libraries;
  Hash place;  ///< Adds the paths to `configuration`, as they decide which libraries are loaded.
  bool cached = false;

  Identity(const Setup& setup, const Cache& cache) : configuration(hash_configuration(setup)) {
    Key key;
    key.add(configuration).add(setup.spec.use.plugin.library).add(hash_library_names(setup.spec.use));
    for (const auto& [name, value] : setup.spec.use.options) key.add(value);
    place = key.hash();
    if (const auto entry = cache.get("matchers", place)) {
      Unpacker in(*entry);
      facts = {in.value<std::uint32_t>(), in.value<std::uint64_t>(), in.texts()};
      libraries = hash_libraries(facts.libraries);
      cached = libraries == in.value<Hash>() && libraries != Hash{};
    }
    if (cached) return;
    facts = try_matcher(setup.spec.use, setup.seed, limits_of(setup.spec));
    libraries = hash_libraries(facts.libraries);
  }

  void remember(const Cache& cache) {
    if (std::exchange(cached, true)) return;
    cache.put("matchers", place,
              Packer()
                  .value(facts.flags)
                  .value(facts.sample_count)
                  .texts(facts.libraries)
                  .value(libraries)
                  .bytes());
  }
};

/// Limits decide what fails, so they are part of the keys.
Shelves shelves_for(const Setup& setup, const Identity& identity) {
  const MatcherLimits limits = limits_of(setup.spec);
  const auto shelf = [&](std::string_view name, double seconds) {
    Key key;
    key.add(identity.configuration).add(identity.libraries);
    if (setup.spec.isolated) key.add(std::bit_cast<std::uint64_t>(seconds)).add(limits.memory);
    return fmt::format("{}/{}", name, key.hash().hex());
  };
  return {Cache(setup.machine.cache), shelf("templates", limits.extract_seconds),
          shelf("scores", limits.compare_seconds)};
}

Crew crew_for(const Setup& setup, std::uint32_t flags) {
  const MatcherLimits limits = limits_of(setup.spec);
  const bool alone = !setup.spec.isolated && (flags & MB_MATCHER_THREAD_SAFE) == 0;
  const auto hire = [setup, limits, shared = std::weak_ptr<const Instance>()]() mutable {
    if (setup.spec.isolated) {
      return std::make_unique<Caller>(worker_runner(setup.spec.use, setup.seed, limits),
                                      limits.compare_seconds);
    }
    auto instance = shared.lock();
    if (!instance) shared = instance = std::make_shared<const Instance>(setup.spec.use, setup.seed);
    return std::make_unique<Caller>(local_runner(instance), limits.compare_seconds);
  };
  return {alone ? 1 : setup.machine.threads, hire};
}

class CachedMatching : public Matching {
 public:
  explicit CachedMatching(const Setup& setup)
      : setup_(setup),
        identity_(setup, Cache(setup.machine.cache)),
        work_{setup.system,
              shelves_for(setup, identity_),
              TemplateTable(setup.samples, identity_.facts.flags),
              crew_for(setup, identity_.facts.flags),
              FaultBudget(setup.spec.failure_budget.value_or(0.1)),
              setup.machine.memory} {
    setup.check_samples(identity_.facts.flags, identity_.facts.sample_count);
  }

  std::string failure() const override { return failure_; }
  std::uint32_t flags() const override { return identity_.facts.flags & ~std::uint32_t{MB_MATCHER_CHEAP}; }

  std::shared_ptr<const ScoreSource> score(std::shared_ptr<const Pairs> pairs) override {
    std::shared_ptr<const ScoreSource> source;
    attempt(*pairs, [&] { source = stored_source(*pairs, fill_tiles(*pairs, {})); });
    return source;
  }

  void score_shard(const Pairs& pairs, Shard shard) override {
    attempt(pairs, [&] { fill_tiles(pairs, shard); });
  }

  void extract_shard(const Pairs& pairs, Shard shard) override {
    attempt(pairs, [&] { extract_templates(work_, work_.table.lacking(pairs), shard, true); });
  }

  std::string cached_work(const Pairs& pairs) const override {
    TemplateTable table(setup_.samples, flags());
    const auto slots = table.lacking(pairs);
    if (const std::size_t lacking = load_templates(work_, table, slots); lacking > 0) {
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

  void record(const std::vector<SampleCohort>& cohorts, Results& results) const override {
    // How far a matcher came before it gave up depends on timing, so none of that is a result.
    if (failure_.empty())
      record_matcher(work_.system, work_.table, work_.failed, compare_seconds_, cohorts, results);
  }

 private:
  std::string disk_needed(std::uint64_t bytes) const {
    return fmt::format("its scores need up to {} in the cache, which has {} free", in_mebibytes(bytes),
                       in_mebibytes(work_.shelves.cache.free_bytes()));
  }

  /// Once some scores are cached, only the templates can tell how many are not.
  void check_disk_early(const Pairs& pairs) const {
    if (work_.shelves.cache.keys(work_.shelves.scores + "/vetted").empty())
      work_.require_disk(tile_bytes(pairs));
  }

  template <class Stages>
  void attempt(const Pairs& pairs, const Stages& stages) {
    if (!failure_.empty()) return;
    check_disk_early(pairs);
    identity_.remember(work_.shelves.cache);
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
    work_.control.reset();
    work_.table.release();
    require_same_libraries();
  }

  /// After a rebuild during the run, later workers would have put another matcher's work under these keys.
  void require_same_libraries() const {
    if (hash_libraries(identity_.facts.libraries) == identity_.libraries) return;
    work_.shelves.cache.erase(work_.shelves.templates);
    work_.shelves.cache.erase(work_.shelves.scores);
    throw InputError(fmt::format("a library of `{}` changed during the run", work_.system), {},
                     "run it again");
  }

  std::vector<StoredTile> fill_tiles(const Pairs& pairs, Shard shard) {
    extract_templates(work_, work_.table.lacking(pairs), shard, false);
    Vetting vetting = vet_templates(work_, pairs);
    for (const auto& [slot, cause] : vetting.poisonous) work_.table.set_aside(slot, cause);
    work_.control = std::move(vetting.control);
    compare_seconds_ = std::move(vetting.compare_seconds);
    return score_tiles(work_, pairs, shard);
  }

  Setup setup_;
  Identity identity_;
  Work work_;
  std::set<std::uint32_t> rows_;
  std::vector<double> compare_seconds_;
  std::string failure_;
};

}  // namespace

std::unique_ptr<Matching> cached_matching(const Setup& setup) {
  return std::make_unique<CachedMatching>(setup);
}

}  // namespace matchbench::matching
