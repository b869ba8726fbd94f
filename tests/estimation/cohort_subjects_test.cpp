#include "estimation/intervals/cohort_subjects.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <memory>
#include <string>

#include "estimation/intervals/resampling_units.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// Subject i has `samples[i]` samples on each side. A list keeps the non-mated pairs of `partners` subjects
/// each.
std::shared_ptr<Pairs> pairs_of(const std::vector<std::uint32_t>& samples, bool listed,
                                std::uint32_t partners) {
  std::vector<std::string> subjects;
  for (std::size_t subject = 0; subject < samples.size(); ++subject)
    subjects.insert(subjects.end(), samples[subject], "s" + std::to_string(100 + subject));
  const auto side = [&] {
    return std::make_shared<Samples>(Samples{.count = subjects.size(), .subjects = Labels::of(subjects)});
  };
  auto pairs = std::make_shared<Pairs>(Pairs{.probes = side(), .references = side(), .listed = listed});
  const auto& codes = pairs->probes->subjects.codes;
  for (std::uint32_t probe = 0; listed && probe < subjects.size(); ++probe) {
    for (std::uint32_t reference = 0; reference < subjects.size(); ++reference) {
      if ((codes[reference] + samples.size() - codes[probe]) % samples.size() > partners) continue;
      pairs->probe.push_back(probe);
      pairs->reference.push_back(reference);
    }
  }
  return pairs;
}

/// Random scores for all pairs, each kind most alike first.
struct Scored {
  explicit Scored(const std::shared_ptr<Pairs>& pairs)
      : cohorts(std::make_shared<Roster>(pairs, std::span<const AttributeName>(), Split(), 0),
                {.subject_pairs = true, .memory = 1U << 30U}) {
    mb::Random random(9);
    for (std::uint32_t row = 0; row < pairs->rows(); ++row) {
      for (std::uint32_t column = 0; column < pairs->columns(); ++column) {
        const Cell cell{row, column};
        const double effect = subjects_of(cell).first % 4 == 0 ? 1 : 0;
        (pairs->is_mated(cell) ? mated : non_mated).push_back({cell, key_of(effect + random.normal())});
      }
    }
    for (auto* list : {&mated, &non_mated}) std::ranges::sort(*list, std::greater(), &KeyedPair::key);
  }

  std::pair<std::uint32_t, std::uint32_t> subjects_of(Cell cell) const {
    return std::minmax(cohorts.roster().probes.subjects[cohorts.pairs().probe_of(cell)],
                       cohorts.roster().references.subjects[cohorts.pairs().reference_of(cell)]);
  }
  ExactRoc roc() const {
    return {mated, {{.depth = bottomless, .pairs = non_mated}}, non_mated.size(), 0, 1, 0};
  }

  Cohorts cohorts;
  Buffer<KeyedPair> mated, non_mated;
};

template <class Sums>
double sum_of_squares(const Sums& sums) {
  double total = 0;
  for (const auto& entry : sums) total += entry.second * entry.second;
  return total;
}

}  // namespace

TEST_CASE("the spread of false matches is that of a sum over all pairs") {
  const bool listed = GENERATE(false, true);
  const bool even = GENERATE(true, false);
  std::vector<std::uint32_t> samples(30, 3);
  for (std::uint32_t i = 0; !even && i < samples.size(); ++i) samples[i] = 1 + i * i % 7;
  const Scored scored(pairs_of(samples, listed, 30));
  const std::size_t errors = scored.non_mated.size() / 20;
  const auto trials = static_cast<double>(scored.non_mated.size());
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> by_pair;
  std::map<std::uint32_t, double> by_subject;
  std::map<std::uint32_t, double> shares;
  for (std::size_t i = 0; i < scored.non_mated.size(); ++i) {
    const auto both = scored.subjects_of(scored.non_mated[i].cell);
    const double excess = ((i < errors ? 1 : 0) - static_cast<double>(errors) / trials) / trials;
    by_pair[both] += excess;
    for (const auto subject : {both.first, both.second}) {
      by_subject[subject] += excess;
      shares[subject] += 0.5 / trials;
    }
  }
  const ExactRoc roc = scored.roc();
  CohortSubjects subjects(scored.cohorts);
  subjects.load(Cohorts::all, roc);
  subjects.false_matches(3);  // What an earlier question read must not show in the next.
  const FalseMatchSpread spread = subjects.false_matches(errors);
  CHECK(spread.subjects == Approx(1 / sum_of_squares(shares)));
  CHECK(spread.by_subject == Approx(sum_of_squares(by_subject)).scale(0));
  CHECK(spread.by_pair == Approx(sum_of_squares(by_pair)).scale(0).epsilon(even ? 1e-9 : 0.03));
  if (even) CHECK(spread.leverage == Approx(std::pow(30.0 / 28, 2)));
}

TEST_CASE("a subject with most of the mated pairs leaves few effective subjects") {
  const Scored scored(pairs_of({10, 2, 2, 1}, false, 0));
  const ExactRoc roc = scored.roc();
  CohortSubjects subjects(scored.cohorts);
  subjects.load(Cohorts::all, roc);
  CHECK(subjects.mated_subjects() == Approx(109.0 * 109 / (100 * 100 + 16 + 16 + 1)));
  CHECK(subjects.misses(20).trials() == 109);
}

TEST_CASE("only a list in which most subjects never meet is sparse") {
  const std::vector<std::uint32_t> samples(40, 1);
  CHECK(is_sparse(Scored(pairs_of(samples, true, 2)).cohorts, Cohorts::all));
  CHECK_FALSE(is_sparse(Scored(pairs_of(samples, true, 15)).cohorts, Cohorts::all));
  CHECK_FALSE(is_sparse(Scored(pairs_of(samples, false, 0)).cohorts, Cohorts::all));
}

}  // namespace matchbench
