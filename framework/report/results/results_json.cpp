#include "report/results/results_json.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <type_traits>
#include <unordered_set>

#include "base/error.hpp"
#include "matchbench/abi.h"
#include "report/results/migration.hpp"

namespace matchbench {
namespace {

/// Raised only when an older release would misread a newer file. Every earlier version must still open.
constexpr int results_format = 1;

/// An enumeration is written as the name of its value.
constexpr auto enum_names(OutputRole /*role*/) {
  return std::array{"other", "error_rate", "success_rate", "threshold"};
}
constexpr auto enum_names(DesignUnit /*unit*/) { return std::array{"plain", "count", "percent", "points"}; }
constexpr auto enum_names(SystemKind /*kind*/) {
  return std::array{"scores", "matcher", "fusion", "ratings"};
}
constexpr auto enum_names(ThresholdFrom /*source*/) { return threshold_from_names; }
constexpr auto enum_names(Over /*over*/) { return over_names; }
constexpr auto enum_names(Sided /*sided*/) { return std::array{"both", "at_least", "at_most"}; }
constexpr auto enum_names(FindingKind /*kind*/) { return finding_kind_names; }
constexpr auto enum_names(Verdict /*verdict*/) { return verdict_names; }
constexpr auto enum_names(ComparisonKind /*kind*/) { return comparison_kind_names; }

/// Calls `field(key, member)` for each member of a record: the one statement of the format.
template <class Record, class Field>
void each_json_field(Record& item, const Field& field) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Type, MetricRow>) {
    field("system", item.system), field("cohort", item.cohort), field("metric", item.metric);
    field("output", item.output), each_json_field(item.estimate, field);
  } else if constexpr (std::is_same_v<Type, ComparisonRow>) {
    field("comparison", item.comparison), field("term", item.term), field("output", item.output);
    each_json_field(item.estimate, field);
  } else if constexpr (std::is_same_v<Type, DesignRow>) {
    field("design", item.design), field("stratum", item.stratum), field("output", item.output);
    each_json_field(item.estimate, field);
  } else if constexpr (std::is_same_v<Type, Estimate>) {
    field("value", item.value), field("low", item.low), field("high", item.high), field("note", item.note);
    // Rows are most of the file, and few are one-sided.
    if (!std::is_const_v<Record> || item.sided != Sided::both) field("sided", item.sided);
  } else if constexpr (std::is_same_v<Type, Finding>) {
    field("kind", item.kind), field("verdict", item.verdict), field("system", item.system);
    field("grouping", item.grouping), field("metric", item.metric), field("output", item.output);
    field("first", item.first), field("second", item.second), field("p_adjusted", item.p_adjusted);
    field("effect", item.effect), field("ratio", item.ratio), field("first_errors", item.first_errors);
    field("second_errors", item.second_errors), field("allowed_false_matches", item.allowed_false_matches);
    field("reversed_at", item.reversed_at), field("reversed_by", item.reversed_by);
    field("unranked", item.unranked), field("name", item.name),
        field("comparison_kind", item.comparison_kind);
    field("term", item.term), field("cohort", item.cohort), field("other_cohort", item.other_cohort);
    field("crossover", item.crossover);
  } else if constexpr (std::is_same_v<Type, RequirementRow>) {
    field("requirement", item.requirement), field("system", item.system), field("cohort", item.cohort);
    field("metric", item.metric), field("output", item.output), field("comparison", item.comparison);
    field("value", item.value), field("bound", item.bound), field("opposite_bound", item.opposite_bound);
    field("limit", item.limit), field("at_least", item.at_least), field("confidence", item.confidence);
    field("verdict", item.verdict), field("note", item.note), field("exact", item.exact);
    field("errors", item.errors), field("trials", item.trials), field("subjects", item.subjects);
    field("more_subjects", item.more_subjects);
  } else if constexpr (std::is_same_v<Type, Dataset>) {
    field("kind", item.kind), field("keys", item.keys), field("numbers", item.numbers);
    field("texts", item.texts);
  } else if constexpr (std::is_same_v<Type, Attachment>) {
    field("path", item.path), field("content", item.content);
  } else if constexpr (std::is_same_v<Type, SystemInfo>) {
    field("name", item.name), field("kind", item.kind), field("plugin", item.plugin);
    field("distance", item.distance), field("inputs", item.inputs), field("failure", item.failure);
  } else if constexpr (std::is_same_v<Type, GroupingInfo>) {
    field("name", item.name), field("cohorts", item.cohorts), field("crossed", item.crossed);
    field("people", item.people);
  } else if constexpr (std::is_same_v<Type, OutputInfo>) {
    field("name", item.name), field("type", item.type), field("better", item.better);
    field("label", item.label), field("long_label", item.long_label), field("meaning", item.meaning);
    field("role", item.role), field("percent", item.percent), field("by_rank", item.by_rank);
    field("events", item.events), field("trials", item.trials);
  } else if constexpr (std::is_same_v<Type, AxisInfo>) {
    field("label", item.label), field("scale", item.scale), field("percent", item.percent);
  } else if constexpr (std::is_same_v<Type, SeriesInfo>) {
    field("name", item.name), field("title", item.title), field("heading", item.heading);
    field("explanation", item.explanation), field("x", item.x), field("y", item.y), field("mark", item.mark);
  } else if constexpr (std::is_same_v<Type, DesignOutputInfo>) {
    field("name", item.name), field("label", item.label), field("unit", item.unit);
    field("headline", item.headline);
  } else if constexpr (std::is_same_v<Type, DesignChartInfo>) {
    field("name", item.name), field("title", item.title), field("table", item.table);
    field("x_column", item.x_column), field("columns", item.columns), field("labels", item.labels);
    field("x", item.x), field("y", item.y);
  } else if constexpr (std::is_same_v<Type, DesignInfo>) {
    field("name", item.name), field("plugin", item.plugin), field("outcome", item.outcome);
    field("is_rate", item.is_rate), field("aim", item.aim), field("outputs", item.outputs);
    field("charts", item.charts), field("covers", item.covers);
  } else if constexpr (std::is_same_v<Type, Caption>) {
    field("section", item.section), field("name", item.name), field("title", item.title);
    field("description", item.description);
  } else if constexpr (std::is_same_v<Type, MetricInfo>) {
    field("name", item.name), field("plugin", item.plugin), field("options", item.options);
    field("threshold_from", item.threshold_from), field("outputs", item.outputs);
    field("series", item.series), field("title", item.title), field("condition", item.condition);
    field("fmr", item.fmr), field("threshold", item.threshold), field("over", item.over);
  } else if constexpr (std::is_same_v<Type, InputFile>) {
    field("role", item.role), field("path", item.path), field("hash", item.hash);
  } else {
    field("title", item.title), field("simulated", item.simulated), field("seed", item.seed);
    field("replicates", item.replicates), field("level", item.level);
    field("warnings", item.warnings), field("remarks", item.remarks);
    field("systems", item.systems), field("groupings", item.groupings);
    field("metric_infos", item.metric_infos), field("metrics", item.metrics);
    field("comparisons", item.comparisons), field("designs", item.designs);
    field("datasets", item.datasets), field("attachments", item.attachments);
    field("experiment", item.experiment), field("files", item.files), field("versions", item.versions);
    field("date", item.date), field("design_infos", item.design_infos), field("captions", item.captions),
        field("identities", item.identities);
    field("operating_point", item.operating_point), field("findings", item.findings);
    field("requirements", item.requirements);
  }
}

