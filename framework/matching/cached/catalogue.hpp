// What the cache holds and whose it is. Templates and scores are keyed by content alone, so runs note this
// beside them.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "store/cache.hpp"

namespace matchbench::matching {

/// One system of one experiment, as it last used the cache.
struct CacheUse {
  Hash matcher;  ///< Its code and options. All that one matcher has cached is listed and pruned together.
  Hash facts;    ///< The key of what starting it showed.
  std::string system, plugin;
  std::string origin;             ///< The sample table's path or the samples' pattern.
  std::string templates, scores;  ///< Its shelves.
};

void note_use(const Cache& cache, const CacheUse& use);
/// Those of templates and scores of which no use is noted, as release 0.1.0 left them.
std::set<std::string> unrecorded_shelves(const Cache& cache);

/// Which templates are whose, among the samples of one origin. It still tells after a volunteer's files and
/// rows have been deleted.
struct Owners {
  struct Item {
    Hash subject;  ///< Of the id.
    Hash key;
  };
  std::string shelf;  ///< The only one in which the keys mean this; empty if they are made from content.
  std::vector<Item> items;

  static Owners from(std::string_view bytes);
  std::string bytes() const;
};

std::string owners_shelf(const std::string& origin);

/// A part of the cache that can be deleted alone.
struct Holding {
  std::set<std::string> descriptions;
  std::set<std::filesystem::path> places;
  std::uint64_t bytes = 0;
  std::filesystem::file_time_type used = std::filesystem::file_time_type::min();
};

/// The most recently used first.
std::vector<Holding> list_holdings(const Cache& cache);

/// Deletes those that were last used before `time`, and returns them. Throws an InputError if a run is using
/// the cache.
std::vector<Holding> prune_holdings(const Cache& cache, std::filesystem::file_time_type time);

}  // namespace matchbench::matching
