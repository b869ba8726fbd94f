#include "estimation/replication.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "estimation/gap_bounds.hpp"
#include "estimation/grid_totals.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// What one system's blocks share.
class SystemReplication {
 public:
  SystemReplication(const Cohorts& cohorts, const ResamplingUnits& units, std::uint32_t replicates,
                    Evaluated& evaluated)
      : cohorts_(&cohorts),
        evaluated_(&evaluated),
        subjects_(units.of_subjects(cohorts)),
        replicates_(replicates) {
    const Counted& counted = evaluated.figures.counted();
    layouts_.resize(counted.rocs.size());
    tbb::parallel_for(std::size_t{0}, layouts_.size(), [&](std::size_t cohort) {
      const ExactRoc& roc = counted.rocs[cohort];
      layouts_[cohort] = std::make_unique<ReplicateLayout>(
          roc, units.of_pairs(cohorts, count_raters(cohorts.pairs(), roc) > 1),
          counted.needs.steps && !crossed(cohort));
    });
    for (auto& measurement : evaluated.figures.measurements()) {
      if (measurement.deployed_fmr.estimate.value > 0) measurement.deployed_fmr.deviations.resize(replicates);
      for (std::size_t output = 0; output < measurement.figures.size(); ++output) {
        Figure& figure = measurement.figures[output];
        if (measurement.metric->outputs()[output].type == MB_OUTPUT_COUNT ||
            !std::isfinite(figure.estimate.value))
          continue;
        figure.deviations.assign(replicates, std::numeric_limits<float>::quiet_NaN());
      }
      for (Figure& rate : measurement.rates)
        rate.deviations.assign(replicates, std::numeric_limits<float>::quiet_NaN());
    }
    for (auto& curve : evaluated.curves) {
      const auto& tail = counted.rocs[curve.cohort].bands().front().pairs;
      for (const mb_errors errors : curve.errors) {
        if (!counted.needs.sampled && 3 * errors.false_matches / 2 + 32 > tail.size()) break;
        curve.deviations.emplace_back(std::min(replicates, few_replicates),
                                      std::numeric_limits<float>::quiet_NaN());
      }
    }
  }

  /// A grid's totals are exact. A list's come from its kept pairs, which always reach the bottom.
  bool needs_totals(std::size_t cohort) const {
    return !cohorts_->pairs().listed &&
           evaluated_->figures.counted().rocs[cohort].bands().front().floor != below_all;
  }

  void run(std::uint32_t block, const UnitWeights* weights, std::span<const WeightSums> totals,
           std::vector<ReplicateRoc>& rocs) {
    for (std::size_t cohort = 0; cohort < rocs.size(); ++cohort) {
      rocs[cohort].reweigh(*layouts_[cohort], weights, needs_totals(cohort) ? &totals[cohort] : nullptr);
    }
    const std::uint32_t first = block * block_replicates;
    const std::uint32_t end = std::min<std::uint32_t>(first + block_replicates, replicates_);
    std::vector<mb_roc> views(rocs.size());
    EvidenceScratch scratch;
    // A cohort's measurements share each replicate while its sums are in the cache.
    for (auto rest = evaluated_->figures.measurements(); !rest.empty();) {
      const auto alike = [&](const Measurement& other) {
        return other.cohort == rest[0].cohort && other.across == rest[0].across;
      };
      const auto count = static_cast<std::size_t>(std::ranges::find_if_not(rest, alike) - rest.begin());
      const auto involved = cohorts_of(rest.first(count));
      for (std::uint32_t replicate = first; replicate < end; ++replicate) {
        for (const auto cohort : involved) {
          rocs[cohort].choose(replicate - first);
          views[cohort] = roc_view(rocs[cohort]);
        }
        for (auto& measurement : rest.first(count))
          answer(measurement, replicate, views, {weights, subjects_, replicate - first}, scratch);
      }
      rest = rest.subspan(count);
    }
    if (std::ranges::any_of(rocs, &ReplicateRoc::read_past_tail)) read_past_tail_ = true;
    for (auto& curve : evaluated_->curves) {
      for (auto replicate = first; replicate < std::min(end, few_replicates); ++replicate) {
        rocs[curve.cohort].choose(replicate - first);
        band(curve, replicate, rocs[curve.cohort]);
      }
    }
  }

  void finish() { evaluated_->read_past_tail = read_past_tail_; }

 private:
  bool crossed(std::size_t cohort) const {
    return cohorts_->divisions()[cohorts_->cohorts()[cohort].division].crossed;
  }

