#include "report/output.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "report/folder.hpp"
#include "report/results_json.hpp"

namespace matchbench {
namespace {

template <class Row, class... Keys>
std::string long_table(std::string_view header, const std::vector<Row>& rows, Keys... keys) {
  auto text = fmt::format("{},output,value,low,high,note\n", header);
  for (const auto& row : rows) {
    (text.append(csv_text(row.*keys)).append(","), ...);
    const auto& [value, low, high, note] = row.estimate;
    text += fmt::format("{},{},{},{},{}\n", csv_text(row.output), csv_number(value), csv_number(low),
                        csv_number(high), csv_text(note));
  }
  return text;
}

}  // namespace

void check_output_folder(const std::string& folder, bool report) {
  std::vector<std::string> paths{"results.json", "metrics.csv", "comparisons.csv", "designs.csv"};
  if (report) paths.emplace_back("report.html");
  check_replaceable(folder, paths);
}

void write_results(const Results& results, const std::string& folder, bool /*report*/) {
  std::vector<OutputFile> files;
  files.push_back({"results.json", results_to_json(results)});
  files.push_back({"metrics.csv", long_table("system,cohort,metric", results.metrics, &MetricRow::system,
                                             &MetricRow::cohort, &MetricRow::metric)});
  files.push_back({"comparisons.csv", long_table("comparison,term", results.comparisons,
                                                 &ComparisonRow::comparison, &ComparisonRow::term)});
  files.push_back({"designs.csv",
                   long_table("design,stratum", results.designs, &DesignRow::design, &DesignRow::stratum)});
  files.push_back({"experiment.yaml", results.experiment, "experiment.resolved.yaml"});
  for (const auto& [path, content] : results.attachments) files.push_back(movable_file(path, content));
  std::vector<std::string> inputs;
  inputs.reserve(results.files.size());
  for (const auto& file : results.files) inputs.push_back(file.path);
  replace_files(folder, files, inputs, "");
}

}  // namespace matchbench
