// Sampling designs' rows, read through their descriptions.
#pragma once

#include <string>
#include <vector>

#include "report/results/view.hpp"

namespace matchbench {

struct DesignView {
  const DesignInfo* info;
  std::string title;
  LongRows rows;

  [[nodiscard]] Estimate total(const std::string& output) const { return long_estimate(rows, "all", output); }
  [[nodiscard]] bool has(const std::string& output) const;
  /// An output that is not described is plain, and is called by its name.
  [[nodiscard]] DesignOutputInfo output(const std::string& name) const;
  /// A number in the unit of the output `name`.
  [[nodiscard]] std::string text(const std::string& name, double value) const;
  /// `low to high`, or nothing.
  [[nodiscard]] std::string interval(const std::string& name, const Estimate& estimate) const;
};

/// Plans that share a sample out come first, and those that only redo a printed size last.
int plan_rank(const DesignView& design);
std::vector<DesignView> design_views(const ResultsView& view);
/// The outputs for a table of all the designs, each once.
std::vector<const DesignOutputInfo*> headline_outputs(const std::vector<DesignView>& designs);

}  // namespace matchbench
