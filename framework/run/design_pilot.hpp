// This run's own results as the pilot of a plan.
#pragma once

#include <string>
#include <vector>

#include "protocol/grouping.hpp"
#include "run/design_inputs.hpp"
#include "run/evaluation.hpp"

namespace matchbench::survey {

/// One subject's mated pairs or searches within one stratum.
struct PilotSubject {
  std::string name;
  std::uint32_t stratum = 0;
  double events = 0, trials = 0;  ///< The pilot's rate is the one over the other.
  Cell cell{};                    ///< Its first mated pair, which gives it its other attributes.
};

struct Pilot {
  const PilotSpec& spec;
  const Evaluation& evaluation;
  const SystemOutcome& outcome;
  MetricInfo metric;
  OutputInfo output;
  std::vector<PilotSubject> subjects;  ///< By stratum and name; empty for an FMR.
  Population population;               ///< Its strata in the pilot's own mix, and the subjects as `pilot`.

  /// One of the metric's figures for the system; null if there is none.
  const Figure* figure(const std::string& cohort, const std::string& name) const;
  /// Each subject's group by `attributes`, and the name of the grouping.
  std::pair<Labels, std::string> groups(const std::vector<AttributeName>& attributes) const;
};

/// The metric and output that `spec` names, which must be a rate that subjects have a part in.
std::pair<MetricInfo, OutputInfo> pilot_value(const PilotSpec& spec, std::span<const MetricInfo> metrics);

Pilot read_pilot(const PilotSpec& spec, const Evaluation& evaluation, const Output& output);

/// The pilot's subjects, with their own rates as outcomes.
Frame pilot_frame(const Pilot& pilot);

/// The metric's rates in a population with the mix of `strata`.
void predict_rates(const Pilot& pilot, const std::vector<Stratum>& strata, const Output& output);

/// Ranks the candidate attributes by the variance that stratifying on them removes.
void rank_candidates(const Pilot& pilot, const Output& output);

void simulate_label_errors(const Pilot& pilot, const LabelErrorSpec& spec, std::uint64_t seed,
                           const Output& output);

}  // namespace matchbench::survey
