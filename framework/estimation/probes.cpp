#include "estimation/probes.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "estimation/intervals/cohort_subjects.hpp"

namespace matchbench {
namespace {

/// Up to `most` of `rows`, one for each subject, chosen by priority and left in their order.
std::vector<std::uint32_t> seeded_samples(std::span<const std::uint32_t> rows, const Side& side,
                                          std::size_t most) {
  std::vector<std::uint32_t> order(rows.begin(), rows.end());
  std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return side.priorities[row]; });
  std::set<std::uint32_t> subjects;
  std::erase_if(order, [&](std::uint32_t row) {
    return subjects.size() == most || !subjects.insert(side.subjects[row]).second;
  });
  std::ranges::sort(order);
  return order;
}

/// The grouping that sorts an excerpt's references: the cohort's own, or for `all` the first that can.
const Grouping& reference_grouping(const Cohorts& cohorts, std::uint32_t cohort) {
  const Grouping& own = cohorts.divisions()[cohorts.cohorts()[cohort].division].grouping;
  if (!own.attributes().empty()) return own;
  for (const auto& division : cohorts.divisions()) {
    if (!division.grouping.looks_at_kind_alone()) return division.grouping;
  }
  return own;
}

/// Each probe's kind: that of a mated pair if it has one, and otherwise of its first pair. `no_index` for
/// a probe that is not evaluated.
std::vector<std::uint32_t> kinds_of_probes(const Roster& roster, std::span<const Cell> mated) {
  const Pairs& pairs = roster.pairs();
  std::vector<std::uint32_t> kinds(pairs.probes->count, no_index);
  if (!pairs.listed) {
    std::ranges::transform(roster.probes.roles, kinds.begin(),
                           [](std::uint8_t role) { return (role & evaluated) != 0 ? 0 : no_index; });
    return kinds;
  }
  const auto meet = [&](Cell cell) {
    if (roster.status(cell).role != evaluated) return;
    for (const auto probe :
         {pairs.probe_of(cell), pairs.one_set ? pairs.reference_of(cell) : pairs.probe_of(cell)}) {
      if (kinds[probe] == no_index) kinds[probe] = pairs.kind_of(cell);
    }
  };
  std::ranges::for_each(mated, meet);
  for (std::uint32_t entry = 0; entry < pairs.columns(); ++entry) meet({0, entry});
  return kinds;
}

/// The non-mated scores of `rows` against `columns`, row by row.
std::vector<double> excerpt_scores(const Roster& roster, std::span<const std::uint32_t> rows,
                                   std::span<const std::uint32_t> columns, const ScoreSource& source) {
  const Pairs& pairs = roster.pairs();
  std::vector<Cell> cells;
  std::vector<std::size_t> places;
  const auto place_of = [](std::span<const std::uint32_t> chosen, std::size_t count) {
    std::vector<std::uint32_t> place(count, no_index);
    for (std::uint32_t i = 0; i < chosen.size(); ++i) place[chosen[i]] = i;
    return place;
  };
  const auto row_place = place_of(rows, pairs.probes->count);
  const auto column_place = place_of(columns, pairs.references->count);
  const auto offer = [&](std::uint32_t probe, std::uint32_t reference, Cell cell) {
    if (row_place[probe] == no_index || column_place[reference] == no_index) return;
    if (const auto status = roster.status(cell); status.mated || status.role != evaluated) return;
    cells.push_back(cell);
    places.push_back(row_place[probe] * columns.size() + column_place[reference]);
  };
  for (std::uint32_t entry = 0; pairs.listed && entry < pairs.columns(); ++entry) {
    offer(pairs.probe[entry], pairs.reference[entry], {0, entry});
    if (pairs.one_set) offer(pairs.reference[entry], pairs.probe[entry], {0, entry});
  }
  for (const auto row : rows.first(pairs.listed ? 0 : rows.size())) {
    for (const auto column : columns)
      offer(row, column, pairs.one_set && row > column ? Cell{column, row} : Cell{row, column});
  }
  std::vector<double> scores(rows.size() * columns.size(), undefined);
  const auto picked = pick_similarities(source, 1, cells);
  for (std::size_t i = 0; i < cells.size(); ++i) scores[places[i]] = picked[i];
  return scores;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> probes_by_cohort(const Cohorts& cohorts) {
  const auto kinds = kinds_of_probes(cohorts.roster(), cohorts.mated());
  std::vector<std::vector<std::uint32_t>> probes(cohorts.cohorts().size());
  for (std::uint32_t probe = 0; probe < kinds.size(); ++probe) {
    if (kinds[probe] == no_index) continue;
    for (const auto& division : cohorts.divisions()) {
      const Grouping& grouping = division.grouping;
      if (division.role != evaluated || grouping.looks_at_reference_alone()) continue;
      const auto cohort =
          division.cohort_at[grouping.probes[probe].offset + grouping.kind_offsets[kinds[probe]]];
      if (cohort != no_index) probes[cohort].push_back(probe);
    }
  }
  return probes;
}

CohortSearches::CohortSearches(const Roster& roster, const std::vector<Search>& searches,
                               std::vector<std::uint32_t> probes)
    : roster_(&roster), searches_(&searches), probes_(std::move(probes)) {
  std::ranges::stable_sort(probes_, std::greater(), [&](std::uint32_t probe) {
    return searches[probe].mate != below_all ? above_all : searches[probe].non_mate;
  });
  for (const auto probe : probes_) {
    const Search& search = searches[probe];
    std::uint32_t rank = search.lost ? MB_RANK_MISSED : static_cast<std::uint32_t>(search.rivals.size() + 1);
    if (search.mate == below_all) rank = MB_RANK_NO_MATE;
    if (!search.rivals.empty()) contested_.push_back(static_cast<std::uint32_t>(unweighted_.size()));
    unweighted_.push_back({score_of(search.mate), score_of(search.non_mate), rank, 1});
    subjects_.push_back(roster.probes.subjects[probe]);
  }
}

CohortSearches::Counts CohortSearches::count(bool mated) const {
  SubjectSums searches(roster_->subjects.size());
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    if ((unweighted_[i].rank != MB_RANK_NO_MATE) == mated) searches.add(subjects_[i], 1);
  }
  return {static_cast<std::uint64_t>(searches.sum_of_powers(1)), searches.subjects().size(),
          searches.effective_subjects()};
}

