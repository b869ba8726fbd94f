#include "estimation/intervals/cohort_subjects.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "estimation/intervals/resampling_units.hpp"

namespace matchbench {

double SubjectSums::sum_of_powers(int power) const {
  double total = 0;
  for (const auto subject : subjects_) {
    double product = 1;
    for (int factor = 0; factor < power; ++factor) product *= sums_[subject];
    total += product;
  }
  return total;
}

double SubjectSums::effective_subjects() const {
  return subjects_.empty() ? 0 : std::pow(sum_of_powers(1), 2) / sum_of_powers(2);
}

void SubjectSums::clear() {
  for (const auto subject : subjects_) sums_[subject] = 0;
  subjects_.clear();
}

CohortSubjects::CohortSubjects(const Cohorts& cohorts)
    : cohorts_(&cohorts),
      mated_(cohorts.roster().subjects.size()),
      non_mated_(mated_),
      scratch_(mated_),
      more_scratch_(mated_),
      places_(cohorts.roster().subjects.size()),
      seen_(places_.size()) {}

void CohortSubjects::load(std::uint32_t cohort, const ExactRoc& roc) {
  cohort_ = &cohorts_->cohorts()[cohort];
  roc_ = &roc;
  sparse_ = is_sparse(*cohorts_, cohort);
  mated_.clear();
  non_mated_.clear();
  kept_.clear();
  kept_weight_ = 0;
  const Pairs& pairs = cohorts_->pairs();
  if (!pairs.has_subjects()) return;
  of_mated_.resize(roc.mated().size());
  for_each_range(of_mated_.size(), [&, mated = roc.mated()](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      of_mated_[i] = cohorts_->roster().probes.subjects[pairs.probe_of(mated[i].cell)];
  });
  for (const auto subject : of_mated_) mated_.add(subject, 1);
  if (!pairs.listed) return count_grid_trials(cohort);
  // A list's kept pairs stand for all of it.
  read_kept(HUGE_VAL);
  for (const auto [low, high, weight] : kept_) {
    non_mated_.add(low, weight);
    non_mated_.add(high, weight);
  }
}

void CohortSubjects::read_kept(double count) {
  const Roster& roster = cohorts_->roster();
  std::size_t read = kept_.size();
  for_each_stretch(roc_->subsamples(), [&](std::span<const KeyedPair> pairs, std::uint64_t thinning) {
    const std::size_t skipped = std::min(read, pairs.size());
    read -= skipped;
    const double wanted = std::ceil(std::max(count - kept_weight_, 0.0) / static_cast<double>(thinning));
    const auto size = static_cast<std::size_t>(std::min(wanted, static_cast<double>(pairs.size() - skipped)));
    kept_.resize(kept_.size() + size);
    std::ranges::transform(
        pairs.subspan(skipped, size), kept_.end() - static_cast<std::ptrdiff_t>(size),
        [&](const KeyedPair& pair) {
          const std::uint32_t probe = roster.probes.subjects[roster.pairs().probe_of(pair.cell)];
          const std::uint32_t reference = roster.references.subjects[roster.pairs().reference_of(pair.cell)];
          const std::uint32_t low = std::min(probe, reference);
          return KeptPair{low, probe ^ reference ^ low, static_cast<float>(thinning)};
        });
    kept_weight_ += static_cast<double>(size * thinning);
  });
}

/// Only the shares are right: one set against itself is counted both ways round.
void CohortSubjects::count_grid_trials(std::uint32_t cohort) {
  const Division& division = cohorts_->divisions()[cohort_->division];
  const auto count = [](std::span<const std::uint32_t> samples, const Side& side, SubjectSums& sums) {
    sums.clear();
    for (const auto sample : samples) sums.add(side.subjects[sample], 1);
    return static_cast<double>(samples.size());
  };
  const auto meet = [&](const SubjectSums& own, const SubjectSums& other, double others) {
    for (const auto subject : own.subjects()) {
      if (others > other[subject]) non_mated_.add(subject, own[subject] * (others - other[subject]));
    }
  };
  for (std::size_t row_class = 0; row_class < division.routes.size(); ++row_class) {
    for (const Route route : division.routes[row_class]) {
      if (route.cohort != cohort) continue;
      const double rows = count(division.class_rows[row_class], cohorts_->roster().probes, scratch_);
      const double columns =
          count(division.class_columns[route.column_class], cohorts_->roster().references, more_scratch_);
      meet(scratch_, more_scratch_, columns);
      meet(more_scratch_, scratch_, rows);
    }
  }
}

double CohortSubjects::mated_subjects() const {
  return cohorts_->pairs().has_subjects() ? mated_.effective_subjects() : static_cast<double>(cohort_->mated);
}

double CohortSubjects::non_mated_subjects() const {
  return cohorts_->pairs().has_subjects() ? non_mated_.effective_subjects()
                                          : 2 * static_cast<double>(cohort_->non_mated);
}

/// The pairs between two subjects who meet are taken to be in proportion to each one's pairs in all. That is
/// exact where subjects have equal samples, and on a sparse list, where it is not, the term hardly counts.
double CohortSubjects::excess_by_pair(std::span<const KeptPair> errors, double scale, double rate) {
  const auto trials = static_cast<double>(cohort_->non_mated);
  const auto subjects = static_cast<double>(non_mated_.subjects().size());
  const double meeting =
      std::min(1.0, static_cast<double>(cohort_->subject_pairs) / (subjects * (subjects - 1) / 2));
  const double squares = non_mated_.sum_of_powers(2);
  const double expected =
      rate * trials / (meeting * (std::pow(non_mated_.sum_of_powers(1), 2) - squares) / 2);
  double excess = expected * expected * meeting * (squares * squares - non_mated_.sum_of_powers(4)) / 2;

  // In order of their `low` subjects, whose errors then stand side by side.
  std::uint32_t placed = 0;
  for (const KeptPair& error : errors) ++places_[error.low];
  for (const auto subject : scratch_.subjects()) placed += std::exchange(places_[subject], placed);
  by_subject_.resize(errors.size());
  for (const KeptPair& error : errors) by_subject_[places_[error.low]++] = error;
  std::uint32_t first = 0;
  for (const auto subject : scratch_.subjects()) {
    const auto own = std::span(by_subject_).first(std::exchange(places_[subject], 0)).subspan(first);
    first += own.size();
    const double twice_expected = 2 * expected * non_mated_[subject];
    for (const KeptPair& error : own) {
      const double weight = scale * error.weight;
      const double before = std::exchange(seen_[error.high], seen_[error.high] + weight);
      excess += weight * (2 * before + weight - twice_expected * non_mated_[error.high]);
    }
    for (const KeptPair& error : own) seen_[error.high] = 0;
  }
  return excess;
}

/// A few subjects with many samples decide the rate, but all subjects with enough pairs show how much
/// subjects differ. `scratch_` holds their false matches.
double CohortSubjects::excess_if_dealt_again(double rate) const {
  const double per_share = 2 * static_cast<double>(cohort_->non_mated) / non_mated_.sum_of_powers(1);
  double weights = 0;
  double between = 0;
  for (const auto subject : non_mated_.subjects()) {
    const double trials = per_share * non_mated_[subject];
    const double own = scratch_[subject] / trials;
    const double weight = rate * trials / (1 + rate * trials);
    weights += weight;
    between += weight * ((own - rate) * (own - rate) - own * (1 - own) / trials);
  }
  return 4 * between / weights / non_mated_.effective_subjects();
}

FalseMatchSpread CohortSubjects::false_matches(std::uint64_t count) {
  const auto errors = static_cast<double>(count);
  const auto trials = static_cast<double>(cohort_->non_mated);
  const double rate = errors / trials;
  const double binomial = rate * (1 - rate) / trials;
  FalseMatchSpread spread{errors, trials, non_mated_subjects(), 2 * binomial, binomial};
  if (non_mated_.subjects().size() < 2 || count == 0) return spread;

  read_kept(errors);
  double weight = 0;
  std::size_t read = 0;
  while (read < kept_.size() && weight < errors) weight += kept_[read++].weight;
  if (read == 0) return spread;
  const double scale = errors / weight;
  scratch_.clear();
  for (const KeptPair& pair : std::span(kept_).first(read)) {
    scratch_.add(pair.low, scale * pair.weight);
    scratch_.add(pair.high, scale * pair.weight);
  }
  const double per_share = 2 / non_mated_.sum_of_powers(1);
  double levered = 0;
  spread.by_subject = 0;
  for (const auto subject : non_mated_.subjects()) {
    const double share = per_share * non_mated_[subject];
    const double excess = scratch_[subject] / trials - rate * share;
    spread.by_subject += excess * excess;
    levered += std::pow(excess / std::max(1 - share, 0.25), 2);
    spread.worst_subject = std::max(spread.worst_subject, excess);
  }
  if (!sparse_) levered = std::max(levered, excess_if_dealt_again(rate));
  if (spread.by_subject > 0) spread.leverage = levered / spread.by_subject;
  spread.by_pair =
      std::max(binomial, excess_by_pair(std::span(kept_).first(read), scale, rate) / (trials * trials));
  return spread;
}

MissSpread CohortSubjects::misses(std::uint64_t count) {
  MissSpread spread;
  const Pairs& pairs = cohorts_->pairs();
  if (!pairs.has_subjects()) {
    spread.add(1, 1, static_cast<double>(count));
    spread.add(0, 1, static_cast<double>(cohort_->mated - count));
    return spread;
  }
  scratch_.clear();
  for (const auto subject : std::span(of_mated_).last(count)) scratch_.add(subject, 1);
  for (const auto subject : mated_.subjects()) spread.add(scratch_[subject], mated_[subject]);
  return spread;
}

}  // namespace matchbench
