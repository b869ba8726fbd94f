// One design's rows, datasets and their descriptions, on their way into the results.
#pragma once

#include <map>
#include <string>

#include "base/results/results.hpp"
#include "matchbench/abi.h"

namespace matchbench::sampling {

class Output {
 public:
  Output(const std::string& design, const std::string& plugin, Results& into, double interval_level);

  void row(const std::string& stratum, const std::string& output, Estimate estimate);
  void row(const std::string& stratum, const std::string& output, double value, std::string note = {}) {
    row(stratum, output, Estimate{.value = value, .note = std::move(note)});
  }
  /// One of the design's totals so far; null if it has none. Valid until the next row.
  const Estimate* total(const std::string& output) const;
  void warn(const std::string& text) { results.warnings.push_back("Design `" + info.name + "`: " + text); }
  void remark(const std::string& text) { results.remarks.push_back("Design `" + info.name + "`: " + text); }

  void describe(const mb_design_output& output);
  /// Adds `info` to the results, with a description of each output that has a row.
  void finish();

  DesignInfo info;
  Results& results;
  double level;  ///< Of intervals.

 private:
  struct Description {
    std::string label;
    std::uint32_t unit, headline;
  };
  std::map<std::string, Description> descriptions_;
  std::size_t first_row_;
};

}  // namespace matchbench::sampling
