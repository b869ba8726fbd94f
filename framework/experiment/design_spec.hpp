#pragma once

#include <string>

namespace matchbench {

struct DesignSpec {
  std::string name;
};

}  // namespace matchbench
