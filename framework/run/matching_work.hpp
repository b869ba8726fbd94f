// The stages of a matcher whose scores are cached, and what they share.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "host/caller.hpp"
#include "run/matching_kinds.hpp"
#include "store/cache.hpp"

namespace matchbench::matching {

/// One caller for each thread. They are made when first needed and kept until dismissed.
class Crew {
 public:
  Crew(unsigned size, std::function<std::unique_ptr<Caller>()> hire);

  /// Runs `task` for each number below `count`, and stops at the first exception.
  void for_each(std::size_t count, const std::function<void(Caller&, std::size_t)>& task);
  void dismiss();

 private:
  std::function<std::unique_ptr<Caller>()> hire_;
  std::vector<std::unique_ptr<Caller>> callers_;
};

/// Counts the samples and pairs lost to faults, and throws a MatcherFailure past the allowed number.
class FaultBudget {
 public:
  explicit FaultBudget(double share) : share_(share) {}

  void set_samples(std::size_t count) { samples_ = count; }
  std::size_t allowed() const;
  /// `rows` are a pair's two samples, or one sample twice.
  void charge(Cell rows, const std::string& cause);
  [[noreturn]] void give_up(const std::string& cause) const;

 private:
  double share_;
  std::size_t samples_ = 0;
  std::set<Cell> lost_;
  std::mutex mutex_;
};

/// Where one matcher's entries are. The keys cover its code, its options, their files and its limits.
struct Shelves {
  Cache cache;
  std::string templates, scores;  ///< Prefixes of shelves.

  /// An entry that records a fault is marked, so that `forget_faults` finds it.
  void put(const std::string& shelf, Hash key, std::string_view content, bool faulty) const;
  /// For a matcher that gave up: the cause of its faults may well lie outside the samples, and pass.
  void forget_faults() const;
};

struct Work {
  std::string system;
  Shelves shelves;
  TemplateTable table;
  Crew crew;
  FaultBudget budget;
  FailedPairs failed;
};

/// Fills the slots that the cache has templates for, and returns how many distinct ones it lacks.
std::size_t load_templates(const Shelves& shelves, TemplateTable& table, const std::vector<Slot>& slots);
/// Fills all of the slots, sharing the extraction with any other shards; or only this shard's share.
void extract_templates(Work& work, const std::vector<Slot>& slots, Shard shard, bool only_own_share);

struct Vetting {
  std::vector<double> compare_seconds;
  std::vector<std::pair<Slot, std::string>> poisonous;  ///< With the cause.
};

/// Times some single comparisons, and finds the templates on which comparisons always fault.
Vetting vet_templates(Work& work, const Pairs& pairs);
std::optional<Vetting> cached_vetting(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs);

/// The cached squares of a grid, or runs of a list. Their size depends on the number of pairs alone.
class Tiling {
 public:
  explicit Tiling(const Pairs& pairs);

  std::uint32_t side() const { return side_; }
  std::size_t count() const { return down_ * across_; }
  std::size_t index_of(Cell cell) const { return cell.row / side_ * across_ + cell.column / side_; }
  Tile tile(std::size_t index) const;

 private:
  std::uint32_t rows_, columns_, side_;
  std::size_t down_, across_;
};

/// A tile's file, which starts with `digest` and then holds its scores as a packed array.
struct StoredTile {
  std::string path;  ///< Empty if it holds no pair of usable templates.
  Hash digest;
};

/// Scores the shard's tiles that are not in the cache. The result has a place for every tile.
std::vector<StoredTile> score_tiles(Work& work, const Pairs& pairs, Shard shard);
/// How many pairs of usable templates are cached, and how many there are.
std::pair<std::uint64_t, std::uint64_t> cached_pairs(const Shelves& shelves, const TemplateTable& table,
                                                     const Pairs& pairs);

std::shared_ptr<const ScoreSource> stored_source(const Pairs& pairs, std::vector<StoredTile> tiles);

}  // namespace matchbench::matching
