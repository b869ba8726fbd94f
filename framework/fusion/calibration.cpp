#include "fusion/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/spread.hpp"

namespace matchbench {
namespace {

constexpr std::uint64_t default_fit_pairs = 100000;

Fingerprints evaluated_subjects(const Roster& roster) {
  if (roster.subjects.empty()) return {};
  const Pairs& pairs = roster.pairs();
  std::vector<bool> seen(roster.subjects.size());
  for (std::uint32_t entry = 0; pairs.listed && entry < pairs.columns(); ++entry) {
    if ((roster.status(entry).role & evaluated) == 0) continue;
    seen[roster.probes.subjects[pairs.probe[entry]]] = true;
    seen[roster.references.subjects[pairs.reference[entry]]] = true;
  }
  for (const Side* side : {&roster.probes, &roster.references}) {
    for (std::size_t row = 0; !pairs.listed && row < side->roles.size(); ++row) {
      if ((side->roles[row] & evaluated) != 0) seen[side->subjects[row]] = true;
    }
  }
  Fingerprints subjects;
  for (std::size_t subject = 0; subject < seen.size(); ++subject) {
    if (seen[subject]) subjects.push_back(subject_fingerprint(roster.subjects[subject]));
  }
  sort_distinct(subjects);
  return subjects;
}

}  // namespace

void sort_distinct(Fingerprints& subjects) {
  std::ranges::sort(subjects);
  subjects.erase(std::ranges::unique(subjects).begin(), subjects.end());
}

std::pair<Fingerprints, std::size_t> evaluated_among(const Fingerprints& subjects, const Roster& roster) {
  if (subjects.empty()) return {};
  const Fingerprints present = evaluated_subjects(roster);
  Fingerprints common;
  std::ranges::set_intersection(subjects, present, std::back_inserter(common));
  return {common, present.size()};
}

Calibration choose_calibration(const SystemSpec& spec, std::shared_ptr<const Roster> from, Role role,
                               bool learns, const Machine& machine) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  const Cohorts cohorts(std::move(from), {.development = role == developed, .memory = machine.memory});
  const Roster& roster = cohorts.roster();
  const Cohort& pool = cohorts.cohorts()[role == developed ? cohorts.development() : Cohorts::all];
  const std::uint64_t total = pool.mated + pool.non_mated;
  if (total == 0 || (learns && (pool.mated == 0 || pool.non_mated == 0))) {
    throw InputError(fmt::format("`{}` has {} mated and {} non-mated pairs to be fitted on", spec.name,
                                 pool.mated, pool.non_mated),
                     spec.where,
                     "loosen any conditions under `pairs`, or hold out more subjects, as with `development: "
                     "{share: 0.5}`");
  }
  const std::uint64_t count =
      std::min(total, fusion.fit_all ? total : fusion.fit_pairs.value_or(default_fit_pairs));
  const std::uint64_t bytes = count * sizeof(double) * (fusion.of.size() + 2);
  if (bytes > machine.memory) {
    throw InputError(fmt::format("fitting `{}` on {} pairs needs {} MiB", spec.name, with_commas(count),
                                 (bytes >> 20U) + 1),
                     spec.where, "fit on fewer, as with `fit: {pairs: 1000000}`, or raise --memory");
  }
  if (!learns) return {spread_cells(roster, role, Truth::any, total, count)};

  std::vector<Cell> mates;
  std::ranges::copy_if(cohorts.mated(), std::back_inserter(mates),
                       [&](Cell cell) { return roster.mated_role(cell) == role; });
  const std::uint64_t mated =
      std::min(pool.mated, std::max((count + 1) / 2, count - std::min(count, pool.non_mated)));
  Calibration calibration{spread_cells(roster, role, Truth::non_mated, pool.non_mated, count - mated)};
  calibration.mated.resize(calibration.cells.size(), 0);
  for (std::uint64_t i = 0; i < mated; ++i) calibration.cells.push_back(mates[i * mates.size() / mated]);
  calibration.mated.resize(calibration.cells.size(), 1);
  if (roster.subjects.empty()) return calibration;
  for (const Cell cell : calibration.cells) {
    for (const auto subject : {roster.probes.subjects[cohorts.pairs().probe_of(cell)],
                               roster.references.subjects[cohorts.pairs().reference_of(cell)]}) {
      calibration.subjects.push_back(subject_fingerprint(roster.subjects[subject]));
    }
  }
  sort_distinct(calibration.subjects);
  return calibration;
}

}  // namespace matchbench
