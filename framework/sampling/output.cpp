#include "sampling/output.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

namespace matchbench::sampling {
namespace {

/// Those that the ABI names, and those that the host writes for any design.
constexpr auto common_outputs = std::to_array<mb_design_output>({
    {"size", "sample size", MB_DESIGN_UNIT_COUNT, 1},
    {"bound", "error bound", MB_DESIGN_UNIT_DIFFERENCE, 1},
    {"printed_size", "published size", MB_DESIGN_UNIT_COUNT, 1},
    {"share", "share of the population", MB_DESIGN_UNIT_PERCENT},
    {"assumed_rate", "assumed rate", MB_DESIGN_UNIT_PERCENT},
    {"assumed_mean", "assumed mean", MB_DESIGN_UNIT_PLAIN},
    {"drawn", "drawn", MB_DESIGN_UNIT_COUNT},
    {"frame_mean", "true value in the frame", MB_DESIGN_UNIT_OUTCOME},
    {"estimate", "estimate", MB_DESIGN_UNIT_OUTCOME, 1},
    {"standard_error", "standard error", MB_DESIGN_UNIT_DIFFERENCE},
    {"units", "rows in the sample", MB_DESIGN_UNIT_COUNT},
    {"share_covered", "share of the population covered", MB_DESIGN_UNIT_PERCENT, 1},
    {"within_bound", "draws within the bound", MB_DESIGN_UNIT_PERCENT, 1},
    {"interval_coverage", "intervals that hold the true value", MB_DESIGN_UNIT_PERCENT},
    {"bias", "bias", MB_DESIGN_UNIT_DIFFERENCE},
    {"root_mean_square_error", "root mean square error", MB_DESIGN_UNIT_DIFFERENCE},
    {"pilot_subjects", "subjects in the pilot", MB_DESIGN_UNIT_COUNT},
    {"gallery", "gallery size", MB_DESIGN_UNIT_COUNT, 1},
    {"variance_removed", "variance removed", MB_DESIGN_UNIT_PERCENT},
    {"rank", "rank", MB_DESIGN_UNIT_COUNT},
    {"gap", "gap", MB_DESIGN_UNIT_DIFFERENCE},
});

DesignUnit shown_unit(std::uint32_t unit, bool is_rate) {
  if (unit == MB_DESIGN_UNIT_COUNT) return DesignUnit::count;
  if (unit == MB_DESIGN_UNIT_PERCENT || (is_rate && unit == MB_DESIGN_UNIT_OUTCOME))
    return DesignUnit::percent;
  return is_rate && unit == MB_DESIGN_UNIT_DIFFERENCE ? DesignUnit::points : DesignUnit::plain;
}

}  // namespace

Output::Output(const std::string& design, const std::string& plugin, Results& into, double interval_level)
    : info{design, plugin}, results(into), level(interval_level), first_row_(into.designs.size()) {
  for (const auto& output : common_outputs) describe(output);
}

void Output::row(const std::string& stratum, const std::string& output, Estimate estimate) {
  results.designs.push_back({info.name, stratum, output, std::move(estimate)});
}

const Estimate* Output::total(const std::string& output) const {
  for (const DesignRow& row : std::span(results.designs).subspan(first_row_) | std::views::reverse) {
    if (row.stratum == "all" && row.output == output) return &row.estimate;
  }
  return nullptr;
}

void Output::describe(const mb_design_output& output) {
  descriptions_[output.name] = {text_or_empty(output.label), output.unit, output.headline};
}

void Output::finish() {
  for (const DesignRow& row : std::span(results.designs).subspan(first_row_)) {
    if (std::ranges::count(info.outputs, row.output, &DesignOutputInfo::name) > 0) continue;
    auto [label, unit, headline] = descriptions_[row.output];
    if (label.empty()) label = spaced(row.output);
    info.outputs.push_back({row.output, label, shown_unit(unit, info.is_rate), headline != 0});
  }
  results.design_infos.push_back(info);
}

}  // namespace matchbench::sampling
