// A matcher as a system: its templates and its scores.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/machine.hpp"
#include "experiment/experiment.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// A matcher's samples in one role.
struct TriedSamples {
  std::shared_ptr<const Samples> samples;
  std::uint32_t role;               ///< An MB_ROLE_ constant.
  std::vector<std::uint32_t> rows;  ///< Of `samples`.
  std::vector<bool> failed;         ///< For each of `rows`, whether it has no usable template.
};

namespace matching {
class TemplateTable;
}

class Matching {
 public:
  virtual ~Matching() = default;

  /// Why it could not start or passed its failure budget; empty while all is well.
  virtual std::string failure() const = 0;
  /// Its MB_MATCHER_ flags, with MB_MATCHER_CHEAP only if its scores are recomputed and never cached.
  virtual std::uint32_t flags() const = 0;

  /// Extracts the templates that `pairs` needs and, unless it is cheap, scores all of them into the
  /// cache. Both sides have `rows`. Null if the matcher could not start or gave up. Only one of this,
  /// `score_shard` and `extract_shard` may be called, once.
  virtual std::shared_ptr<const ScoreSource> score(std::shared_ptr<const Pairs> pairs) = 0;
  /// After `score`: its templates, if they are embeddings that were extracted from files.
  virtual std::shared_ptr<const matching::TemplateTable> embeddings() const { return nullptr; }
  /// Leaves one shard's share of the scores in the cache.
  virtual void score_shard(const Pairs& pairs, Shard shard) = 0;
  /// Leaves only one shard's share of the templates there, as a first stage before `score_shard`.
  virtual void extract_shard(const Pairs& pairs, Shard shard) = 0;
  /// A line for `plan` on how much of that work is cached.
  virtual std::string cached_work(const Pairs& pairs) const = 0;

  /// Adds template sizes, times and the list of failures. Returns the references and the probes of `pairs`,
  /// unless it gave up.
  virtual std::vector<TriedSamples> record(const Pairs& pairs, Results& results) const = 0;
};

/// Starts the matcher far enough to know its traits. A mistake of the user's is thrown as an InputError;
/// a fault of the vendor's is reported by `failure()`. `origin` says in the cache where the samples are from.
std::unique_ptr<Matching> start_matching(const std::string& system, const MatcherSpec& spec,
                                         std::shared_ptr<const Samples> samples, std::uint64_t seed,
                                         const Machine& machine, const std::string& origin);

}  // namespace matchbench
