// A set of pairs sorted into cohorts: all that is known before any score is.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "protocol/grouping.hpp"
#include "protocol/roster.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

struct Cohort {
  std::string name;
  std::uint32_t division;
  std::uint64_t mated = 0, non_mated = 0;
  /// Distinct subjects: in any pair, and in a mated pair. Without subject ids, each pair is its own.
  std::uint64_t subjects = 0, mated_subjects = 0;
  std::uint64_t subject_pairs = 0;  ///< Distinct non-mated ones; estimated in a long list.
};

/// The references with which a class of probes forms non-mated pairs of one cohort.
struct Route {
  std::uint32_t cohort, column_class;
};

/// A grouping applied to the pairs of one role.
struct Division {
  Grouping grouping;
  Role role = evaluated;
  bool crossed = false;     ///< The cells of an FMR matrix.
  bool both_sides = false;  ///< Each pair of one set against itself is also seen with its sides swapped.

  std::vector<std::uint32_t> cohort_at;  ///< From the grouping's numbers to cohorts that hold a pair.
  std::uint32_t first = 0, count = 0;    ///< Its cohorts.

  /// For a grid: samples that are alike in labels, yoke and role share a class.
  std::vector<std::uint32_t> row_classes, column_classes;
  std::vector<std::vector<Route>> routes;  ///< By row class.
  std::vector<std::vector<std::uint32_t>> class_rows, class_columns;
  std::vector<std::vector<std::uint32_t>> class_subjects, class_priorities;  ///< Of `class_columns`.
};

/// The finest crossing of some of a grid's FMR matrices: samples share a class if they do in each of them.
struct Crossing {
  std::vector<std::uint32_t> divisions;
  std::vector<std::uint32_t> row_classes, column_classes;
  std::vector<std::uint32_t> rows, columns;  ///< One sample of each class.
};

/// The non-mated entries of a stretch of a list, by cohort.
struct ListPart {
  struct Run {
    std::uint32_t cohort, end;
  };
  Buffer<std::uint16_t> listed;  ///< Empty if the offsets are 0, 1, 2 and so on.
  std::vector<Run> runs;

  /// Of the runs' entries, from the stretch's start.
  std::span<const std::uint16_t> offsets() const;
};

class Cohorts {
 public:
  /// The cohort of all evaluated pairs.
  static constexpr std::uint32_t all = 0;

  struct Request {
    std::vector<std::vector<AttributeName>> groupings;
    bool development = false;  ///< Adds the cohort `development`.
    bool fmr_matrices = false;
    bool subject_pairs = false;
    std::uint32_t part_size =
        0;                     ///< The entries in each part of a list; 0 for the most that is read at once.
    std::uint64_t memory = 0;  ///< Mated pairs that cannot fit in this are refused before they are listed.
  };
  Cohorts(std::shared_ptr<const Roster> roster, const Request& request);

  const Roster& roster() const { return *roster_; }
  const Pairs& pairs() const { return roster_->pairs(); }
  std::span<const Cohort> cohorts() const { return cohorts_; }
  std::span<const Division> divisions() const { return divisions_; }
  std::span<const Crossing> crossings() const { return crossings_; }
  std::uint32_t development() const { return development_; }  ///< Or `no_index`.
  std::span<const Cell> mated() const { return mated_; }      ///< Of either role, in the order of cells.
  /// Whether it is `all` or `development`, which hold every pair of their role.
  bool whole(std::uint32_t cohort) const { return cohort == all || cohort == development_; }
  const Division& division_of(std::uint32_t cohort) const { return divisions_[cohorts_[cohort].division]; }
  std::uint32_t part_size() const { return part_size_; }
  const ListPart& part(std::uint32_t first_entry) const { return parts_[first_entry / part_size_]; }

  /// A grouping of at most `most` cohorts that holds each of the non-mated pairs of `all` once, or null.
  const Division* covering_division(std::size_t most) const;

  /// Calls `visit(cohort)` for each cohort of the pair at `cell`, whose role is `role`: twice for a cohort
  /// that sees it from both sides.
  template <class Visit>
  void for_each_cohort(Cell cell, std::uint8_t role, const Visit& visit) const {
    for (const auto& division : divisions_) {
      if (division.role == role) for_each_cohort(division, cell, visit);
    }
  }
  template <class Visit>
  void for_each_cohort(const Division& division, Cell cell, const Visit& visit) const {
    if (division.grouping.attributes().empty()) return visit(division.first);
    const std::uint32_t probe = pairs().probe_of(cell);
    const std::uint32_t reference = pairs().reference_of(cell);
    const auto see = [&](std::uint32_t number) {
      if (number != no_index) visit(division.cohort_at[number]);
    };
    see(division.grouping.cohort_of(probe, reference, pairs().kind_of(cell)));
    if (division.both_sides) see(division.grouping.cohort_of(reference, probe, pairs().kind_of(cell)));
  }

  /// Calls `visit(cohort, pair)` for each of `pairs` in turn and its cohorts in `division`, whatever its
  /// role.
  template <class Visit>
  void deal(const Division& division, std::span<const KeyedPair> pairs, const Visit& visit) const {
    // Looking up many pairs before visiting any lets their cache misses overlap.
    std::array<std::array<std::uint32_t, 2>, 256> found{};
    for (std::size_t first = 0; first < pairs.size(); first += found.size()) {
      const auto some = pairs.subspan(first, std::min(found.size(), pairs.size() - first));
      look_up(division, some, found);
      for (std::size_t i = 0; i < some.size(); ++i) {
        for (const std::uint32_t cohort : found[i]) {
          if (cohort != no_index) visit(cohort, some[i]);
        }
      }
    }
  }
  /// Of a grid: calls `visit(cohort, subject, cells)` for the cells that the routes of `division` reach
  /// although both their samples are that subject's.
  using OverlapVisit = std::function<void(std::uint32_t, std::uint32_t, std::uint64_t)>;
  void for_each_overlap(const Division& division, const OverlapVisit& visit) const;

 private:
  void add_division(std::span<const AttributeName> attributes, Role role, bool crossed);
  /// Gives a cohort to each of a division's numbers that has pairs, and `all` and `development` always.
  void number_cohorts(std::uint32_t index, std::span<const std::uint64_t> mated,
                      std::span<const std::uint64_t> non_mated);
  /// Each pair's cohort or `no_index`, and likewise with its sides swapped.
  void look_up(const Division& division, std::span<const KeyedPair> some,
               std::span<std::array<std::uint32_t, 2>> found) const;
  std::vector<std::uint64_t> count_mated(const Division& division) const;
  /// Each cohort's subjects that have a mated pair in it, with repeats.
  std::vector<std::vector<std::uint32_t>> mated_subjects() const;

  // In grid_census.cpp and list_census.cpp.
  void find_grid_mates(std::uint64_t memory);
  void count_grid(std::uint32_t index);
  void cross_matrices();
  void count_grid_subjects();
  void count_list();
  void count_list_subjects(bool with_pairs);

  std::shared_ptr<const Roster> roster_;
  std::vector<Division> divisions_;
  std::vector<Crossing> crossings_;
  std::vector<Cohort> cohorts_;
  std::uint32_t development_ = no_index;
  Buffer<Cell> mated_;
  std::uint32_t part_size_;
  std::vector<ListPart> parts_;
};

}  // namespace matchbench
