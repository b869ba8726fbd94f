// Everything that a run found, as plain data. Reporters only format it.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace matchbench {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A number with its interval. An undefined value has its reason in `note`.
struct Estimate {
  double value = undefined;
  double low = undefined;
  double high = undefined;
  std::string note;
};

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

using Properties = std::map<std::string, std::string>;

/// A small table behind a figure or a list. docs/results.md gives each kind's keys and columns.
struct Dataset {
  std::string kind;
  Properties keys;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<std::string>> texts;
};

/// A further file of the output folder: a fitted model, a drawn sample, a trial list.
struct Attachment {
  std::string path;  ///< Relative, such as `models/western.json`; users' names in it pass `file_name`.
  std::string content;
};

struct SystemInfo {
  std::string name;
  std::string kind;  ///< `scores`, `matcher`, `fusion` or `ratings`.
  std::string plugin;
  bool distance = false;
  std::vector<std::string> inputs;  ///< Of a fusion.
  std::string failure;              ///< Why it could not start or passed its failure budget; else empty.
};

struct GroupingInfo {
  std::string name;  ///< `race=*` or `race=*&sex=*`: the cohort under which gaps across it stand.
  std::vector<std::string> cohorts;
  bool crossed = false;  ///< The cells of an FMR matrix: probe cohort by reference cohort.
};

struct OutputInfo {
  std::string name;
  std::uint32_t type = 0;  ///< An MB_OUTPUT_ constant.
  int better = 0;          ///< 1 if higher is better, -1 if lower, 0 if neither.
};

struct MetricInfo {
  std::string name;
  std::string plugin;
  Properties options;
  std::string threshold_from;  ///< `all`, `cohort` or `development`.
  std::vector<OutputInfo> outputs;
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

  std::string experiment;  ///< Resolved, as YAML.
  std::vector<InputFile> files;
  Properties versions;
};

}  // namespace matchbench
