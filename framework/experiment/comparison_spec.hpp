#pragma once

#include <string>

namespace matchbench {

struct ComparisonSpec {
  std::string name;
};

}  // namespace matchbench
