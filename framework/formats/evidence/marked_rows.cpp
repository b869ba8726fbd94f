// An unused column may mark rows that are not what they would count as: failed comparisons, attacks, or pairs
// of one person's two eyes. Whatever it is called, those rows' scores show it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/text.hpp"
#include "formats/evidence/checks.hpp"
#include "formats/evidence/spread.hpp"

namespace matchbench {
namespace {

struct Classes {
  Spread non_mated, mated;

  void add(const Classes& more) {
    non_mated.add(more.non_mated);
    mated.add(more.mated);
  }
};

/// The rows that a column marks, and the rest.
struct Split {
  Classes marked, rest;

  /// How far the marked mated pairs lie along the way from the other mated pairs to the non-mated ones, or 0
  /// if that may be chance.
  double towards_non_mated() const {
    constexpr double fewest = 10;
    if (std::min({marked.mated.count, rest.mated.count, rest.non_mated.count}) < fewest) return 0;
    if (!means_differ(marked.mated, rest.mated)) return 0;
    return (marked.mated.mean() - rest.mated.mean()) / (rest.non_mated.mean() - rest.mated.mean());
  }

  /// Whether the marked rows all have one round score, which is a better match than any other.
  bool marks_best_score() const {
    Spread own = marked.non_mated;
    own.add(marked.mated);
    constexpr double fewest = 30;
    const bool round = own.least == own.most && own.most == std::round(own.most);
    if (marked.non_mated.count == 0 || !round || rest.mated.count == 0 || rest.non_mated.count < fewest)
      return false;
    return rest.mated.mean() > rest.non_mated.mean()
               ? own.most > std::max(rest.mated.most, rest.non_mated.most)
               : own.least < std::min(rest.mated.least, rest.non_mated.least);
  }
};

class MarkChecker {
 public:
  MarkChecker(const Listing& listing, const TableRows& rows, const Reading& table)
      : rows_(rows), table_(table), tuples_(listing.pairs.kinds.count) {
    for (std::uint32_t entry = 0; entry < listing.size(); ++entry) {
      Classes& classes = tuples_[listing.pairs.kind[entry]];
      (is_mated(listing.pairs, entry) ? classes.mated : classes.non_mated).add(listing.scores[0][entry]);
    }
  }

  void check_values(const Column& column, bool by_subjects) const {
    constexpr std::size_t most_values = 100;
    const Labels& labels = rows_.labels(column);
    std::vector<Split> splits;
    for (std::size_t value = 0; value < std::min(labels.names.size(), most_values); ++value)
      splits.push_back(split_by([&](std::size_t tuple) { return labels.codes[tuple] == value; }));
    // A column that describes mated pairs alone, such as the time between samples, marks no attacks.
    const bool of_both = std::ranges::any_of(splits, [](const Split& split) {
      return split.marked.mated.count > 0 && split.marked.non_mated.count > 0;
    });
    for (std::size_t value = 0; value < splits.size(); ++value) {
      const Split& split = splits[value];
      const std::string rows =
          fmt::format("the rows with {} in {}", shown(labels.names[value]), shown(column.name));
      if (split.marks_best_score()) {
        const std::string score = fmt::format("{}", split.marked.non_mated.most);
        refuse(fmt::format("{} all have the score {}, which would be the best match of all", rows, score),
               "if those comparisons failed, state " + setting("failure", score), column);
      }
      if (by_subjects && of_both && split.marked.non_mated.count == 0 && split.towards_non_mated() > 0.25) {
        refuse(rows + " would all count as mated, but their scores are less alike than other mated pairs'",
               "if they are forgeries or other attacks, state " +
                   setting("omit", column.name, labels.names[value]),
               column);
      }
    }
  }

  void check_sides(const Column& probe, const Column& reference) const {
    const Labels& first = rows_.labels(probe);
    const Labels& second = rows_.labels(reference);
    if (!(split_by([&](std::size_t tuple) { return first[tuple] != second[tuple]; }).towards_non_mated() >
          0.75))
      return;
    refuse(
        fmt::format("pairs of one subject that differ in {} and {} score as non-mated pairs do, yet would "
                    "count as mated",
                    shown(probe.name), shown(reference.name)),
        "if those name an eye, a finger or a hand, state " +
            together(settings("names", {{"probe_finger", probe.name}, {"reference_finger", reference.name}}),
                     setting("instances", "distinct")),
        probe);
  }

 private:
  template <class Test>
  Split split_by(const Test& is_marked) const {
    Split split;
    for (std::size_t tuple = 0; tuple < tuples_.size(); ++tuple)
      (is_marked(tuple) ? split.marked : split.rest).add(tuples_[tuple]);
    return split;
  }

  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy, const Column& column) const {
    throw InputError(cause, table_.sheet.locate_header(),
                     fmt::format("{}; if not, {}", remedy, setting("ignore", column.name)));
  }

  const TableRows& rows_;
  const Reading& table_;
  std::vector<Classes> tuples_;  ///< Of the group `kind`.
};

}  // namespace

void refuse_marked_rows(const Listing& listing, const TableRows& rows, const Reading& table) {
  const ColumnList columns = columns_where(table.columns, &Column::watched);
  // A column of truth is the user's word on each pair.
  const bool by_subjects = !table.has(ColumnRole::truth);
  const MarkChecker checker(listing, rows, table);
  for (const Column* probe : columns) {
    for (const Column* reference : columns) {
      const auto& first = probe->sided;
      const auto& second = reference->sided;
      if (by_subjects && first && second && first->side < second->side && first->rest == second->rest)
        checker.check_sides(*probe, *reference);
    }
  }
  for (const Column* column : columns) checker.check_values(*column, by_subjects && !column->sided);
}

}  // namespace matchbench
