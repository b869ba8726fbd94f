#include "estimation/intervals/replication.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <deque>

#include "base/context.hpp"
#include "estimation/intervals/grid_totals.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// They give the variance that a sparse list's figures are relieved of to about an eighth.
constexpr std::uint32_t pair_replicates = 2 * block_replicates;

/// Replicates that are drawn together.
struct ReplicateBlock {
  Resampled resampled;
  std::uint32_t first, end;
  const UnitWeights* weights;
  std::span<const WeightSums> totals;  ///< By cohort, if a system needs them.

  bool of_subjects() const { return resampled == Resampled::subjects; }
};

std::vector<float> unset_deviations(std::uint32_t count) {
  return std::vector(count, std::numeric_limits<float>::quiet_NaN());
}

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
      if (sparse()) layouts_[cohort]->deal_subject_pairs(units.subject_pairs());
    });
    for (auto& measurement : evaluated.figures.measurements()) make_room(measurement);
    for (auto& curve : evaluated.curves) make_room(curve);
  }

  bool sparse() const { return is_sparse(*cohorts_, Cohorts::all); }

  /// A grid's totals are exact. A list's come from its kept pairs, which always reach the bottom.
  bool needs_totals(std::size_t cohort) const {
    return !cohorts_->pairs().listed &&
           evaluated_->figures.counted().rocs[cohort].subsamples().front().floor != below_all;
  }

  void run(const ReplicateBlock& block, std::vector<ReplicateRoc>& rocs) {
    if (!block.of_subjects() && !sparse()) return;
    reweigh(block, rocs);
    const std::uint32_t first = block.first;
    std::vector<mb_roc> views(rocs.size());
    EvidenceScratch scratch{.further = {.rocs = rocs}};
    // A cohort's measurements share each replicate while its sums are in the cache.
    for (auto rest = evaluated_->figures.measurements(); !rest.empty();) {
      const auto alike = [&](const Measurement& other) {
        return other.cohort == rest[0].cohort && other.across == rest[0].across;
      };
      const auto count = static_cast<std::size_t>(std::ranges::find_if_not(rest, alike) - rest.begin());
      const auto involved = cohorts_of(rest.first(count));
      const std::uint32_t end = first < replicates_of(rest[0].cohort) ? block.end : first;
      for (std::uint32_t replicate = first; replicate < end; ++replicate) {
        if (replicate % 8 == 0) throw_if_cancelled();
        for (const auto cohort : involved) {
          rocs[cohort].choose(replicate - first);
          views[cohort] = roc_view(rocs[cohort]);
        }
        for (auto& measurement : rest.first(count)) answer(measurement, block, replicate, views, scratch);
      }
      rest = rest.subspan(count);
    }
    for (std::size_t cohort = 0; cohort < rocs.size(); ++cohort) {
      if (first < replicates_of(cohort) && rocs[cohort].read_past_tail()) read_past_tail_ = true;
    }
    band_curves(block, rocs);
  }

  void finish() { evaluated_->read_past_tail = read_past_tail_; }

 private:
  void reweigh(const ReplicateBlock& block, std::vector<ReplicateRoc>& rocs) const {
    for (std::size_t cohort = 0; cohort < rocs.size(); ++cohort) {
      if (block.first >= replicates_of(cohort)) continue;
      throw_if_cancelled();
      rocs[cohort].reweigh(*layouts_[cohort], block.weights,
                           needs_totals(cohort) ? &block.totals[cohort] : nullptr, block.resampled);
    }
  }

  void band_curves(const ReplicateBlock& block, std::vector<ReplicateRoc>& rocs) {
    for (auto& curve : evaluated_->curves) {
      auto& points = block.of_subjects() ? curve.deviations : curve.pair_deviations;
      const std::size_t end = points.empty() ? 0 : std::min<std::size_t>(block.end, points[0].size());
      for (auto replicate = block.first; replicate < end; ++replicate) {
        rocs[curve.cohort].choose(replicate - block.first);
        band(curve, replicate, rocs[curve.cohort], points);
      }
    }
  }

  void make_room(Measurement& measurement) const {
    const bool of_pairs = is_sparse(*cohorts_, measurement.cohort) &&
                          !measurement.metric->wants(MB_NEEDS_SEARCHES | MB_NEEDS_EXCERPT);
    for (std::size_t output = 0; output < measurement.figures.size(); ++output) {
      Figure& figure = measurement.figures[output];
      if (measurement.metric->outputs()[output].type == MB_OUTPUT_COUNT ||
          !std::isfinite(figure.estimate.value))
        continue;
      figure.deviations = unset_deviations(replicates_of(measurement.cohort));
      if (of_pairs) figure.pair_deviations = unset_deviations(pair_replicates);
    }
  }

  void make_room(Curve& curve) const {
    const Counted& counted = evaluated_->figures.counted();
    const auto& tail = counted.rocs[curve.cohort].subsamples().front().pairs;
    for (const mb_errors errors : curve.errors) {
      if (!counted.needs.sampled && 3 * errors.false_matches / 2 + 32 > tail.size()) break;
      curve.deviations.push_back(unset_deviations(std::min(replicates_, few_replicates)));
      curve.pair_deviations.push_back(
          unset_deviations(is_sparse(*cohorts_, curve.cohort) ? block_replicates : 0));
    }
  }

  bool crossed(std::size_t cohort) const {
    return cohorts_->divisions()[cohorts_->cohorts()[cohort].division].crossed;
  }

  /// The cells of an FMR matrix that hold no mated pair are many. They are compared with nothing, and the
  /// variance of an FMR is mostly worked out from its errors, so one block does for them.
  std::uint32_t replicates_of(std::size_t cohort) const {
    const bool few = crossed(cohort) && cohorts_->cohorts()[cohort].mated == 0 && !sparse();
    return few ? std::min<std::uint32_t>(replicates_, block_replicates) : replicates_;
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

  void answer(Measurement& measurement, const ReplicateBlock& block, std::uint32_t replicate,
              std::span<const mb_roc> rocs, EvidenceScratch& scratch) const {
    const auto deviations = block.of_subjects() ? &Figure::deviations : &Figure::pair_deviations;
    const auto has_room = [&](const Figure& figure) { return !(figure.*deviations).empty(); };
    if (std::ranges::none_of(measurement.figures, has_room) ||
        (block.of_subjects() && replicate >= measurement.metric->replicates(replicates_)))
      return;
    const SubjectWeights weights{block.weights, subjects_, replicate - block.first};
    const auto answers = evaluated_->figures.measure(measurement, rocs, weights, scratch);
    for (std::size_t output = 0; output < answers.size(); ++output) {
      Figure& figure = measurement.figures[output];
      if (has_room(figure))
        (figure.*deviations)[replicate] = static_cast<float>(answers[output].value - figure.estimate.value);
    }
  }

  void band(const Curve& curve, std::uint32_t replicate, ReplicateRoc& roc,
            std::vector<std::vector<float>>& points) const {
    const Cohort& cohort = cohorts_->cohorts()[curve.cohort];
    if (roc.totals().mated == 0 || roc.totals().non_mated == 0) return;
    for (std::size_t point = 0; point < points.size(); ++point) {
      const mb_errors exact = curve.errors[point];
      const double misses =
          roc.misses_allowing(mb::allowed({exact.false_matches, cohort.non_mated}, roc.totals().non_mated));
      points[point][replicate] = static_cast<float>(misses / static_cast<double>(roc.totals().mated) -
                                                    static_cast<double>(exact.false_non_matches) /
                                                        static_cast<double>(cohort.mated));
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
  const bool sparse = std::ranges::any_of(replications, &SystemReplication::sparse);
  const std::uint32_t pair_blocks = sparse ? pair_replicates / block_replicates : 0;
  tbb::parallel_for(std::uint32_t{0}, blocks + pair_blocks, [&](std::uint32_t number) {
    const bool of_subjects = number < blocks;
    const std::uint64_t stream = mb::subseed(seed, "bootstrap");
    const std::uint32_t index = of_subjects ? number : number - blocks;
    const auto weights = of_subjects ? draw_weights(units.strata(), stream, index)
                                     : draw_pair_weights(units.subject_pairs(), stream, index);
    const auto totals = grid_totals ? (*grid_totals)(weights.data()) : std::vector<WeightSums>();
    const std::uint32_t first = index * block_replicates;
    const ReplicateBlock block{
        of_subjects ? Resampled::subjects : Resampled::subject_pairs, first,
        std::min<std::uint32_t>(first + block_replicates, of_subjects ? replicates : pair_replicates),
        weights.data(), totals};
    // Taken out while in use, in case a metric's own threads bring this one back here.
    auto own = std::exchange(rocs.local(), {});
    own.resize(cohorts.cohorts().size());
    for (auto& replication : replications) replication.run(block, own);
    rocs.local() = std::move(own);
  });
  for (auto& replication : replications) replication.finish();
}

}  // namespace matchbench
