// The `designs` stage: each entry's pilot, plan, draw and estimate, in that order.
#include <fmt/core.h>

#include <cmath>

#include "matchbench/random.hpp"
#include "run/design_estimates.hpp"
#include "run/design_pilot.hpp"
#include "run/metric.hpp"
#include "run/stages.hpp"

namespace matchbench {
namespace survey {
namespace {

/// What a plan rests on.
void report_assumptions(const Population& population, const Output& output) {
  const char* name = population.is_rate ? "assumed_rate" : "assumed_mean";
  double mean = 0;
  for (const Stratum& stratum : population.strata) {
    mean += stratum.share * stratum.mean;
    if (stratum.name == "all") continue;
    output.row(stratum.name, "share", stratum.share);
    if (!std::isnan(stratum.mean)) output.row(stratum.name, name, stratum.mean);
  }
  if (!std::isnan(mean)) output.row("all", name, mean);
}

void report_printed(const DesignSpec& spec, const Population& population, const Output& output) {
  const std::string note =
      "as printed, not computed" + (spec.printed_note.empty() ? "" : ": " + spec.printed_note);
  for (const auto& [name, size] : spec.printed) {
    const bool total = name == "all";
    output.row(
        total ? name
              : population.strata[find_stratum(population.strata, name, "the design", spec.use.where)].name,
        "printed_size", size, note);
  }
}

/// What can be checked before there are results.
void check_piloted(const DesignSpec& spec, const PilotSpec& pilot, const Experiment& experiment) {
  if (!spec.strata.empty()) read_strata(spec);
  if (!experiment.metrics) return;
  std::vector<MetricInfo> metrics;
  for (const MetricSpec& metric : *experiment.metrics)
    metrics.push_back(Metric(metric, experiment.seed).info());
  pilot_value(pilot, metrics);
}

void run_design(const DesignSpec& spec, const Experiment& experiment, const Evaluation* evaluation,
                const Output& output) {
  Design design(spec.use, experiment.seed);
  if (spec.collected && spec.collected->stratum && !design.has_flag(MB_DESIGN_STRATIFIED)) {
    throw InputError(fmt::format("design `{}` does not draw in strata", spec.use.plugin.name),
                     spec.collected->stratum->where,
                     "name a design that does or, for estimates by group, list the column under `by`");
  }
  std::optional<Frame> frame;
  if (spec.frame && !spec.frame->file.empty()) frame = read_frame(*spec.frame, experiment.bands, output);
  const std::uint64_t seed = mb::subseed(experiment.seed, "design " + spec.name);

  std::optional<Pilot> pilot;
  if (spec.pilot) {
    if (evaluation == nullptr) return check_piloted(spec, *spec.pilot, experiment);
    if (!evaluation->systems.contains(spec.pilot->system)) {
      return output.row("all", "size", undefined,
                        fmt::format("its pilot, system `{}`, gave no results", spec.pilot->system));
    }
    pilot.emplace(read_pilot(*spec.pilot, *evaluation, output));
    if (spec.frame && !frame) frame = pilot_frame(*pilot);
  }
  Population population = describe_population(spec, frame ? &frame->population : nullptr,
                                              pilot ? &pilot->population : nullptr, output);
  if (pilot) {
    population.pilot = pilot->population.pilot;
    if (spec.pilot->by.empty() && population.strata.size() > 1) {
      output.results.warnings.push_back(fmt::format(
          "Design `{}`: the pilot has no `by`, so every stratum is given its overall rate.", spec.name));
    } else if (!spec.strata.empty() || (spec.frame && !spec.frame->file.empty())) {
      predict_rates(*pilot, population.strata, output);
    }
    rank_candidates(*pilot, output);
    if (spec.pilot->label_errors) simulate_label_errors(*pilot, *spec.pilot->label_errors, seed, output);
  }

  report_printed(spec, population, output);
  if (spec.plans && (design.allocates() || !frame)) {
    design.allocate(population, output);
    report_assumptions(population, output);
  }
  if (spec.plans && frame) report_draws(design, spec, *frame, population, seed, output);
  if (!spec.collected) return;
  if (!design.has_flag(MB_DESIGN_STRATIFIED)) {
    population.strata = {{.name = "all", .share = 1, .size = total_of(population.strata, &Stratum::size)}};
  }
  report_estimates(design, read_collected(*spec.collected, population, output), output);
}

}  // namespace
}  // namespace survey

std::vector<std::vector<AttributeName>> piloted_groupings(const Experiment& experiment,
                                                          const std::string& system) {
  std::vector<std::vector<AttributeName>> groupings;
  for (const DesignSpec& spec : experiment.designs) {
    if (spec.pilot && spec.pilot->system == system && !spec.pilot->by.empty())
      groupings.push_back(spec.pilot->by);
  }
  return groupings;
}

std::vector<AttributeName> piloted_attributes(const Experiment& experiment, const std::string& system) {
  std::vector<AttributeName> names;
  for (const DesignSpec& spec : experiment.designs) {
    if (!spec.pilot || spec.pilot->system != system) continue;
    const PilotSpec& pilot = *spec.pilot;
    names.insert(names.end(), pilot.by.begin(), pilot.by.end());
    for (const auto& candidate : pilot.candidates)
      names.insert(names.end(), candidate.begin(), candidate.end());
    if (pilot.site) names.push_back(*pilot.site);
    if (pilot.label_errors) names.push_back(pilot.label_errors->of);
  }
  return names;
}

void run_designs(const Experiment& experiment, const Evaluation* evaluation, Results& results,
                 std::vector<std::string>& files) {
  for (const DesignSpec& spec : experiment.designs) {
    survey::run_design(spec, experiment, evaluation, {spec.name, results, experiment.intervals.level});
    for (const std::string& file :
         {spec.strata, spec.frame ? spec.frame->file : "", spec.collected ? spec.collected->file : ""}) {
      if (!file.empty()) files.push_back(file);
    }
  }
}

}  // namespace matchbench
