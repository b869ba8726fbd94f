#include "report/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/parallel.hpp"
#include "report/charts/drawing.hpp"
#include "report/page/page.hpp"
#include "report/page/thumbnails.hpp"
#include "report/results/folder.hpp"
#include "report/results/results_json.hpp"
#include "report/tables.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

std::vector<OutputFile> json_and_report(const Results& results, bool report) {
  const bool has_paths = std::ranges::any_of(
      results.datasets, [](const Dataset& dataset) { return dataset.texts.contains("probe_path"); });
  auto json = has_paths ? results_to_json(with_thumbnails(results)) : results_to_json(results);
  std::vector<OutputFile> files;
  if (report) {
    // The page shows what the file holds. That differs only in thumbnails and in bytes that were not UTF-8.
    const bool altered = has_paths || json.find("\uFFFD") != std::string::npos;
    files = altered ? report_files(results_from_json(json, "results.json")) : report_files(results);
  }
  files.push_back({"results.json", std::move(json)});
  return files;
}

std::vector<OutputFile> table_files(const Results& results) {
  std::vector<OutputFile> files;
  for (auto& [file, content] : figure_tables(results)) files.push_back({file, std::move(content)});
  for (auto& [file, content] : further_tables(results))
    files.push_back(movable_file(file, std::move(content)));
  return files;
}

}  // namespace

void check_output_folder(const std::string& folder, bool report) {
  if (report) check_drawing();
  std::vector<std::string> paths{"results.json", "metrics.csv", "comparisons.csv", "designs.csv"};
  if (report) paths.emplace_back("report.html");
  check_replaceable(folder, paths);
  if (report) check_replaceable(folder + "/figures", {});
}

void write_results(const Results& results, const std::string& folder, bool report) {
  std::vector<OutputFile> files;
  std::vector<OutputFile> tables;
  for_each_index(2, [&](std::size_t task) {
    if (task == 0) files = json_and_report(results, report);
    if (task == 1) tables = table_files(results);
  });
  std::ranges::move(tables, std::back_inserter(files));
  files.push_back({"experiment.yaml", results.experiment, "experiment.resolved.yaml"});
  for (const auto& [path, content] : results.attachments) files.push_back(movable_file(path, content));
  for (const auto& [path, write] : results.exports) files.emplace_back(movable_file(path, {})).write = write;
  std::vector<std::string> inputs;
  inputs.reserve(results.files.size());
  for (const auto& file : results.files) inputs.push_back(file.path);
  replace_results(folder, files, inputs);
}

Results read_results(const std::string& folder) {
  check_complete(folder);
  const std::string file = std::filesystem::path(folder) / "results.json";
  if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) {
    throw InputError(fmt::format("there is no results.json in `{}`", folder), {},
                     "name the output folder of an earlier run");
  }
  return results_from_json(read_whole_file(file), file);
}

void redraw_report(const std::string& folder) {
  const Results results = read_results(folder);
  check_replaceable(folder, {"report.html"});
  if (!results.metrics.empty() && std::ranges::count(results.datasets, "thresholds", &Dataset::kind) == 0) {
    log(LogLevel::warning,
        "these results hold no curves, as after --no-report; for those, run the folder's experiment.yaml "
        "again");
  }
  replace_report(folder, report_files(results));
}

}  // namespace matchbench
