// `designs`.
#include <fmt/core.h>

#include <algorithm>

#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

Shape pilot_shape() {
  using namespace shape;
  const Shape label_errors =
      record({{"of", text(), "The attribute whose labels are swapped", required},
              {"swapped", list(rate(), 1, 50), "Shares of subjects; 0.1 and 0.33 by default"},
              {"draws", integer(10, 100'000), "Seeded draws of each; 1000 by default"}});
  return record({{"system", text(), "The system whose results are the pilot", required},
                 {"value", text(),
                  "A rate of that system, as METRIC.OUTPUT\n"
                  "It is an error or success rate of mated pairs or searches, or an FMR for `target_fmr` and "
                  "`claim`. The plan is for that rate at the pilot's threshold, and for subjects who give as "
                  "many samples as the pilot's did. A plan for a rank holds only for a gallery of the "
                  "pilot's size, which is the output `gallery`.",
                  required},
                 {"by", list(text(), 0, 8), "The attributes whose crossing gives the strata"},
                 {"site", text(), "The attribute that names each subject's site"},
                 {"candidates", list(list(text(), 1, 8), 1, 256),
                  "Attributes, or lists of them, to rank by the variance that stratifying removes\n"
                  "`variance_removed` is the share of the variance between subjects that a proportional "
                  "stratified sample is spared, and `rank` orders the candidates by it. It is adjusted for "
                  "the number of groups, so a useless attribute gets about 0 or less."},
                 {"label_errors", label_errors,
                  "Simulates subjects filed under the wrong label\n"
                  "In each draw, that share of each group gets another group's label. `rate_at_0.1` is a "
                  "group's rate, and `gap_hidden_at_0.1` is the share lost of the gap between the best and "
                  "the worst group. `low` and `high` are quantiles of the draws."}});
}

Shape frame_shape() {
  using namespace shape;
  return one_of(
      {text(),
       record({{"file", path(), "A table of the units that can be drawn", required},
               {"unit", text(),
                "The column that names a unit; `subject` by default\n"
                "Rows that share it are one unit, whose outcome is their mean."},
               {"by", list(text(), 0, 8),
                "The columns or bands whose crossing gives the strata; by default the pilot's"},
               {"clusters", list(text(), 0, 7), "The columns of the stages above the unit, outermost first"},
               {"outcome", text(), "A numeric column, if every unit's outcome is known"}})});
}

Shape collected_shape() {
  using namespace shape;
  const Shape stage = record({{"unit", text(), "The column that names what was drawn; each row by default"},
                              {"of", text(), "How many it was drawn from: a column or a number"}});
  return record(
      {{"file", path(), "The sample, with its outcomes", required},
       {"outcome", text(), "A column of numbers, or of yes and no; a row without one stops the run",
        required},
       {"stratum", list(text(), 1, 8),
        "The columns whose crossing gives the strata that it was drawn in\n"
        "Without this and `stages`, they are the column `stratum`, or else the `by` of the frame or the "
        "pilot."},
       {"stages", list(stage, 1, 8),
        "How it was drawn, outermost stage first\n"
        "By default each column `X` that has a column `X_of` is a stage, as in a draw's file. If there is "
        "none, `multistage` is refused, and other designs have one stage: the column `subject`, or else the "
        "row. The rows of a last-stage unit count as all that it has, and the estimate is a mean over rows."},
       {"weight", text(),
        "A column of weights, in place of those that the stages imply\n"
        "Without either, they come from `strata`, `frame` or `population`, one of which a stratified sample "
        "then needs."},
       {"by", list(text(), 0, 64), "Columns for whose groups it is also estimated"},
       {"leave_out", list(text(), 0, 1000),
        "Strata that the estimate is not to cover, by name\n"
        "`race=b` also leaves out `race=b&sex=f`. `share_covered` gives the share of the rest."}});
}

std::optional<AttributeName> optional_column(const Node& node) {
  return node ? std::optional(read_attribute(node)) : std::nullopt;
}

PilotSpec read_pilot_spec(const Node& node, const Experiment& experiment) {
  const ComparedValue value = read_value_name(node["value"]);
  if (experiment.metrics) named_metric(value, *experiment.metrics);
  PilotSpec pilot{read_system_names(node["system"], experiment).front(),
                  value.metric,
                  value.output,
                  value.where,
                  read_attributes(node["by"]),
                  optional_column(node["site"])};
  for (const Node& candidate : node["candidates"].list())
    pilot.candidates.push_back(read_attributes(candidate));
  if (const Node& errors = node["label_errors"]) {
    auto swapped = errors["swapped"] ? errors["swapped"].numbers() : std::vector{0.1, 0.33};
    std::ranges::sort(swapped);
    swapped.erase(std::unique(swapped.begin(), swapped.end()), swapped.end());
    pilot.label_errors = {read_attribute(errors["of"]), swapped,
                          static_cast<std::uint32_t>(errors["draws"].integer().value_or(1000))};
  }
  return pilot;
}

FrameSpec read_frame_spec(const Node& node, const DesignSpec& design) {
  if (node.is_scalar()) {
    if (node.text != "pilot") {
      throw InputError("`frame` is `pilot`, or a file with its keys", node.where(),
                       fmt::format("write `frame: {{file: {}, by: [COLUMN]}}`", node.text));
    }
    if (!design.pilot)
      throw InputError("this design has no `pilot`", node.where(), "add one, or give `frame: {file: ...}`");
    return {.where = node.where()};
  }
  FrameSpec frame{node["file"].text, node["file"].where(), read_attributes(node["by"]),
                  read_attributes(node["clusters"]), optional_column(node["outcome"])};
  if (!node["by"] && design.pilot) frame.by = design.pilot->by;
  frame.stages.push_back(optional_column(node["unit"]).value_or(AttributeName{"subject", frame.where}));
  return frame;
}

CollectedSpec read_collected_spec(const Node& node) {
  CollectedSpec collected{node["file"].text, node["file"].where(), read_attribute(node["outcome"]),
                          read_attributes(node["stratum"]), optional_column(node["weight"])};
  for (const Node& stage : node["stages"].list()) {
    collected.stages.push_back({optional_column(stage["unit"]), optional_column(stage["of"])});
  }
  collected.by = read_attributes(node["by"]);
  collected.leave_out = read_attributes(node["leave_out"]);
  return collected;
}

void check_design_keys(const Node& node) {
  for (const auto& [first, second] :
       {std::pair{"rate", "variance"}, {"rate", "pilot"}, {"variance", "pilot"}}) {
    if (node[first] && node[second]) {
      throw InputError(fmt::format("`{}` and `{}` both say how the outcome varies", first, second),
                       node[second].key_where(), "keep one of them");
    }
  }
  if (node["repeats"] && !node["frame"].is_scalar() && !node["frame"]["outcome"]) {
    throw InputError("repeated draws need every unit's outcome", node["repeats"].key_where(),
                     "give the `frame` an `outcome`, or use `frame: pilot`");
  }
}

DesignSpec read_design_spec(const Node& node, const Experiment& experiment, Registry& registry) {
  check_design_keys(node);
  DesignSpec design{.name = node.key,
                    .use = read_plugin(node, PluginKind::design, registry),
                    .population = node["population"].number(),
                    .rate = node["rate"].number(),
                    .variance = node["variance"].number(),
                    .population_where = node["population"].where(),
                    .strata = node["strata"].text,
                    .strata_where = node["strata"].where(),
                    .repeats = static_cast<std::uint32_t>(node["repeats"].integer().value_or(0)),
                    .printed_note = node["printed"]["note"].text};
  if (node["pilot"]) design.pilot = read_pilot_spec(node["pilot"], experiment);
  if (node["frame"]) design.frame = read_frame_spec(node["frame"], design);
  if (node["collected"]) design.collected = read_collected_spec(node["collected"]);
  for (const Node& size : node["printed"]["sizes"].items) design.printed.emplace_back(size.key, size.value);
  const bool has_options = !node["options"].items.empty();
  const bool has_outcome =
      node["strata"] || node["pilot"] || node["frame"] || node["rate"] || node["variance"];
  design.plans = design.collected ? has_options && has_outcome : has_options || design.frame || !design.pilot;
  return design;
}

}  // namespace

Shape designs_shape() {
  using namespace shape;
  const Shape printed =
      record({{"sizes", named(integer()), "By stratum, with the total under `all`", required},
              {"note", text(), "Their source, and why ours differ"}});
  return named(
      plugin(PluginKind::design,
             {{"population", integer(1, 1e12), "How many units there are; endless by default"},
              {"rate", rate(), "The rate that is expected, in every stratum"},
              {"variance", number(0), "The variance of an outcome that is not a rate"},
              {"strata", path(),
               "A table of the groups that the plan treats apart\n"
               "It has at most 1,000 rows, and the columns `stratum`; `share` or `size`; `rate`, or "
               "`variance` and `mean`; and optionally `cost` and `sites`. A stratum is named as "
               "`race=a&sex=f`, by a bare label, or by a column for each attribute. Case and the order of "
               "the attributes do not matter. Shares must sum to 1 within 0.005."},
              {"pilot", pilot_shape(),
               "Takes the strata's rates from this run's results\n"
               "A pilot can be lucky, so a stratum with x errors in n independent trials is planned at the "
               "rate (x + 2) / (n + 4). n is the number that would give the variance seen between the "
               "pilot's subjects. A stratum that the pilot missed is planned at 0.5, with a warning. If no "
               "plan can rest on the pilot, `size` is empty and its note says why. Without `options`, the "
               "pilot is read and nothing is planned.\n"
               "Given shares or sizes in `strata`, or a frame, `predicted_fnmr`, `predicted_fmr` and their "
               "like are the rates in that mix of people. The FMR weighs each cell of the FMR matrix by the "
               "shares of both sides. For `site`, `candidates` and `label_errors`, a subject has the labels "
               "of its first mated probe."},
              {"frame", frame_shape(),
               "The units to draw the planned sample from\n"
               "`frame: pilot` draws from the pilot's subjects, with their own rates as outcomes. "
               "`draws/NAME.csv` lists each drawn unit with its `stratum` and `weight`. Columns such as "
               "`subject_of` say how many it was drawn from, and `frame_size` and `drawn_strata` record the "
               "whole draw. The same seed, design name and frame give the same draw.\n"
               "A frame that is too short for the bound is taken whole, with a warning. It counts as the "
               "population only if it has `outcome`, or `clusters` under `multistage`."},
              {"repeats", integer(1, 1e6),
               "Draws this often, to show how often the bound holds\n"
               "Each estimate is compared with the true `frame_mean`, which gives `within_bound`, "
               "`interval_coverage`, `bias` and `root_mean_square_error`."},
              {"collected", collected_shape(),
               "A sample to estimate from\n"
               "The `estimate` is the weighted mean. Its `standard_error` is linearised, as in R's package "
               "survey, and its degrees of freedom are the first-stage clusters less the strata. The "
               "finite-population correction applies only if the design states a `population`, the strata's "
               "sizes or the `stages`.\n"
               "An outcome of 0 or 1 has Korn and Graubard's interval, or Clopper and Pearson's for one row "
               "a unit with equal weights in one stratum of an endless population. Any other has Student's. "
               "A stratum with one sampled cluster has no variance of its own. In a stated population that "
               "stops the run; otherwise the interval errs on the wide side, and a note says so."},
              {"printed", printed, "Published sizes to show beside the computed ones, as `printed_size`"}}),
      1000);
}

std::vector<DesignSpec> read_designs(const Node& node, const Experiment& experiment, Registry& registry) {
  std::vector<DesignSpec> designs;
  for (const Node& item : node.items) designs.push_back(read_design_spec(item, experiment, registry));
  return designs;
}

}  // namespace matchbench