mb_searches CohortSearches::evidence(const SubjectWeights& weight, Scratch& scratch) const {
  if (weight.weights == nullptr) return {unweighted_.data(), unweighted_.size()};
  auto& items = scratch.searches;
  if (items.empty()) items = unweighted_;
  if (std::exchange(scratch.lane, weight.lane) != weight.lane) {
    for (std::size_t i = 0; i < items.size(); ++i) items[i].weight = weight(subjects_[i]);
    for (const auto i : contested_) {
      items[i].rank = 1;
      for (const auto rival : (*searches_)[probes_[i]].rivals) items[i].rank += weight(rival);
    }
  }
  return {items.data(), items.size()};
}

Excerpt::Excerpt(const Cohorts& cohorts, std::uint32_t cohort, std::span<const std::uint32_t> probes,
                 const System& system) {
  constexpr std::size_t most_probes = 48;
  constexpr std::size_t most_references = 400;
  const Roster& roster = cohorts.roster();
  const Pairs& pairs = cohorts.pairs();
  const auto rows = seeded_samples(probes, roster.probes, most_probes);
  std::vector<std::uint32_t> gallery(pairs.references->count);
  std::iota(gallery.begin(), gallery.end(), 0);
  std::erase_if(gallery, [&](std::uint32_t row) { return (roster.references.roles[row] & evaluated) == 0; });
  const auto columns = seeded_samples(gallery, roster.references, most_references);
  scores_ = excerpt_scores(roster, rows, columns, *system.source);
  for (const auto row : rows) subjects_.push_back(roster.probes.subjects[row]);

  const Grouping& grouping = reference_grouping(cohorts, cohort);
  std::array<TupleTable, 1> table{{{pairs.references->count}}};
  for (const auto& attribute : grouping.attributes()) {
    if (auto labels = column_of(*pairs.references, without_side(attribute.name)))
      table[0].columns.push_back(std::move(*labels));
  }
  const Tuples tuples = tuples_of(table);
  for (const auto column : columns) reference_cohorts_.push_back(tuples.codes[0][column]);
}

mb_excerpt Excerpt::evidence(const SubjectWeights& weight, std::vector<std::uint32_t>& scratch) const {
  scratch.resize(subjects_.size());
  std::ranges::transform(subjects_, scratch.begin(), weight);
  return {sizeof(mb_excerpt),        scores_.data(), subjects_.size(), reference_cohorts_.size(),
          reference_cohorts_.data(), scratch.data()};
}

}  // namespace matchbench
