#include "comparisons/findings.hpp"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "comparisons/contrast.hpp"
#include "comparisons/operating_points.hpp"
#include "comparisons/requirements.hpp"

namespace matchbench {
namespace {

using Texts = std::vector<std::string>;

/// With the metrics `1` to `5`, at FMRs of ten to the minus that.
Results results_on(double non_mated) {
  Results results{.level = 0.95, .systems = {{"a"}, {"b"}}, .groupings = {{"race=*"}}};
  results.metrics.push_back({"a", "all", "counts", "non_mated", {non_mated}});
  for (int power = 1; power <= 5; ++power) {
    results.metric_infos.push_back(
        {.name = std::to_string(power),
         .outputs = {{"fnmr", MB_OUTPUT_OF_MATED, -1}, {"fmr", MB_OUTPUT_OF_NON_MATED}},
         .fmr = std::pow(10, -power)});
  }
  return results;
}

Texts tested_on(double non_mated) {
  const Results results = results_on(non_mated);
  Texts names;
  for (const OperatingPoint& point : operating_points(results)) {
    if (point.tested) names.push_back(point.metric->name);
  }
  return names;
}

Candidate candidate(const std::string& metric, const std::string& first, double clarity,
                    const char* output = "fnmr") {
  return {{.verdict = clarity > 3 ? Verdict::supported : Verdict::unresolved,
           .system = "a",
           .grouping = "race=*",
           .metric = metric,
           .output = output,
           .first = first,
           .effect = {0.01}},
          clarity};
}

}  // namespace

TEST_CASE("the tested FMRs are the three that tell most") {
  CHECK(tested_on(1e7) == Texts{"3", "4", "2"});
  CHECK(tested_on(2730) == Texts{"2", "1", "3"});
  CHECK(tested_on(100) == Texts{"1", "2"});
  CHECK(tested_on(9).empty());
}

TEST_CASE("the headline is the clearest lead at a deployed FMR, and names where the order changes") {
  Results results = results_on(2730);
  choose_findings(std::array{candidate("1", "b", 9), candidate("2", "a", 4), candidate("3", "b", 0.5)}, {},
                  {}, results);
  const Finding& lead = results.findings.at(0);
  CHECK(lead.first == "a");
  CHECK(results.operating_point == "2");
  CHECK(lead.allowed_false_matches == 27);
  CHECK(lead.reversed_at == Texts{"1"});
  CHECK(lead.reversed_by == Texts{"b"});
}

TEST_CASE("gaps keep to the operating point unless only another supports one") {
  Results results = results_on(1e6);
  choose_findings({}, {},
                  std::array{candidate("2", "x", 2.5), candidate("3", "y", 1), candidate("2", "x", 4, "fmr"),
                             candidate("3", "y", 2, "fmr")},
                  results);
  REQUIRE(results.findings.size() == 2);
  CHECK(results.findings[0].metric + results.findings[0].output == "2fmr");
  CHECK(results.findings[1].metric + results.findings[1].output == "3fnmr");
}

TEST_CASE("the interval of a difference stays within what is possible") {
  const auto rate = [](double value, float deviation) {
    return Figure{.estimate = {value},
                  .deviations = {deviation, -deviation},
                  .uncertainty = {.support = {.subjects = 2}, .range = {0, 1}}};
  };
  const Figure higher = rate(0.6, 0.3F);
  const Figure lower = rate(0.2, -0.1F);
  const Estimate gap = Contrast(std::array{ContrastTerm{&higher}, ContrastTerm{&lower, -1}}).difference(0.95);
  CHECK(gap.value == Approx(0.4));
  CHECK(gap.low == -1);
  CHECK(gap.high == 1);
}

TEST_CASE("a requirement passes, fails, or says how many more subjects would settle it") {
  const auto judged = [](double errors, double subjects) {
    RequirementRow row{.value = errors / subjects, .limit = 0.03, .subjects = subjects};
    settle(row, [&](double growth) { return beta_interval(row.value, subjects * growth, 0.9); });
    return row;
  };
  // 0.97 to the 99th is the first power below 0.05.
  CHECK(judged(0, 99).verdict == Verdict::pass);
  CHECK(judged(0, 98).verdict == Verdict::undecided);
  CHECK(judged(0, 50).more_subjects == 49);
  CHECK(judged(10, 100).verdict == Verdict::fail);
  CHECK_THAT(judged(4, 100).note, Catch::EndsWith("a fail"));
  CHECK(std::isnan(judged(3, 100).more_subjects));
}

}  // namespace matchbench
