#include "matching/cached/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

std::map<Hash, CacheUse> read_uses(const Cache& cache) {
  std::map<Hash, CacheUse> uses;
  for (const Hash key : cache.keys("uses")) {
    const auto entry = cache.get("uses", key);
    if (!entry) continue;
    Unpacker in(*entry);
    const auto text = [&] { return std::string(in.text()); };
    uses[key] = {in.value<Hash>(), in.value<Hash>(), text(), text(), text(), text(), text()};
  }
  return uses;
}

void measure(const std::filesystem::directory_entry& place, Holding& holding) {
  std::error_code gone;  // A run may be at work.
  if (place.is_regular_file(gone)) {
    const auto size = place.file_size(gone);
    holding.bytes += gone ? 0 : size;
    holding.used = std::max(holding.used, place.last_write_time(gone));
  } else if (!place.is_symlink(gone)) {
    for (const auto& entry : std::filesystem::directory_iterator(place, gone)) measure(entry, holding);
  }
}

std::vector<Holding> holdings_of_matchers(const Cache& cache) {
  std::map<Hash, Holding> by_matcher;
  for (const auto& [key, use] : read_uses(cache)) {
    Holding& holding = by_matcher[use.matcher];
    holding.descriptions.insert(fmt::format("templates and scores of `{}` (matcher {}) on {}", use.system,
                                            use.plugin,
                                            use.origin.empty() ? "simulated samples" : use.origin));
    holding.places.insert({cache.shelf_path(use.templates), cache.shelf_path(use.scores),
                           cache.entry_path("matchers", use.facts), cache.entry_path("uses", key)});
  }
  std::vector<Holding> holdings{{{"templates and scores whose experiment is not recorded"}}};
  for (const auto& shelf : unrecorded_shelves(cache)) holdings[0].places.insert(cache.shelf_path(shelf));
  for (auto& [matcher, holding] : by_matcher) holdings.push_back(std::move(holding));
  return holdings;
}

}  // namespace

void note_use(const Cache& cache, const CacheUse& use) {
  Packer entry;
  entry.value(use.matcher).value(use.facts);
  for (const auto* text : {&use.system, &use.plugin, &use.origin, &use.templates, &use.scores})
    entry.text(*text);
  cache.keep("uses", entry.bytes());
}

std::set<std::string> unrecorded_shelves(const Cache& cache) {
  std::set<std::string> shelves;
  for (const char* kind : {"templates", "scores"}) {
    for (const auto& shelf : cache.shelves_in(kind)) shelves.insert(shelf);
  }
  for (const auto& [key, use] : read_uses(cache)) {
    shelves.erase(use.templates);
    shelves.erase(use.scores);
  }
  return shelves;
}

Owners Owners::from(std::string_view bytes) {
  Unpacker in(bytes);
  return {std::string(in.text()), in.array<Item>()};
}

std::string Owners::bytes() const { return Packer().text(shelf).array(items).take(); }

std::string owners_shelf(const std::string& origin) { return "owners/" + hash_bytes(origin).hex(); }

std::vector<Holding> list_holdings(const Cache& cache) {
  std::vector<Holding> holdings = holdings_of_matchers(cache);
  for (const auto& shelf : cache.shelves_in("shards")) {
    if (shelf != "shards/attempted")
      holdings.push_back({{"the counts of a run's shards"}, {cache.shelf_path(shelf)}});
  }
  std::error_code absent;
  for (const auto& job : std::filesystem::directory_iterator(cache.jobs_folder(), absent)) {
    if (exists(job.path() / "merge.sh", absent) && exists(job.path() / "score.sh", absent))
      holdings.push_back({{"the scripts and logs of submission " + job.path().filename().string()}, {job}});
  }
  for (Holding& holding : holdings) {
    for (const auto& place : holding.places) measure({place, absent}, holding);
  }
  std::erase_if(holdings, [](const Holding& holding) { return holding.places.empty(); });
  std::ranges::sort(holdings, std::greater{}, &Holding::used);
  return holdings;
}

std::vector<Holding> prune_holdings(const Cache& cache, std::filesystem::file_time_type time) {
  const auto sole_use = cache.use_alone();
  std::vector<Holding> old = list_holdings(cache);
  std::erase_if(old, [&](const Holding& holding) { return holding.used >= time; });
  for (const Holding& holding : old) {
    for (const auto& place : holding.places) remove_all(place);
  }
  std::set<std::string> needed;
  for (const auto& [key, use] : read_uses(cache)) needed.insert(owners_shelf(use.origin));
  for (const auto& shelf : cache.shelves_in("owners")) {
    if (!needed.contains(shelf)) cache.erase(shelf);
  }
  return old;
}

}  // namespace matchbench::matching
