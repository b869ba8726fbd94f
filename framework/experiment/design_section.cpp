// `designs`.
#include "experiment/sections.hpp"

namespace matchbench {

Shape designs_shape() { return shape::named(shape::plugin(PluginKind::design)); }

std::vector<DesignSpec> read_designs(const Node& node, const Experiment& /*experiment*/,
                                     Registry& /*registry*/) {
  std::vector<DesignSpec> designs;
  for (const Node& item : node.items) designs.push_back({item.key});
  return designs;
}

}  // namespace matchbench
