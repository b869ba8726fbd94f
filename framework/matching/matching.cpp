#include "matching/matching.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "matching/kinds.hpp"

namespace matchbench {
namespace {

class UnstartedMatching : public Matching {
 public:
  UnstartedMatching(std::string cause, std::uint32_t flags) : cause_(std::move(cause)), flags_(flags) {}

  std::string failure() const override { return cause_; }
  std::uint32_t flags() const override { return flags_; }
  std::shared_ptr<const ScoreSource> score(std::shared_ptr<const Pairs> /*pairs*/) override {
    return nullptr;
  }
  void score_shard(const Pairs& /*pairs*/, Shard /*shard*/) override {}
  void extract_shard(const Pairs& /*pairs*/, Shard /*shard*/) override {}
  std::string cached_work(const Pairs& /*pairs*/) const override { return cause_; }
  std::vector<TriedSamples> record(const Pairs& /*pairs*/, Results& /*results*/) const override { return {}; }

 private:
  std::string cause_;
  std::uint32_t flags_;
};

}  // namespace

void matching::Setup::check_samples(std::uint32_t flags, std::uint64_t sample_count) const {
  const bool by_index = (flags & MB_MATCHER_BY_INDEX) != 0;
  if (by_index && sample_count != samples->count) {
    throw InputError(fmt::format("the data of `{}` has {} rows for {} samples", system,
                                 with_commas(sample_count), with_commas(samples->count)),
                     spec.use.where, "row i must belong to row i of the sample table");
  }
  if (!by_index && samples->paths.empty() && samples->contents.empty()) {
    throw InputError(fmt::format("`{}` reads the samples' files, but the sample table names none", system),
                     spec.use.where, "add a `path` column, or write `samples: {files: PATTERN}`");
  }
}

std::unique_ptr<Matching> start_matching(const std::string& system, const MatcherSpec& spec,
                                         std::shared_ptr<const Samples> samples, std::uint64_t seed,
                                         const Machine& machine, const std::string& origin) {
  if (!samples) {
    throw InputError(fmt::format("`{}` is a matcher, but the experiment has no samples", system),
                     spec.use.where, "add `samples: FILE.csv`");
  }
  const PluginInfo& plugin = spec.use.plugin;
  const auto declares = [&](std::uint32_t flags) { return (plugin.flags & flags) == flags; };
  const bool direct =
      (plugin.shipped || !spec.isolated) && declares(MB_MATCHER_CHEAP | MB_MATCHER_THREAD_SAFE);
  // The seed would have to key the cache, and trying another should not cost days of matching.
  const bool seeded = declares(MB_MATCHER_CHEAP) || declares(MB_MATCHER_SIMULATED);
  const matching::Setup setup{system, spec, std::move(samples), seeded ? seed : 0, machine, origin};
  try {
    if (!plugin.failure.empty()) throw MatcherFailure("could not start: " + plugin.failure);
    return direct ? matching::direct_matching(setup) : matching::cached_matching(setup);
  } catch (const MatcherFailure& failure) {
    return std::make_unique<UnstartedMatching>(failure.what(), plugin.flags);
  }
}

}  // namespace matchbench
