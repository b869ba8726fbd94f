// A report's charts: their colours, their files, and their places in the page.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "report/charts/chart.hpp"
#include "report/charts/drawing.hpp"
#include "report/page/html.hpp"
#include "report/results/view.hpp"

namespace matchbench {

class ChartList {
 public:
  explicit ChartList(const ResultsView& view);

  /// The same for a name wherever it appears.
  Pen cohort_pen(const std::string& cohort);
  Pen system_pen(const std::string& system);
  /// The chart's trace for a cohort, which is added when it is first asked for.
  Trace& cohort_trace(Chart& chart, const std::string& cohort, Mark mark);
  /// A cohort's label behind its colour.
  Html swatched(const std::string& cohort);

  /// Takes those that have points, and gives markup that holds places for them under `explanation`.
  Html add(const std::string& heading, const std::string& explanation, std::vector<Chart> charts);
  [[nodiscard]] const std::vector<Chart>& all() const { return charts_; }

  /// Puts the drawings in their places, with their `numbers` and PDFs to download, for as long as the page
  /// has room.
  [[nodiscard]] std::string fill(std::string_view page, const std::vector<Drawing>& drawings,
                                 const std::vector<std::string>& numbers) const;

 private:
  std::vector<std::string> cohorts_, systems_;
  std::vector<Chart> charts_;
  std::set<std::string> names_;
};

/// `chart` if its traces can be told apart; otherwise several charts that share them out.
std::vector<Chart> in_panels(const Chart& chart, std::size_t traces_for_each_pen = 1);

/// Sets a log or probit axis to round limits that hold the positive values of `values`.
void fit_axis(Axis& axis, const std::vector<double>& values);

}  // namespace matchbench
