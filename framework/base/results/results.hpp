// Everything that a run found, as plain data. Reporters only format it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/results/dataset.hpp"
#include "base/results/estimate.hpp"
#include "base/results/findings.hpp"
#include "base/results/over.hpp"

namespace matchbench {

struct MetricRow {
  std::string system, cohort, metric, output;
  Estimate estimate;
};

struct ComparisonRow {
  std::string comparison, term, output;
  Estimate estimate;
};

struct DesignRow {
  std::string design, stratum, output;
  Estimate estimate;
};

/// A further file of the output folder: a fitted model, a drawn sample, a trial list.
struct Attachment {
  std::string path;  ///< Relative, such as `models/western.json`; users' names in it pass `file_name`.
  std::string content;
};

enum class SystemKind : std::uint8_t { scores, matcher, fusion, ratings };

struct SystemInfo {
  std::string name;
  SystemKind kind{};
  std::string plugin;
  bool distance = false;
  std::vector<std::string> inputs;  ///< Of a fusion.
  std::string failure;              ///< Why it could not start or passed its failure budget; else empty.
};

struct GroupingInfo {
  std::string name;  ///< `race=*` or `race=*&sex=*`: the cohort under which gaps across it stand.
  std::vector<std::string> cohorts;
  bool crossed = false;  ///< The cells of an FMR matrix: probe cohort by reference cohort.
  /// For each cohort, how many subjects or raters it is about, at most.
  std::vector<double> people;
};

/// In the order of the MB_OUTPUT_ROLE_ constants.
enum class OutputRole : std::uint8_t { other, error_rate, success_rate, threshold };

struct OutputInfo {
  std::string name;
  std::uint32_t type = 0;  ///< An MB_OUTPUT_ constant.
  int better = 0;          ///< 1 if higher is better, -1 if lower, 0 if neither.
  /// The rest is as mb_output_description has it. `label` is never empty.
  std::string label, long_label, meaning;
  OutputRole role = OutputRole::other;
  bool percent = false;
  bool by_rank = false;
  std::string events, trials;
};

struct AxisInfo {
  std::string label;
  std::uint32_t scale = 0;  ///< An MB_SCALE_ constant.
  bool percent = false;
};

/// As mb_series_description.
struct SeriesInfo {
  std::string name, title, heading, explanation;
  AxisInfo x, y;
  std::uint32_t mark = 0;  ///< An MB_MARK_ constant.
};

/// The pairs on which a metric's threshold is set.
enum class ThresholdFrom : std::uint8_t { all, cohort, development };
inline constexpr std::array threshold_from_names{"all", "cohort", "development"};

struct MetricInfo {
  std::string name;
  std::string plugin;
  Properties options;
  ThresholdFrom threshold_from = ThresholdFrom::all;
  std::vector<OutputInfo> outputs;
  std::vector<SeriesInfo> series;
  std::string title;             ///< Of a table of its outputs.
  std::string condition;         ///< Such as `at FPIR 1%`, for what the next two do not say.
  double fmr = undefined;        ///< The target that sets its threshold, if it reads exactly one.
  double threshold = undefined;  ///< Its fixed threshold, likewise.
  Over over = Over::comparisons;
};

enum class DesignUnit : std::uint8_t { plain, count, percent, points };

struct DesignOutputInfo {
  std::string name, label;
  DesignUnit unit = DesignUnit::plain;
  bool headline = false;  ///< It belongs in a summary of the design.
};

/// As mb_design_chart. `table` is the kind of a dataset whose key `design` names the design.
struct DesignChartInfo {
  std::string name, title, table, x_column;
  std::vector<std::string> columns, labels;  ///< One of each for a line.
  AxisInfo x, y;
};

struct DesignInfo {
  std::string name, plugin;
  std::string outcome;  ///< The label of its pilot's figure, or the name of its column of outcomes, if any.
  bool is_rate = false;
  std::string aim;                        ///< What the plan is for, to follow the word "To"; may be empty.
  std::vector<DesignOutputInfo> outputs;  ///< Of all its rows, in their order.
  std::vector<DesignChartInfo> charts;
  std::string covers;  ///< Whom its collected sample speaks for, if strata were left out of it.
};

/// The user's words for an entry of the experiment.
struct Caption {
  std::string section;  ///< `systems`, `comparisons` or `designs`.
  std::string name, title, description;
};

struct InputFile {
  std::string role;  ///< `input` or `plugin`.
  std::string path;
  std::string hash;
};

struct Results {
  std::string title;
  bool simulated = false;
  std::uint64_t seed = 0;
  std::uint32_t replicates = 0;  ///< 0 without intervals.
  double level = undefined;
  std::vector<std::string> warnings;
  std::vector<std::string> remarks;  ///< What was understood, left out or assumed.

  std::vector<SystemInfo> systems;
  std::vector<GroupingInfo> groupings;
  std::vector<MetricInfo> metric_infos;

  std::vector<MetricRow> metrics;
  std::vector<ComparisonRow> comparisons;
  std::vector<DesignRow> designs;
  std::vector<Dataset> datasets;
  std::vector<Attachment> attachments;
  /// Files that may be too large to hold, by path. Each is written by its function, which keeps its data
  /// alive.
  std::map<std::string, std::function<void(std::ostream&)>> exports;

  std::string operating_point;    ///< The metric that the findings keep to; empty if there is none.
  std::vector<Finding> findings;  ///< In the order in which they are shown.
  std::vector<RequirementRow> requirements;

  std::string experiment;  ///< Resolved, as YAML.
  std::vector<InputFile> files;
  Properties versions;
  std::string date;  ///< The day of the run in UTC, as `2011-02-28`.

  std::vector<DesignInfo> design_infos;
  std::vector<Caption> captions;
  bool identities = false;  ///< Whether the page may name people and show cohorts of very few.
};

}  // namespace matchbench
