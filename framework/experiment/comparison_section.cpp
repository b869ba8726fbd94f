// `comparisons`.
#include "experiment/sections.hpp"

namespace matchbench {

Shape comparisons_shape() { return shape::named(shape::record({})); }

std::vector<ComparisonSpec> read_comparisons(const Node& node, const Experiment& /*experiment*/) {
  std::vector<ComparisonSpec> comparisons;
  for (const Node& item : node.items) comparisons.push_back({item.key});
  return comparisons;
}

}  // namespace matchbench
