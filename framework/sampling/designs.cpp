#include "sampling/designs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "matchbench/random.hpp"
#include "sampling/estimates.hpp"
#include "sampling/pilot/pilot.hpp"
#include "sampling/requirements.hpp"
#include "sampling/strata.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench {
namespace sampling {
namespace {

/// What a plan rests on.
void report_assumptions(const Population& population, Output& output) {
  const char* name = population.is_rate ? "assumed_rate" : "assumed_mean";
  double mean = 0;
  for (const Stratum& stratum : population.strata) {
    mean += stratum.share * stratum.mean;
    if (stratum.name == "all") continue;
    if (has_mix(population)) output.row(stratum.name, "share", stratum.share);
    if (!std::isnan(stratum.mean)) output.row(stratum.name, name, stratum.mean);
  }
  if (!std::isnan(mean)) output.row("all", name, mean);
}

void report_printed(const DesignSpec& spec, const Population& population, Output& output) {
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

/// The design's `size` if it is undefined, with the reason in its note.
const Estimate* missing_plan(Output& output) {
  const Estimate* size = output.total("size");
  return size != nullptr && std::isnan(size->value) ? size : nullptr;
}

/// One entry, with its inputs read and checked as far as they can be without results.
class DesignRun {
 public:
  DesignRun(const DesignSpec& spec, const Experiment& experiment, const std::deque<Metric>& metrics,
            Output& output)
      : spec_(spec),
        experiment_(experiment),
        output_(output),
        design_(spec.use, experiment.seed),
        seed_(mb::subseed(experiment.seed, "design " + spec.name)),
        typed_(read_strata(spec, !design_.has_flag(MB_DESIGN_PER_STRATUM), output_)) {
    design_.describe(output_);
    if (spec.collected && !spec.collected->stratum.empty() && !design_.has_flag(MB_DESIGN_STRATIFIED)) {
      throw InputError(fmt::format("design `{}` does not draw in strata", spec.use.plugin.name),
                       spec.collected->stratum[0].where,
                       "name a design that does or, for estimates by group, list the column under `by`");
    }
    if (spec.frame && !spec.frame->file.empty()) frame_ = read_frame(*spec.frame, experiment.bands, output_);
    if (spec.pilot) value_ = pilot_value(*spec.pilot, metrics);
    if (spec.frame && !frame_ && value_.output.type == MB_OUTPUT_OF_NON_MATED) {
      throw InputError("the subjects of a pilot have no FMR of their own to be drawn with", spec.frame->where,
                       "remove `frame`, or give it a `file`");
    }
    output_.info.outcome =
        spec.frame && spec.frame->outcome ? spec.frame->outcome->name : value_.output.label;
  }

  /// Without `evaluation` it makes no repeated draws, and does nothing that needs a pilot.
  void run(const Evaluation* evaluation) {
    if (spec_.pilot && evaluation == nullptr) return;
    Population population =
        spec_.pilot ? piloted(read_pilot(*spec_.pilot, value_, *evaluation, output_)) : described(nullptr);
    output_.info.is_rate = population.is_rate;
    report_printed(spec_, population, output_);
    if (spec_.plans) plan(population, evaluation != nullptr ? spec_.repeats : 0);
    if (!spec_.collected) return;
    const Collected collected = read_collected(spec_, design_, population, experiment_.bands, output_);
    output_.info.outcome = spec_.collected->outcome.name;
    output_.info.is_rate = collected.sample.is_rate || (spec_.plans && population.is_rate);
    const GroupEstimates estimates = report_estimates(design_, collected, output_);
    for (const RequirementSpec& requirement : experiment_.requirements) {
      if (requirement.design == spec_.name)
        judge_estimates(requirement, estimates, collected.sample.is_rate, output_.results);
    }
  }

 private:
  bool draws_in_stages() const {
    return frame_ && frame_->stages.size() > 1 && design_.has_flag(MB_DESIGN_STAGED);
  }

  /// A frame is only a list of people at hand, unless the experiment states its size as the population's,
  /// its stages, or the outcomes whose mean is to be found.
  Population described(const Population* pilot) const {
    Population population =
        describe_population(spec_, typed_, frame_ ? &frame_->population : nullptr, pilot, output_);
    population.is_listed =
        frame_ && !spec_.population && !draws_in_stages() && population.units.values.empty();
    return population;
  }

  /// Reports what the pilot shows, and gives the population with its rates.
  Population piloted(const Pilot& pilot) {
    const bool other_mix = frame_ || (!spec_.frame && has_mix(typed_));
    if (spec_.frame && !frame_) frame_ = pilot_frame(pilot);
    Population population = described(&pilot.population);
    population.pilot = pilot.population.pilot;
    if (pilot.spec.by.empty() && population.strata.size() > 1) {
      output_.warn("the pilot has no `by`, so every stratum is given its overall rate.");
    } else if (other_mix) {
      predict_rates(pilot, population.strata, output_);
    }
    rank_candidates(pilot, output_);
    if (pilot.spec.label_errors) simulate_label_errors(pilot, *pilot.spec.label_errors, seed_, output_);
    return population;
  }

  void plan(const Population& population, std::uint32_t repeats) {
    Population drawn = population;
    if (draws_in_stages()) stratify_by_site_size(drawn, frame_->stages[0], output_);
    if (design_.allocates() || !frame_) {
      design_.allocate(drawn, output_);
      report_assumptions(population, output_);
      if (missing_plan(output_) != nullptr) return;
    }
    if (frame_) report_draws(design_, spec_, *frame_, drawn, seed_, repeats, output_);
  }

  const DesignSpec& spec_;
  const Experiment& experiment_;
  Output& output_;
  Design design_;
  std::uint64_t seed_;
  Population typed_;
  std::optional<Frame> frame_;
  PilotValue value_;
};

}  // namespace
}  // namespace sampling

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

void run_designs(const Experiment& experiment, const std::deque<Metric>& metrics,
                 const Evaluation* evaluation, Results& results, std::vector<std::string>& files) {
  for (const DesignSpec& spec : experiment.designs) {
    sampling::Output output(spec.name, spec.use.plugin.name, results, experiment.intervals.level);
    try {
      sampling::DesignRun(spec, experiment, metrics, output).run(evaluation);
    } catch (const sampling::UnusablePilot& reason) {
      // A requirement must never pass for want of a verdict.
      if (std::ranges::count(experiment.requirements, spec.name, &RequirementSpec::design) > 0) {
        throw InputError(reason.what(), spec.use.where,
                         "judge the collected sample in an entry without a `pilot`");
      }
      output.row("all", "size", undefined, reason.what());
    }
    if (const Estimate* size = sampling::missing_plan(output))
      output.warn(fmt::format("there is no plan: {}.", size->note));
    output.finish();
    for (const std::string& file :
         {spec.strata, spec.frame ? spec.frame->file : "", spec.collected ? spec.collected->file : ""}) {
      if (!file.empty()) files.push_back(file);
    }
  }
}

}  // namespace matchbench