  static std::vector<std::uint32_t> cohorts_of(std::span<const Measurement> measurements) {
    std::vector<std::uint32_t> involved{measurements[0].cohort};
    for (const auto& measurement : measurements) {
      if (std::ranges::find(involved, measurement.source) == involved.end())
        involved.push_back(measurement.source);
    }
    const Division* across = measurements[0].across;
    for (std::uint32_t i = 0; across != nullptr && i < across->count; ++i)
      involved.push_back(across->first + i);
    return involved;
  }

  void answer(Measurement& measurement, std::uint32_t replicate, std::span<const mb_roc> rocs,
              const SubjectWeights& weights, EvidenceScratch& scratch) const {
    if (replicate >= measurement.metric->replicates(replicates_)) return;
    const auto answers = evaluated_->figures.measure(measurement, rocs, weights, scratch);
    for (std::size_t output = 0; output < answers.size(); ++output) {
      Figure& figure = measurement.figures[output];
      if (figure.deviations.empty()) continue;
      figure.deviations[replicate] = static_cast<float>(answers[output].value - figure.estimate.value);
    }
    if (Figure& fmr = measurement.deployed_fmr; !fmr.deviations.empty()) {
      fmr.deviations[replicate] = static_cast<float>(measurement.fmr_at_threshold(rocs) - fmr.estimate.value);
    }
    if (measurement.rates.empty()) return;
    auto rate = measurement.rates.begin();
    for (const double value : sibling_rates(measurement, rocs)) {
      rate->deviations[replicate] = static_cast<float>(value - rate->estimate.value);
      ++rate;
    }
  }

  void band(Curve& curve, std::uint32_t replicate, ReplicateRoc& roc) const {
    const Cohort& cohort = cohorts_->cohorts()[curve.cohort];
    if (roc.totals().mated == 0 || roc.totals().non_mated == 0) return;
    const auto fnmr = [](std::uint64_t errors, std::uint64_t mated) {
      return static_cast<double>(errors) / static_cast<double>(mated);
    };
    for (std::size_t point = 0; point < curve.deviations.size(); ++point) {
      const mb_errors exact = curve.errors[point];
      const ScoreKey lowest =
          roc.lowest_accepted(mb::allowed({exact.false_matches, cohort.non_mated}, roc.totals().non_mated));
      curve.deviations[point][replicate] =
          static_cast<float>(fnmr(roc.errors(lowest).false_non_matches, roc.totals().mated) -
                             fnmr(exact.false_non_matches, cohort.mated));
    }
  }

  const Cohorts* cohorts_;
  Evaluated* evaluated_;
  std::span<const std::uint32_t> subjects_;
  std::uint32_t replicates_;
  std::vector<std::unique_ptr<ReplicateLayout>> layouts_;
  std::atomic<bool> read_past_tail_ = false;
};

}  // namespace

void replicate(const Cohorts& cohorts, const ResamplingUnits& units, std::uint32_t replicates,
               std::uint64_t seed, std::span<Evaluated* const> systems) {
  std::deque<SystemReplication> replications;
  std::optional<GridTotals> grid_totals;
  for (Evaluated* system : systems) {
    if (system->figures.measurements().empty()) continue;
    const auto& replication = replications.emplace_back(cohorts, units, replicates, *system);
    for (std::size_t cohort = 0; !grid_totals && cohort < cohorts.cohorts().size(); ++cohort) {
      if (replication.needs_totals(cohort)) grid_totals.emplace(cohorts, units.of_subjects(cohorts));
    }
  }
  if (replications.empty()) return;
  tbb::enumerable_thread_specific<std::vector<ReplicateRoc>> rocs;
  const auto blocks = static_cast<std::uint32_t>((replicates + block_replicates - 1) / block_replicates);
  tbb::parallel_for(std::uint32_t{0}, blocks, [&](std::uint32_t block) {
    const auto weights = draw_weights(units.strata(), mb::subseed(seed, "bootstrap"), block);
    const auto totals = grid_totals ? (*grid_totals)(weights.data()) : std::vector<WeightSums>();
    // Taken out while in use, in case a metric's own threads bring this one back here.
    auto own = std::exchange(rocs.local(), {});
    own.resize(cohorts.cohorts().size());
    for (auto& replication : replications) replication.run(block, weights.data(), totals, own);
    rocs.local() = std::move(own);
  });
  for (auto& replication : replications) replication.finish();
}

}  // namespace matchbench
