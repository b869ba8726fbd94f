#include "report/output.hpp"

#include <sys/resource.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <csignal>
#include <filesystem>

#include "base/error.hpp"
#include "matchbench/abi.h"
#include "report/results/folder.hpp"
#include "report/results/results_json.hpp"
#include "report/wording/wording.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

namespace fs = std::filesystem;

Results small_results(double auc = 0.1 + 0.2) {
  Results results{.title = "A \"small\" étude\n", .seed = UINT64_MAX, .replicates = 10, .level = 0.95};
  results.systems = {{.name = "=a,b", .kind = SystemKind::scores, .distance = true}};
  results.metric_infos = {
      {.name = "auc", .plugin = "auc", .outputs = {{"auc", MB_OUTPUT_OF_CURVE, 1, "AUC"}}, .title = "AUC"}};
  results.metrics = {{"=a,b", "all", "auc", "auc", {auc, undefined, undefined, "few"}},
                     {"=a,b", "all", "counts", "mated", {9}}};
  results.datasets = {{"odd", {{"k", "v"}}, {{"x", {HUGE_VAL, -HUGE_VAL, undefined, 5e-324, 1e300}}}, {}}};
  results.experiment = "title: small\n";
  results.date = "2011-02-28";
  return results;
}

struct OutputFolder {
  std::string path = fs::temp_directory_path() / "matchbench-output-XXXXXX";

  OutputFolder() { REQUIRE(::mkdtemp(path.data()) != nullptr); }
  ~OutputFolder() { fs::remove_all(path); }
  [[nodiscard]] std::string at(const std::string& name) const { return path + "/" + name; }
  [[nodiscard]] std::string read(const std::string& name) const { return read_whole_file(at(name)); }
  [[nodiscard]] Properties everything() const {
    Properties files;
    for (const auto& entry : fs::directory_iterator(path))
      files[entry.path()] = read_whole_file(entry.path());
    return files;
  }
};

TEST_CASE("results read back whole") {
  const auto text = results_to_json(small_results());
  const auto back = results_from_json(text, "results.json");
  CHECK(results_to_json(back) == text);
  CHECK(back.title == small_results().title);
  CHECK(back.seed == UINT64_MAX);
  CHECK(back.metrics.at(0).estimate.value == 0.1 + 0.2);
  const auto& numbers = back.datasets.at(0).numbers.at("x");
  CHECK(
      (numbers[0] == HUGE_VAL && numbers[1] == -HUGE_VAL && std::isnan(numbers[2]) && numbers[3] == 5e-324));
  CHECK_THROWS_AS(results_from_json(text.substr(0, 99), "results.json"), InputError);
  CHECK_THROWS_WITH(results_from_json(R"({"format_version": 2})", "results.json"), Catch::Contains("newer"));
}

TEST_CASE_METHOD(OutputFolder, "tables are always written, and formulas stay text") {
  write_results(small_results(), path, false);
  CHECK(read("metrics.csv") ==
        "system,cohort,metric,output,value,low,high,note\n\"'=a,b\",all,auc,auc,0.30000000000000004,,,few\n"
        "\"'=a,b\",all,counts,mated,9,,,\n");
  CHECK(read("designs.csv") == "design,stratum,output,value,low,high,note\n");
  CHECK_THAT(summary_table(small_results(), true),
             Catch::Contains("0.3000 [1]") && Catch::Contains("[1]  few"));
}

TEST_CASE_METHOD(OutputFolder, "a file that the user wrote or edited is never replaced") {
  if (GENERATE(false, true)) write_results(small_results(), path, false);
  write_atomically(at("metrics.csv"), {"mine"});
  const auto before = everything();
  CHECK_THROWS_AS(check_output_folder(path), InputError);
  CHECK_THROWS_AS(write_results(small_results(0.9), path, false), InputError);
  CHECK(everything() == before);
  CHECK_THROWS_AS(check_output_folder(at("metrics.csv/below")), InputError);
}

TEST_CASE_METHOD(OutputFolder, "the user's own experiment.yaml stays beside the resolved one") {
  write_atomically(at("experiment.yaml"), {"mine"});
  check_output_folder(path, false);
  write_results(small_results(), path, false);
  write_results(small_results(0.9), path, false);
  CHECK(read("experiment.yaml") == "mine");
  CHECK(read("experiment.resolved.yaml") == "title: small\n");
}

TEST_CASE_METHOD(OutputFolder, "stale files go, but not inputs or edited ones") {
  auto results = small_results();
  results.attachments = {
      {"models/a.json", "a"}, {"models/b.json", "b"}, {"drawn/c.csv", "c"}, {"d.csv", "d"}};
  write_results(results, path, false);
  write_atomically(at("d.csv"), {"edited"});
  results.experiment = "title: other\n";
  results.attachments = {{"models/b.json", "refitted"}};
  for (const auto* name : {"experiment.yaml", "models/a.json", "./models/b.json"}) {
    results.files.push_back({"input", at(name), ""});
  }
  write_results(results, path, false);
  CHECK(read("experiment.yaml") == "title: small\n");
  CHECK(read("models/a.json") + read("models/b.json") + read("models/b.new.json") == "abrefitted");
  CHECK(read("d.csv") == "edited");
  CHECK_FALSE(fs::exists(at("drawn")));
}

TEST_CASE_METHOD(OutputFolder, "a write that fails part-way leaves earlier results whole") {
  write_results(small_results(), path, false);
  const auto before = everything();
  std::vector<OutputFile> files{{"metrics.csv", "new"}, {"results.json", std::string(9999, 'x')}};
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  CHECK_THROWS(replace_results(path, files, {}));
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(everything() == before);
}

TEST_CASE("the page keeps file names but not their folders") {
  CHECK(without_folders("a: {scores: /home/Jo Ann/a.csv, probes: \"/home/x, y/b.csv\"}\nfiles: "
                        "'/home/jo/{subject}/{shot}.jpg'") ==
        "a: {scores: …/a.csv, probes: \"…/b.csv\"}\nfiles: '…/{subject}/{shot}.jpg'");
  CHECK(without_folders("`/data/1.jpg`: 1/2 of a/b / c/d") == "`…/1.jpg`: 1/2 of a/b / c/d");
}

TEST_CASE("a rate is never rounded to nothing or to everything") {
  CHECK(percent_text(0) == "0%");
  CHECK(percent_text(1) == "100%");
  CHECK(percent_text(0.05751) == "5.75%");
  CHECK(percent_text(0.00099989) == "0.100%");
  CHECK(percent_text(1e-9) == "0.000000100%");
  CHECK(percent_text(0.999949) == "99.9949%");
  CHECK(number_text(43430445) == "43,430,445");
  CHECK(printable("é\nabcdefghé", 6) == "é a…hé");
}

}  // namespace
}  // namespace matchbench
