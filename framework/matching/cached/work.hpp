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
#include "matching/cached/entries.hpp"
#include "matching/kinds.hpp"
#include "store/cache.hpp"

namespace matchbench::matching {

/// Rounded up.
std::string in_mebibytes(std::uint64_t bytes);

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
  FaultBudget(std::string system, double share) : system_(std::move(system)), share_(share) {}

  void set_samples(std::size_t count) { samples_ = count; }
  std::size_t allowed() const;
  /// `rows` are a pair's two samples, or one sample twice.
  void charge(Cell rows, const std::string& cause);
  /// For work that is about to be tried again.
  void pardon(Cell rows);
  /// Spending a large budget takes long, so a matcher that keeps failing is reported at once as well.
  void warn_early(std::size_t faults, const std::string& cause) const;
  [[noreturn]] void give_up(const std::string& cause) const;

 private:
  std::string system_;
  mutable std::once_flag warned_;
  double share_;
  std::size_t samples_ = 0;
  std::set<Cell> lost_;
  std::mutex mutex_;
};

/// A failure is blamed on its sample or pair only if it recurs after `control`, which repeats work that has
/// succeeded, has succeeded again. Waits out a short outage, and throws a MatcherFailure in a longer one.
void await_working(const std::function<Reply()>& control);

/// Where one matcher's entries are. The keys cover its code, its options, their files and its limits.
struct Shelves {
  Cache cache;
  std::string templates, scores;  ///< Prefixes of shelves.

  /// An entry that records a fault is marked, so that `forget_faults` finds it.
  void put(const std::string& shelf, Hash key, std::string_view content, bool faulty) const;
  void forget_faults() const;
  /// With its index. Faults share a pack with nothing else.
  void put_pack(const std::vector<PackItem>& items) const;
};

struct Work {
  std::string system, origin;
  Shelves shelves;
  TemplateTable table;
  Crew crew;
  FaultBudget budget;
  std::uint64_t memory;  ///< The most that its templates may take.
  FailedPairs failed;
  std::optional<PairBatch> control;  ///< A pair that it has scored, once the templates are vetted.

  /// `await_working` on that pair, if there is one.
  void await_comparisons(Caller& caller) const;
  /// Throws an InputError unless the cache has room for so many bytes of scores.
  void require_disk(std::uint64_t bytes) const;
};

/// Fills the slots that the cache has templates for, and returns how many distinct ones it lacks.
std::size_t load_templates(const Work& work, TemplateTable& table, const std::vector<Slot>& slots);
/// Fills all of the slots, sharing the extraction with any other shards; or only this shard's share.
void extract_templates(Work& work, const std::vector<Slot>& slots, Shard shard, bool only_own_share);

struct Vetting {
  std::vector<double> compare_seconds;
  std::optional<PairBatch> control;
  std::vector<std::pair<Slot, std::string>> poisonous;  ///< With the cause.
};

/// Times some single comparisons, and finds the templates on which comparisons always fault.
Vetting vet_templates(Work& work, const Pairs& pairs);
std::optional<Vetting> cached_vetting(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs);

}  // namespace matchbench::matching
