// The words of a metric that is over other trials than comparisons.
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <string_view>
#include <utility>

#include "model/description.hpp"

namespace matchbench {

void describe_over(Over over, MetricInfo& metric) {
  metric.over = over;
  if (over == Over::comparisons) return;
  metric.condition += metric.condition.empty() ? "" : " ";
  metric.condition += over == Over::completed ? "over completed comparisons" : "over transactions";
  if (over != Over::transactions) return;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> words{
      {{"FNMR", "FRR"},
       {"FMR", "FAR"},
       {"false non-matches", "false rejects"},
       {"false matches", "false accepts"},
       {"false non-match", "false reject"},
       {"false match", "false accept"},
       {"two samples of the same person are", "a person's own transaction is"},
       {"samples of two different people are", "a transaction against someone else's reference is"}}};
  const auto reword = [&](std::string& text) {
    for (const auto& [from, to] : words) boost::replace_all(text, from, to);
  };
  reword(metric.title);
  for (OutputInfo& output : metric.outputs) {
    for (std::string* text : {&output.label, &output.long_label, &output.meaning}) reword(*text);
  }
}

}  // namespace matchbench
