// The page's tables of metrics and of datasets.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "matchbench/abi.h"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_listed_rows = 100;

Html cut_short_note(std::size_t rows) {
  if (rows <= most_listed_rows) return {};
  return html("<p class=explain>These are the first {} of {} rows; results.json has them all.</p>",
              with_commas(most_listed_rows), with_commas(rows));
}

Html metric_cell(const ResultsView& view, const TableEntry& entry, Measure measure, HtmlTable& table) {
  if (entry.pooled) {
    const auto rate = pooled_rate(view, entry.system, entry.cohort, measure);
    if (!rate) return {};
    return figure_cell(figure_text(rate->estimate, measure), interval_text(rate->estimate, measure),
                       "only the pairs of two people of one cohort, pooled. `all` also has pairs across "
                       "cohorts, which are usually easier, so every cohort's FMR can be above it",
                       table, number_text(rate->errors) + " of " + number_text(rate->trials));
  }
  const auto* estimate = view.find(entry.system, entry.cohort, measure);
  if (estimate == nullptr) return {};
  if (measure.output->role == OutputRole::threshold)
    return html("<span class=exact>{}</span>{}",
                threshold_text(view, entry.system, entry.cohort, estimate->value),
                table.footnote(estimate->note));
  if (measure.output->type == MB_OUTPUT_COUNT) return value_text(estimate->value, measure);
  // A rate of successes repeats its metric's error rate, beside which the evidence stands.
  if (measure.output->role == OutputRole::success_rate &&
      rate_of(*measure.metric, measure.output->type, OutputRole::error_rate).metric != nullptr)
    return figure_text(*estimate, measure);
  return figure_cell(figure_text(*estimate, measure), interval_text(*estimate, measure), estimate->note,
                     table, counts_text(view, entry.system, entry.cohort, measure));
}

/// The system that all of `entries` are about, if there is one.
std::string corner_label(const ResultsView& view, const std::vector<TableEntry>& entries) {
  if (entries.empty() || entries.front().system != entries.back().system) return "System";
  return view.title("systems", entries.front().system);
}

/// `counts` are outputs of the metric of that name, to follow `columns`.
Html measures_table(const ResultsView& view, const std::vector<TableEntry>& entries,
                    const std::vector<Measure>& columns, bool one_metric,
                    const std::vector<std::string>& counts) {
  HtmlTable table(corner_label(view, entries));
  for (const auto& entry : entries) {
    if (!entry.heading.empty()) table.add_heading(entry.heading);
    const auto has_row = [&](Measure measure) {
      return entry.pooled ? pooled_rate(view, entry.system, entry.cohort, measure).has_value()
                          : view.find(entry.system, entry.cohort, measure) != nullptr;
    };
    if (std::ranges::none_of(columns, has_row) && !columns.empty()) continue;
    table.add_row(entry.label);
    for (const auto measure : columns) {
      const auto title = one_metric ? column_label(measure) : measure_label(measure);
      table.set(capitalised(title), metric_cell(view, entry, measure, table));
    }
    for (const auto& output : counts) {
      const double count = view.value(entry.system, entry.cohort, "counts", output);
      const bool always = output.ends_with("mated") && !output.starts_with("failed");
      const bool absent = !always && !(view.value(entry.system, "all", "counts", output) > 0);
      if (!std::isnan(count) && !absent) table.set(capitalised(output_label(output)), number_text(count));
    }
  }
  return table.markup();
}

/// The first featured metric that these rows have.
const MetricInfo* leading_metric(const ResultsView& view, const std::vector<TableEntry>& entries) {
  for (const Measure measure : view.featured()) {
    if (std::ranges::any_of(entries, [&](const TableEntry& entry) {
          return view.find(entry.system, entry.cohort, measure) != nullptr;
        }))
      return measure.metric;
  }
  return nullptr;
}

}  // namespace

