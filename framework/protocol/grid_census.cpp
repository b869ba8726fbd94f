// Counts a grid's pairs by cohort in closed form, without visiting its non-mated cells.
#include <fmt/core.h>

#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "base/parallel.hpp"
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

/// One side's samples in the order of their subjects.
class SamplesBySubject {
 public:
  SamplesBySubject(const Side& side, std::size_t subjects)
      : starts_(subjects + 2), samples_(side.subjects.size()) {
    for (const auto subject : side.subjects) ++starts_[subject + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t sample = 0; sample < samples_.size(); ++sample)
      samples_[starts_[side.subjects[sample] + 1]++] = sample;
  }

  std::span<const std::uint32_t> of(std::uint32_t subject) const {
    return std::span(samples_).subspan(starts_[subject], starts_[subject + 1] - starts_[subject]);
  }

 private:
  std::vector<std::uint32_t> starts_, samples_;
};

/// One sample that stands for `count` of its class.
struct Alike {
  std::uint32_t sample;
  std::uint64_t count;
};

void gather_alike(std::span<const std::uint32_t> samples, std::span<const std::uint32_t> classes,
                  std::vector<Alike>& groups) {
  groups.clear();
  for (const auto sample : samples) {
    if (classes[sample] == no_index) continue;
    const auto group =
        std::ranges::find(groups, classes[sample], [&](Alike one) { return classes[one.sample]; });
    ++(group != groups.end() ? *group : groups.emplace_back(Alike{sample, 0})).count;
  }
}

/// `for_each_overlap`, with the grouping's numbers in place of cohorts.
void visit_overlap(const Roster& roster, const Division& division, const Cohorts::OverlapVisit& visit) {
  const SamplesBySubject probes(roster.probes, roster.subjects.size());
  const SamplesBySubject references(roster.references, roster.subjects.size());
  std::vector<Alike> rows;
  std::vector<Alike> columns;
  for (std::uint32_t subject = 0; subject < roster.subjects.size(); ++subject) {
    gather_alike(probes.of(subject), division.row_classes, rows);
    gather_alike(references.of(subject), division.column_classes, columns);
    for (const Alike row : rows) {
      for (const Alike column : columns) {
        const std::uint32_t number = division.grouping.cohort_of(row.sample, column.sample, 0);
        if (number != no_index && roster.probes.yokes[row.sample] == roster.references.yokes[column.sample])
          visit(number, subject, row.count * column.count);
      }
    }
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

/// Probes and references that all meet.
struct ClassPair {
  std::span<const std::uint32_t> rows, columns;
};

/// The pairs of subjects within each yoke, added up. Two subjects who meet in several yokes count in each.
std::uint64_t yoked_subject_pairs(const Roster& roster, std::span<const ClassPair> blocks) {
  const auto yoke_of = [&](ClassPair block) { return roster.probes.yokes[block.rows[0]]; };
  if (std::ranges::adjacent_find(blocks, std::not_equal_to(), yoke_of) == blocks.end()) return UINT64_MAX;
  std::map<std::uint32_t, std::array<std::set<std::uint32_t>, 2>> yokes;
  for (const ClassPair block : blocks) {
    auto& [probes, references] = yokes[yoke_of(block)];
    for (const auto row : block.rows) probes.insert(roster.probes.subjects[row]);
    for (const auto column : block.columns) references.insert(roster.references.subjects[column]);
  }
  std::uint64_t pairs = 0;
  for (const auto& [yoke, sides] : yokes) {
    const auto either =
        std::ranges::count_if(sides[0], [&others = sides[1]](auto one) { return others.contains(one); });
    pairs += pairs_of_subjects(sides[0].size(), sides[1].size(), either);
  }
  return pairs;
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
  const SamplesBySubject references(roster_->references, roster_->subjects.size());
  std::uint64_t cells = 0;
  for (const auto subject : probe_subjects) cells += references.of(subject).size();
  if (pairs().one_set) cells /= 2;
  check_room_for_mates(cells, memory);

  mated_.reserve(cells);
  // Comparing hashes first spares most comparisons of text.
  const auto hashes = [&](const Samples& side) {
    std::vector<std::size_t> values;
    for (const auto& id : std::span(side.ids).first(pairs().one_set ? 0 : side.ids.size()))
      values.push_back(std::hash<std::string>()(id));
    return values;
  };
  const auto probe_hashes = hashes(*pairs().probes);
  const auto reference_hashes = hashes(*pairs().references);
  const bool named = pairs().has_sample_ids();
  for (std::uint32_t row = 0; row < probe_subjects.size(); ++row) {
    for (const std::uint32_t column : references.of(probe_subjects[row])) {
      const bool no_pair = pairs().one_set ? column <= row
                                           : named && probe_hashes[row] == reference_hashes[column] &&
                                                 pairs().probes->ids[row] == pairs().references->ids[column];
      if (!no_pair && roster_->mated_role({row, column}) != 0) mated_.push_back({row, column});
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
  visit_overlap(*roster_, division,
                [&](std::uint32_t number, std::uint32_t /*subject*/, std::uint64_t cells) {
                  non_mated[number] -= cells;
                });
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

void Cohorts::for_each_overlap(const Division& division, const OverlapVisit& visit) const {
  visit_overlap(*roster_, division, [&](std::uint32_t number, std::uint32_t subject, std::uint64_t cells) {
    const std::uint32_t cohort = division.cohort_at[number];
    if (cohort != no_index && cohorts_[cohort].non_mated > 0) visit(cohort, subject, cells);
  });
}

void Cohorts::count_grid_subjects() {
  std::vector<std::vector<ClassPair>> blocks(cohorts_.size());
  for (const auto& division : divisions_) {
    for (std::uint32_t row_class = 0; row_class < division.routes.size(); ++row_class) {
      for (const Route route : division.routes[row_class])
        blocks[route.cohort].push_back(
            {division.class_rows[row_class], division.class_columns[route.column_class]});
    }
  }
  const auto mates = mated_subjects();
  for_each_index(cohorts_.size(), [&](std::size_t index) {
    SubjectSet set(roster_->subjects.size());
    for (const auto subject : mates[index]) set.add(subject, SubjectSet::mate);
    for (const auto [rows, columns] : blocks[index]) {
      for (const auto row : rows) set.add(roster_->probes.subjects[row], SubjectSet::probe);
      for (const auto column : columns) set.add(roster_->references.subjects[column], SubjectSet::reference);
    }
    Cohort& cohort = cohorts_[index];
    set.describe(cohort);
    cohort.subject_pairs =
        std::min({cohort.subject_pairs, cohort.non_mated, yoked_subject_pairs(*roster_, blocks[index])});
  });
}

}  // namespace matchbench