/// The cells of FMR matrices can be nearly all of the rows. Where one has no mated pair, its figures of mated
/// pairs say nothing, and its threshold is that of `all`.
std::vector<MetricRow> telling_rows(const Results& results) {
  std::unordered_set<std::string_view> cells;
  for (const auto& grouping : results.groupings) {
    if (grouping.crossed) cells.insert(grouping.cohorts.begin(), grouping.cohorts.end());
  }
  std::set<std::pair<std::string_view, std::string_view>> idle{{"counts", "failed_mated"}};
  for (const auto& metric : results.metric_infos) {
    for (const auto& output : metric.outputs) {
      if (output.type != MB_OUTPUT_OF_MATED && output.role != OutputRole::threshold) continue;
      idle.insert({{metric.name, output.name}, {metric.name, output.events}});
    }
  }
  std::vector<MetricRow> rows;
  bool unmated_cell = false;
  for (const auto& row : results.metrics) {
    // A cohort's rows start with this one.
    if (is_counts(row.metric) && row.output == "mated") unmated_cell = row.estimate.value == 0;
    if (!unmated_cell || !idle.contains({row.metric, row.output}) || !cells.contains(row.cohort))
      rows.push_back(row);
  }
  return rows;
}

/// Quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  // Nearly every name needs no escaping, and the library's serialiser is slow to set up.
  const auto plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, plain)) return fmt::format(FMT_COMPILE("\"{}\""), text);
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Appends directly, as building a document first would cost more than a small run does.
template <class Value>
void append_json(std::string& out, const Value& value) {
  const char* separator = "";
  const auto member = [&](std::string_view key, const auto& content) {
    out.append(std::exchange(separator, ", ")).append(json_string(key)).append(": ");
    append_json(out, content);
  };
  if constexpr (std::is_same_v<Value, double>) {
    if (std::isfinite(value)) {
      std::array<char, 32> digits{};
      out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
    } else {
      out += std::isnan(value) ? "null" : json_string(value > 0 ? "inf" : "-inf");
    }
  } else if constexpr (std::is_enum_v<Value>) {
    out += json_string(enum_names(value).at(static_cast<std::size_t>(value)));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    out += fmt::to_string(value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    out += json_string(value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    out += '{';
    for (const auto& [key, content] : value) member(key, content);
    out += '}';
  } else if constexpr (requires { typename Value::value_type; }) {
    out += '[';
    for (const auto& element : value) {
      out += std::exchange(separator, ",");
      if (std::is_aggregate_v<typename Value::value_type>) out += "\n  ";
      append_json(out, element);
    }
    out += ']';
  } else {
    out += '{';
    each_json_field(value, member);
    out += '}';
  }
}

double number_from(const nlohmann::json& json) {
  if (json.is_string() && (json == "inf" || json == "-inf")) return json == "inf" ? HUGE_VAL : -HUGE_VAL;
  return json.is_null() ? undefined : json.get<double>();
}

template <class Value>
void assign_json(const nlohmann::json& json, Value& value) {
  if constexpr (std::is_same_v<Value, double>) {
    value = number_from(json);
  } else if constexpr (std::is_enum_v<Value>) {
    const auto names = enum_names(value);
    const auto found = std::ranges::find(names, json.get<std::string>());
    if (found != names.end()) value = static_cast<Value>(found - names.begin());
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    json.get_to(value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    for (const auto& [key, content] : json.get_ref<const nlohmann::json::object_t&>()) {
      assign_json(content, value[key]);
    }
  } else if constexpr (requires { typename Value::value_type; }) {
    for (const auto& element : json.get_ref<const nlohmann::json::array_t&>()) {
      assign_json(element, value.emplace_back());
    }
  } else {
    each_json_field(value, [&](const char* key, auto& content) {
      if (json.contains(key)) assign_json(json.at(key), content);
    });
  }
}

}  // namespace

std::string results_to_json(const Results& results, AllRows all) {
  std::string out = fmt::format("{{\"format_version\": {}", results_format);
  each_json_field(results, [&](std::string_view key, const auto& content) {
    out += fmt::format(",\n \"{}\": ", key);
    key == "metrics" && all == AllRows::no ? append_json(out, telling_rows(results))
                                           : append_json(out, content);
  });
  return out += "\n}\n";
}

Results results_from_json(std::string_view text, const std::string& file) {
  try {
    const auto json = nlohmann::json::parse(text);
    const int format = json.at("format_version");
    if (format > results_format) {
      throw InputError(fmt::format("these results are in format {}, and this release reads up to format {}",
                                   format, results_format),
                       {.file = file}, "use a newer matchbench");
    }
    Results results;
    assign_json(json, results);
    migrate(results);
    return results;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("this is not a whole results file of matchbench: {}", error.what()),
                     {.file = file}, "run the experiment again, with another --out");
  }
}

}  // namespace matchbench