Html figure_cell(const std::string& figure, const std::string& interval, const std::string& note,
                 HtmlTable& table, const std::string& counts) {
  const auto detail = html("{}{}", interval, around(counts, "<span>{}</span>"));
  return html(detail.empty() ? "{}{}{}" : "<b>{}</b>{}{}", figure, table.footnote(note),
              around(detail, "<small>{}</small>"));
}

Html metric_tables(const ResultsView& view, const std::vector<TableEntry>& entries) {
  const MetricInfo* leading = leading_metric(view, entries);
  std::vector<Measure> singles;
  Html lead;
  Html others;
  for (const auto& metric : view.results().metric_infos) {
    if (metric.outputs.size() == 1) {
      singles.push_back({&metric, metric.outputs.data()});
      continue;
    }
    std::vector<Measure> columns;
    for (const auto& output : metric.outputs) {
      if (!stands_under_a_rate({&metric, &output})) columns.push_back({&metric, &output});
    }
    const auto threshold = threshold_label(metric);
    const auto title = html("{} {} <code>{}</code>", capitalised(metric.title), threshold, metric.name);
    const bool first = leading == &metric;
    (first ? lead : others) +=
        folded(title, measures_table(view, entries, columns, true, {"subjects"}), first);
  }
  const std::vector<std::string> counts{"mated", "non_mated", "failed_mated", "failed_non_mated", "subjects"};
  if (!singles.empty())
    lead += folded("Overall accuracy", measures_table(view, entries, singles, false, counts), true);
  auto with_pairs = entries;
  std::erase_if(with_pairs, [&](const auto& entry) {
    return view.find(entry.system, entry.cohort, "counts", "mated") == nullptr;
  });
  const bool all_counted = std::ranges::all_of(with_pairs, [&](const auto& entry) {
    return std::ranges::any_of(
        singles, [&](Measure one) { return view.find(entry.system, entry.cohort, one) != nullptr; });
  });
  if (!all_counted)
    others += folded("Pairs", measures_table(view, with_pairs, {}, false, counts), lead.empty());
  return lead += others;
}

Html fmr_table(const ResultsView& view, const std::vector<TableEntry>& entries) {
  auto columns = view.featured();
  std::erase_if(columns, [](Measure measure) { return !is_fmr(measure); });
  return columns.empty() ? Html() : measures_table(view, entries, columns, false, {});
}

Html long_rows_table(const std::string& corner, const LongRows& rows,
                     const std::function<void(const LongRow&, HtmlTable&)>& fill) {
  std::vector<std::string> places;
  for (const auto& row : rows) add_distinct(places, row.place);
  HtmlTable table(corner);
  for (const auto& place : std::span(places).first(std::min(places.size(), most_listed_rows))) {
    table.add_row(term_label(place));
    for (const LongRow& row : rows) {
      if (row.place == place) fill(row, table);
    }
  }
  return table.markup() += cut_short_note(places.size());
}

Html dataset_table(const std::string& corner, const std::vector<const Dataset*>& datasets,
                   const Properties& known_keys) {
  HtmlTable table(corner);
  std::size_t rows = 0;
  for (const auto* dataset : datasets) {
    std::vector<std::string> keys;
    for (const auto& [name, value] : dataset->keys) {
      if (!known_keys.contains(name)) keys.push_back(value);
    }
    const std::size_t count = dataset_rows(*dataset);
    for (std::size_t row = 0; row < count && rows + row < most_listed_rows; ++row) {
      table.add_row(row == 0 ? join(keys, ", ") : "");
      for (const auto& [name, texts] : dataset->texts) {
        table.set(capitalised(output_label(name)),
                  name == "cause" ? prose(text_at(*dataset, name, row)) : text_at(*dataset, name, row), true);
      }
      for (const auto& [name, numbers] : dataset->numbers) {
        table.set(capitalised(output_label(name)), number_text(number_at(*dataset, name, row)));
      }
    }
    rows += count;
  }
  return table.markup() += cut_short_note(rows);
}

}  // namespace matchbench
