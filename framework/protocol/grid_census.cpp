// Counts a grid's pairs by cohort in closed form, without visiting its non-mated cells.
#include <fmt/core.h>

#include <map>
#include <numeric>

#include "base/text.hpp"
#include "matchbench/rate.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/subject_set.hpp"

namespace matchbench {
namespace {

struct SampleClass {
  std::uint32_t shared, yoke, offset;
  auto operator<=>(const SampleClass&) const = default;
};

/// Numbers the classes of the samples that have `role`. The others get `no_index`.
std::map<SampleClass, std::uint32_t> classify_samples(std::span<const Grouping::Part> parts, const Side& side,
                                                      Role role, std::vector<std::uint32_t>& classes,
                                                      std::vector<std::vector<std::uint32_t>>& members) {
  std::map<SampleClass, std::uint32_t> numbers;
  classes.assign(parts.size(), no_index);
  for (std::uint32_t row = 0; row < parts.size(); ++row) {
    if ((side.roles[row] & role) == 0) continue;
    const SampleClass key{parts[row].shared, side.yokes[row], parts[row].offset};
    classes[row] = numbers.try_emplace(key, numbers.size()).first->second;
    members.resize(numbers.size());
    members[classes[row]].push_back(row);
  }
  return numbers;
}

/// Calls `visit(number, subject)` for the cells among `mated` and `uncounted` that the routes reach.
template <class Visit>
void visit_overlap(const Roster& roster, const Division& division, std::span<const Cell> mated,
                   std::span<const Cell> uncounted, const Visit& visit) {
  const auto see = [&](std::uint32_t probe, std::uint32_t reference) {
    const bool reached = division.row_classes[probe] != no_index &&
                         division.column_classes[reference] != no_index &&
                         roster.probes.yokes[probe] == roster.references.yokes[reference];
    const std::uint32_t number = reached ? division.grouping.cohort_of(probe, reference, 0) : no_index;
    if (number != no_index) visit(number, roster.probes.subjects[probe]);
  };
  for (const Cell cell : uncounted) see(cell.row, cell.column);
  for (const Cell cell : mated) {
    see(cell.row, cell.column);
    if (roster.pairs().one_set) see(cell.column, cell.row);
  }
}

/// Splits `classes`, which may be empty, by `parts`, and gives a sample of each.
std::vector<std::uint32_t> split_classes(std::vector<std::uint32_t>& classes,
                                         std::span<const Grouping::Part> parts) {
  std::map<std::pair<std::uint32_t, Grouping::Part>, std::uint32_t> numbers;
  std::vector<std::uint32_t> samples;
  classes.resize(parts.size());
  for (std::uint32_t row = 0; row < parts.size(); ++row) {
    const auto [entry, added] = numbers.try_emplace({classes[row], parts[row]}, numbers.size());
    classes[row] = entry->second;
    if (added) samples.push_back(row);
  }
  return samples;
}

void check_room_for_mates(std::uint64_t cells, std::uint64_t memory) {
  constexpr std::uint64_t bytes_a_pair = 32;
  if (cells * bytes_a_pair > std::max<std::uint64_t>(memory, 1U << 28U)) {
    throw InputError(fmt::format("there are about {} mated pairs, which need over {} MiB of memory",
                                 with_commas(cells), cells * bytes_a_pair >> 20U),
                     {}, "check that the subject column names people; otherwise raise --memory");
  }
}

}  // namespace

void Cohorts::find_grid_mates(std::uint64_t memory) {
  const auto& probe_subjects = roster_->probes.subjects;
  const auto& reference_subjects = roster_->references.subjects;
  std::vector<std::uint32_t> starts(roster_->subjects.size() + 2);
  for (const auto subject : reference_subjects) ++starts[subject + 2];
  std::uint64_t cells = 0;
  for (const auto subject : probe_subjects) cells += starts[subject + 2];
  if (pairs().one_set) cells /= 2;
  check_room_for_mates(cells, memory);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> columns(reference_subjects.size());
  for (std::uint32_t column = 0; column < columns.size(); ++column)
    columns[starts[reference_subjects[column] + 1]++] = column;

  mated_.reserve(cells);
  const bool named = pairs().has_sample_ids();
  // Comparing hashes first spares most comparisons of text.
  const auto hashes = [](const Samples& side) {
    std::vector<std::size_t> values;
    for (const auto& id : side.ids) values.push_back(std::hash<std::string>()(id));
    return values;
  };
  const auto probe_hashes = hashes(*pairs().probes);
  const auto reference_hashes = hashes(*pairs().references);
  for (std::uint32_t row = 0; row < probe_subjects.size(); ++row) {
    for (auto at = starts[probe_subjects[row]]; at < starts[probe_subjects[row] + 1]; ++at) {
      const std::uint32_t column = columns[at];
      if (pairs().one_set && column < row) continue;
      const bool self = pairs().one_set ? row == column
                                        : named && probe_hashes[row] == reference_hashes[column] &&
                                              pairs().probes->ids[row] == pairs().references->ids[column];
      // A mated pair that is left out must not be taken for a non-mated one, any more than a sample and
      // itself.
      const bool counts = !self && roster_->mated_role({row, column}) != 0;
      (counts ? mated_ : uncounted_).push_back({row, column});
      if (!counts && !self && pairs().one_set) uncounted_.push_back({column, row});
    }
  }
}

void Cohorts::count_grid(std::uint32_t index) {
  Division& division = divisions_[index];
  const Grouping& grouping = division.grouping;
  const auto rows = classify_samples(grouping.probes, roster_->probes, division.role, division.row_classes,
                                     division.class_rows);
  const auto columns = classify_samples(grouping.references, roster_->references, division.role,
                                        division.column_classes, division.class_columns);
  for (const auto& members : division.class_columns) {
    auto& subjects = division.class_subjects.emplace_back();
    auto& priorities = division.class_priorities.emplace_back();
    for (const auto column : members) {
      subjects.push_back(roster_->references.subjects[column]);
      priorities.push_back(roster_->references.priorities[column]);
    }
  }
  std::vector<std::uint64_t> non_mated(grouping.size());
  division.routes.resize(rows.size());
  for (const auto& [row, row_class] : rows) {
    for (auto column = columns.lower_bound({row.shared, row.yoke, 0});
         column != columns.end() && column->first.shared == row.shared && column->first.yoke == row.yoke;
         ++column) {
      const std::uint32_t number = row.offset + column->first.offset;
      non_mated[number] +=
          division.class_rows[row_class].size() * division.class_columns[column->second].size();
      division.routes[row_class].push_back({number, column->second});
    }
  }
  visit_overlap(*roster_, division, mated_, uncounted_,
                [&](std::uint32_t number, auto) { --non_mated[number]; });
  if (pairs().one_set && !division.both_sides) {
    for (auto& count : non_mated) count /= 2;
  }

  number_cohorts(index, count_mated(division), non_mated);
  for (auto& routes : division.routes) {
    std::erase_if(routes, [&](Route route) { return non_mated[route.cohort] == 0; });
    for (auto& route : routes) route.cohort = division.cohort_at[route.cohort];
  }
}

void Cohorts::cross_matrices() {
  // Counts for each pair of classes should stay in the cache.
  constexpr std::size_t most_class_pairs = 16384;
  for (std::uint32_t index = 0; index < divisions_.size(); ++index) {
    if (!divisions_[index].crossed) continue;
    const auto crossed = [&](Crossing crossing) {
      crossing.divisions.push_back(index);
      crossing.rows = split_classes(crossing.row_classes, divisions_[index].grouping.probes);
      crossing.columns = split_classes(crossing.column_classes, divisions_[index].grouping.references);
      return crossing;
    };
    if (crossings_.empty()) crossings_.emplace_back();
    Crossing finer = crossed(crossings_.back());
    if (finer.rows.size() * finer.columns.size() <= most_class_pairs) {
      crossings_.back() = std::move(finer);
    } else {
      crossings_.push_back(crossed({}));
    }
  }
}

void Cohorts::for_each_overlap(const Division& division,
                               const std::function<void(std::uint32_t, std::uint32_t)>& visit) const {
  visit_overlap(*roster_, division, mated_, uncounted_, [&](std::uint32_t number, std::uint32_t subject) {
    const std::uint32_t cohort = division.cohort_at[number];
    if (cohort != no_index && cohorts_[cohort].non_mated > 0) visit(cohort, subject);
  });
}

void Cohorts::count_grid_subjects() {
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> blocks(cohorts_.size());
  for (const auto& division : divisions_) {
    for (std::uint32_t row_class = 0; row_class < division.routes.size(); ++row_class) {
      for (const Route route : division.routes[row_class])
        blocks[route.cohort].emplace_back(row_class, route.column_class);
    }
  }
  const auto mates = mated_subjects();
  for (std::uint32_t index = 0; index < cohorts_.size(); ++index) {
    const Division& division = divisions_[cohorts_[index].division];
    SubjectSet set(roster_->subjects.size());
    for (const auto subject : mates[index]) set.add(subject, SubjectSet::mate);
    std::uint64_t cells = 0;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    for (const auto& [row_class, column_class] : blocks[index]) {
      for (const auto row : division.class_rows[row_class])
        set.add(roster_->probes.subjects[row], SubjectSet::probe);
      for (const auto column : division.class_columns[column_class]) {
        set.add(roster_->references.subjects[column], SubjectSet::reference);
      }
      rows += division.class_rows[row_class].size();
      columns += division.class_columns[column_class].size();
      cells += division.class_rows[row_class].size() * division.class_columns[column_class].size();
    }
    set.describe(cohorts_[index]);
    // A yoke leaves only some blocks of the grid, and about that share of the pairs of subjects.
    auto& subject_pairs = cohorts_[index].subject_pairs;
    if (cells > 0)
      subject_pairs =
          std::max<std::uint64_t>(1, mb::Wide{subject_pairs} * cells / (mb::Wide{rows} * columns));
    subject_pairs = std::min(subject_pairs, cohorts_[index].non_mated);
  }
}

}  // namespace matchbench
