#include "report/wording/designs.hpp"

#include <algorithm>
#include <cmath>

#include "report/wording/wording.hpp"

namespace matchbench {

bool DesignView::has(const std::string& output) const { return !std::isnan(total(output).value); }

DesignOutputInfo DesignView::output(const std::string& name) const {
  const DesignOutputInfo* found = find_named(info->outputs, name);
  return found != nullptr ? *found : DesignOutputInfo{name, output_label(name)};
}

std::string DesignView::text(const std::string& name, double value) const {
  const DesignUnit unit = output(name).unit;
  if (unit == DesignUnit::percent) return percent_text(value);
  return unit == DesignUnit::points && !std::isnan(value) ? points_text(value) : number_text(value);
}

std::string DesignView::interval(const std::string& name, const Estimate& estimate) const {
  return std::isnan(estimate.low + estimate.high)
             ? ""
             : text(name, estimate.low) + " to " + text(name, estimate.high);
}

int plan_rank(const DesignView& design) {
  const bool shared_out = std::ranges::any_of(
      design.rows, [](const LongRow& row) { return row.output == "size" && row.place != "all"; });
  return design.has("printed_size") ? 2 : shared_out ? 0 : 1;
}

std::vector<DesignView> design_views(const ResultsView& view) {
  std::vector<DesignView> designs;
  for (const DesignInfo& info : view.results().design_infos) {
    DesignView& design = designs.emplace_back(DesignView{&info, view.title("designs", info.name)});
    for (const auto& row : view.results().designs) {
      if (row.design == info.name) design.rows.push_back({row.stratum, row.output, &row.estimate});
    }
  }
  return designs;
}

std::vector<const DesignOutputInfo*> headline_outputs(const std::vector<DesignView>& designs) {
  std::vector<const DesignOutputInfo*> outputs;
  for (const DesignView& design : designs) {
    for (const DesignOutputInfo& output : design.info->outputs) {
      if (output.headline && design.has(output.name) &&
          std::ranges::count(outputs, output.name, &DesignOutputInfo::name) == 0)
        outputs.push_back(&output);
    }
  }
  // What most designs have comes first, as the last columns may have no room.
  std::ranges::stable_sort(outputs, std::greater(), [&](const DesignOutputInfo* output) {
    return std::ranges::count_if(designs, [&](const DesignView& design) { return design.has(output->name); });
  });
  return outputs;
}

}  // namespace matchbench
