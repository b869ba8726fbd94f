#include "run/stages.hpp"

namespace matchbench {

std::vector<std::vector<AttributeName>> compared_groupings(const Experiment&, const std::string&) {
  return {};
}
void run_comparisons(const Experiment&, const Evaluation&, Results&) {}

}  // namespace matchbench
