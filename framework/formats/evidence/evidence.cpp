#include "formats/evidence/evidence.hpp"

#include "formats/evidence/checks.hpp"

namespace matchbench {
namespace {

bool is_worth_watching(const Column& column, const Reading& table) {
  constexpr std::size_t most_values = 40;
  if (!column.is_free() || column.is_fractions() || column.values.size() > most_values) return false;
  // Failures may be too few to have been seen yet.
  if (is_status_name(column.name) || column.is_truths()) return true;
  // Stacked systems show as repeats where there are ids, and a stated truth already says which pairs are
  // mated.
  const bool settled = table.has_ids() && (!table.has_subjects() || table.has(ColumnRole::truth));
  return !settled && !column.counts_rows && !column.name.empty() && !mentions_bookkeeping(column.name);
}

}  // namespace

std::vector<std::size_t> evidence_columns(Reading& table, TableUse use) {
  constexpr std::size_t most_watched = 12;
  std::size_t watched = 0;
  std::vector<std::size_t> needed;
  for (Column& column : table.columns) {
    column.watched =
        use.scored && table.sheet.headed && is_worth_watching(column, table) && ++watched <= most_watched;
    if (column.watched || column.role == ColumnRole::system || column.role == ColumnRole::truth ||
        column.role == ColumnRole::attack || table.is_filtered_by(column))
      needed.push_back(column.index);
  }
  return needed;
}

bool may_hold_decision(const Reading& table, TableUse use) {
  const ColumnList truths = table.truths();
  if (truths.empty() || truths.back()->standing <= Standing::certain) return false;
  return use.truth_elsewhere || truths.size() > 1 || truths[0]->standing != Standing::likely;
}

TableTruth weigh_rows(TableRows& rows, Reading& table, const ScoresRequest& request, TableUse use,
                      Notes& notes) {
  choose_rows(rows, table, request, notes);
  if (use.scored) refuse_named_systems(rows, table);
  TableTruth truth = settle_truth(rows, table, request, use, notes);
  if (request.attacks_non_mated && !table.has(ColumnRole::truth) && table.has(ColumnRole::attack)) {
    throw InputError("attacks can be made non-mated only in a table with a column of truth",
                     table.sheet.locate_header(), "add a column `mated`");
  }
  return truth;
}

void weigh_scores(const Listing& listing, const TableRows& rows, const Reading& table) {
  if (columns_where(table.columns, &Column::watched).empty()) return;
  refuse_unnamed_systems(listing, rows, table);
  refuse_marked_rows(listing, rows, table);
}

}  // namespace matchbench
