#pragma once

#include <string>

namespace matchbench {

struct TrialSpec {
  std::string name;
};

}  // namespace matchbench
