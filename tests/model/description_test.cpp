#include "model/description.hpp"

#include <catch2/catch.hpp>
#include <vector>

namespace matchbench {
namespace {

MetricInfo undescribed(const std::string& name) {
  MetricInfo metric{.name = name,
                    .plugin = "my_errors",
                    .outputs = {{"fnmr", MB_OUTPUT_OF_MATED, -1},
                                {"false_non_matches", MB_OUTPUT_COUNT},
                                {"found_first", MB_OUTPUT_OF_MATED_SEARCHES, 1},
                                {"area", MB_OUTPUT_OF_CURVE, 1}}};
  complete_descriptions(metric);
  return metric;
}

TEST_CASE("a metric that describes nothing gets the SDK's words, or else its names and types") {
  const MetricInfo metric = undescribed("m");
  const auto& outputs = metric.outputs;
  CHECK(metric.title == "my errors");
  CHECK((outputs[0].label == "FNMR" && outputs[0].events == "false_non_matches" && outputs[0].percent));
  CHECK((outputs[2].label == "found first" && outputs[2].role == OutputRole::success_rate &&
         outputs[2].by_rank));
  CHECK((outputs[3].role == OutputRole::other && !outputs[3].percent));
}

TEST_CASE("only metrics that would read alike are told apart by their names") {
  std::vector metrics{undescribed("a"), undescribed("b"), undescribed("own"), undescribed("low")};
  metrics[2].threshold_from = ThresholdFrom::cohort;
  metrics[3].fmr = 1e-3;
  tell_apart(metrics);
  CHECK((metrics[0].condition == "(a)" && metrics[1].condition == "(b)"));
  CHECK((metrics[2].condition.empty() && metrics[3].condition.empty()));
}

TEST_CASE("over transactions, an FNMR is an FRR") {
  MetricInfo metric = undescribed("m");
  describe_over(Over::completed, metric);
  CHECK((metric.outputs[0].label == "FNMR" && metric.condition == "over completed comparisons"));
  describe_over(Over::transactions, metric = undescribed("m"));
  CHECK((metric.outputs[0].label == "FRR" && metric.outputs[0].long_label == "false reject rate"));
}

}  // namespace
}  // namespace matchbench
