#include "estimation/intervals/resampling_units.hpp"

#include <algorithm>
#include <set>

namespace matchbench {
namespace {

/// Appends each subject's label to its stratum's name, if no subject has two.
void extend_strata(const Cohorts& cohorts, const std::string& attribute, std::vector<std::string>& strata) {
  const Pairs& pairs = cohorts.pairs();
  const Roster& roster = cohorts.roster();
  std::vector<const std::string*> label_of(strata.size());
  bool constant = true;
  const auto see = [&](std::uint32_t subject, const std::string& label) {
    const std::string* before = std::exchange(label_of[subject], &label);
    constant = constant && (before == nullptr || before == &label || *before == label);
  };
  if (const auto found = pairs.kinds.attributes.find(attribute); found != pairs.kinds.attributes.end()) {
    for (const Cell cell : cohorts.mated())
      see(roster.probes.subjects[pairs.probe_of(cell)], found->second[pairs.kind_of(cell)]);
  } else {
    for (auto [samples, side] : {std::pair(pairs.probes.get(), &roster.probes),
                                 std::pair(pairs.references.get(), &roster.references)}) {
      const auto column = samples->attributes.find(attribute);
      if (column == samples->attributes.end()) continue;
      for (std::size_t row = 0; row < samples->count; ++row) see(side->subjects[row], column->second[row]);
    }
  }
  for (std::size_t subject = 0; constant && subject < strata.size(); ++subject) {
    if (label_of[subject] != nullptr)
      strata[subject].append(attribute).append(1, '\0').append(*label_of[subject]).append(1, '\0');
  }
}

std::vector<std::string> strata_of(const Cohorts& cohorts) {
  std::set<std::string> attributes;
  for (const auto& division : cohorts.divisions()) {
    for (const auto& attribute : division.grouping.attributes())
      attributes.insert(without_side(attribute.name));
  }
  std::vector<std::string> strata(cohorts.roster().subjects.size());
  for (const auto& attribute : attributes) {
    if (!strata.empty()) extend_strata(cohorts, attribute, strata);
  }
  return strata;
}

}  // namespace

std::uint32_t ResamplingUnits::next_unit() const {
  return strata_.empty() ? fixed_unit + 1 : strata_.back().first + strata_.back().count;
}

std::uint32_t ResamplingUnits::add_stratum(std::size_t count) {
  strata_.push_back({next_unit(), static_cast<std::uint32_t>(count)});
  return strata_.back().first;
}

ResamplingUnits::ResamplingUnits(std::span<const Group> groups) {
  number_subjects(groups);
  number_raters(groups);
  if (std::ranges::all_of(groups, [](const Group& group) { return group.cohorts->pairs().has_subjects(); }))
    return;
  add_stratum(dealt_units);
  pairs_ = strata_.back();
}

void ResamplingUnits::number_subjects(std::span<const Group> groups) {
  // Drawing n of n understates a stratum's variance by 1/n, so smaller ones are pooled.
  constexpr std::size_t smallest = 10;
  struct Subject {
    std::string_view name;
    std::string stratum;
    std::uint32_t unit = 0;
  };
  // By name, as each roster is. The first group that has a subject gives its stratum.
  std::vector<Subject> subjects;
  for (const auto& group : groups) {
    auto strata = strata_of(*group.cohorts);
    const auto earlier = std::ssize(subjects);
    for (std::size_t i = 0; i < strata.size(); ++i)
      subjects.push_back({group.cohorts->roster().subjects[i], std::move(strata[i])});
    if (earlier == 0) continue;
    std::ranges::inplace_merge(subjects, subjects.begin() + earlier, {}, &Subject::name);
    subjects.erase(std::ranges::unique(subjects, {}, &Subject::name).begin(), subjects.end());
  }
  std::map<std::string_view, std::vector<Subject*>> strata;
  for (Subject& subject : subjects) strata[subject.stratum].push_back(&subject);
  std::vector<Subject*> pooled;
  std::erase_if(strata, [&](const auto& entry) {
    if (entry.second.size() < smallest) pooled.insert(pooled.end(), entry.second.begin(), entry.second.end());
    return entry.second.size() < smallest;
  });
  // A pool that is itself too small joins the smallest stratum.
  const auto host =
      std::ranges::min_element(strata, {}, [](const auto& entry) { return entry.second.size(); });
  auto& pool = pooled.size() < smallest && host != strata.end() ? host->second : strata["\xFF"];
  pool.insert(pool.end(), pooled.begin(), pooled.end());
  for (const auto& entry : strata) {
    std::uint32_t unit = add_stratum(entry.second.size());
    for (Subject* subject : entry.second) subject->unit = unit++;
  }
  for (const auto& group : groups) {
    auto& units = subjects_[group.cohorts.get()];
    auto subject = subjects.begin();
    for (const auto& name : group.cohorts->roster().subjects) {
      subject = std::ranges::find(subject, subjects.end(), name, &Subject::name);
      units.push_back(subject->unit);
    }
  }
}

void ResamplingUnits::number_raters(std::span<const Group> groups) {
  std::map<std::string_view, std::uint32_t> units;
  for (const auto& group : groups) {
    if (const Labels* raters = group.cohorts->pairs().raters()) {
      for (const auto code : raters->codes) units[raters->names[code]];
    }
  }
  std::uint32_t unit = add_stratum(units.size());
  for (auto& entry : units) entry.second = unit++;
  for (const auto& group : groups) {
    auto& by_kind = raters_[group.cohorts.get()];
    if (const Labels* raters = group.cohorts->pairs().raters()) {
      for (const auto code : raters->codes) by_kind.push_back(units.at(raters->names[code]));
    }
  }
}

UnitsOf ResamplingUnits::of_pairs(const Cohorts& cohorts, bool resample_raters) const {
  const Roster& roster = cohorts.roster();
  const Pairs& pairs = roster.pairs();
  UnitsOf units;
  if (const auto& subjects = subjects_.at(&cohorts); subjects.empty()) {
    units.mated = units.non_mated = {UnitsOf::factor([&roster, first = pairs_.first](Cell cell) {
      return first + static_cast<std::uint32_t>(roster.pair_identity(cell.column) % dealt_units);
    })};
  } else {
    units.mated = units.non_mated = {
        UnitsOf::factor([&](Cell cell) { return subjects[roster.probes.subjects[pairs.probe_of(cell)]]; })};
    units.non_mated.push_back(UnitsOf::factor(
        [&](Cell cell) { return subjects[roster.references.subjects[pairs.reference_of(cell)]]; }));
  }
  if (!resample_raters) return units;
  const auto rater = UnitsOf::factor(
      [&pairs, &raters = raters_.at(&cohorts)](Cell cell) { return raters[pairs.kind_of(cell)]; });
  units.mated.push_back(rater);
  units.non_mated.push_back(rater);
  return units;
}

bool is_sparse(const Cohorts& cohorts, std::uint32_t cohort) {
  const auto few_meet = [](const Cohort& counted) {
    return counted.subject_pairs > 0 &&
           4 * counted.subject_pairs < counted.subjects * (counted.subjects - 1) / 2;
  };
  const Pairs& pairs = cohorts.pairs();
  return pairs.listed && pairs.has_subjects() && pairs.raters() == nullptr &&
         few_meet(cohorts.cohorts()[Cohorts::all]) && few_meet(cohorts.cohorts()[cohort]);
}

std::size_t count_raters(const Pairs& pairs, const ExactRoc& roc) {
  const Labels* raters = pairs.raters();
  if (raters == nullptr) return 0;
  std::set<std::uint32_t> seen;
  for (const auto& pair : roc.mated()) seen.insert(raters->codes[pairs.kind_of(pair.cell)]);
  for (const auto& band : roc.subsamples()) {
    for (const auto& pair : band.pairs) seen.insert(raters->codes[pairs.kind_of(pair.cell)]);
  }
  return seen.size();
}

}  // namespace matchbench
