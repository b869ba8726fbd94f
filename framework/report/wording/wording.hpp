// Numbers and names as people read them. The tables on disk keep full precision.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/results/view.hpp"

namespace matchbench {

/// Counts in full, and other numbers to `digits` significant digits. An undefined number is a dash.
std::string number_text(double value, int digits = 4);
/// Never rounded to 0% or 100% unless it is.
std::string percent_text(double rate, int digits = 3);
/// A round rate, such as a target or a tick, without trailing zeros.
std::string short_percent(double rate);
std::string p_value_text(double p);
std::string verdict_label(Verdict verdict);

/// Whether it is shown in per cent: rates are, areas such as AUC are not.
bool is_rate(Measure measure);
std::string value_text(double value, Measure measure = {});
/// Its value or, if that would flatter, its one bound: `at least 12%`.
std::string figure_text(const Estimate& estimate, Measure measure = {});
/// A difference of two rates, in percentage points.
std::string points_text(double difference);
/// `4.1 points (interval 2 to 6.2)`.
std::string difference_text(const Estimate& difference, Measure measure);
/// With the fewest digits that are known to give the same counts.
std::string threshold_text(const ResultsView& view, const std::string& system, const std::string& cohort,
                           double threshold);
/// `low to high`, or nothing.
std::string interval_text(const Estimate& estimate, Measure measure = {});

/// The counts behind a rate, as in `157 of 2,730`, or nothing.
std::string counts_text(const ResultsView& view, const std::string& system, const std::string& cohort,
                        Measure measure);
/// Whether an output is one of the counts behind a rate of its metric.
bool stands_under_a_rate(Measure measure);

/// `race=asian&sex=f` as `asian, f`, and `race=*&sex=*` as `race and sex`.
std::string cohort_label(std::string_view cohort);
std::string grouping_label(std::string_view grouping);

/// `humans (rater_race=a)` as its system and its group of raters. Any other term is all in the second part.
std::pair<std::string, std::string> split_term(std::string_view term);
/// A comparison's term or a design's stratum: a cohort, a grouping, or raters as in `humans (race=a)`.
std::string term_label(std::string_view term);
/// For what no metric describes: `standard_error` as `standard error`.
std::string output_label(const std::string& output);
/// What its target is a limit on: `FMR`, or over transactions `FAR`.
std::string target_label(const MetricInfo& metric);
/// Where a metric's threshold is, as in `at FMR 0.1%`; empty if it has none.
std::string threshold_label(const MetricInfo& metric);
std::string measure_label(Measure measure);
/// Its label alone, with the other name by which buyers know an FMR.
std::string column_label(Measure measure);

/// Cuts each absolute path in a message or in YAML down to its file name or pattern: reports get passed on.
std::string without_folders(std::string text);
/// The remarks that a note joins with semicolons.
std::vector<std::string> note_parts(std::string_view note);

std::string replaced(std::string_view text, std::string_view part, std::string_view by);
std::string capitalised(std::string text);
/// `a`, `a and b`, or `a, b and c`; past `most`, the rest are counted.
std::string listed(const std::vector<std::string>& items, std::size_t most = 4);
/// `1 system` or `2 systems`.
std::string counted(double count, std::string_view noun, std::string_view ending = "s");

/// a to z, then aa, ab and so on, where `first` is `a` or `A`.
std::string letters_for(std::size_t index, char first);

/// One line of text without control characters, cut to `width` letters.
std::string printable(std::string_view text, std::size_t width = std::string::npos);
std::size_t letter_count(std::string_view text);

}  // namespace matchbench
