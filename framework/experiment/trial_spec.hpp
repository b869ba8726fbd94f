// `pairs.trials`: a few pairs picked from the rest, to be shown to people.
#pragma once

#include <string>
#include <vector>

#include "host/plugins.hpp"
#include "matchbench/rate.hpp"
#include "protocol/condition.hpp"

namespace matchbench {

/// Labels of one attribute, which both sides of a pair must share, and the share of the trials that each
/// gets.
struct TrialFactor {
  AttributeName attribute;  ///< Without a name, every pair has the one empty label.
  std::vector<std::string> labels{""};
  std::vector<double> shares{1};
};

struct TrialSpec {
  PluginUse use;
  std::vector<std::string> judges;  ///< A pair's ease is the share of these systems that decide it rightly.
  mb::Rate fmr{1, 1000};            ///< Sets each judge's threshold.
  TrialFactor blocks, balance;
};

}  // namespace matchbench
