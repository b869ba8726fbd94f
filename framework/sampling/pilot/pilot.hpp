// This run's own results as the pilot of a plan.
#pragma once

#include <cmath>
#include <deque>
#include <stdexcept>
#include <string>
#include <vector>

#include "model/evaluation.hpp"
#include "model/metric.hpp"
#include "protocol/grouping.hpp"
#include "sampling/frame.hpp"

namespace matchbench::sampling {

/// Counting has shown that no plan can rest on the pilot. The run's other figures stand.
struct UnusablePilot : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::size_t events_of(const Figure& figure) {
  return static_cast<std::size_t>(std::llround(figure.estimate.value * static_cast<double>(figure.trials)));
}

/// The figure that a pilot learns from.
struct PilotValue {
  MetricInfo metric;
  OutputInfo output;
};

/// What `spec` names, which must be a rate that subjects have a part in.
PilotValue pilot_value(const PilotSpec& spec, const std::deque<Metric>& metrics);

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
  PilotValue value;
  std::vector<PilotSubject> subjects;  ///< By stratum and name; empty for an FMR.
  Population population;               ///< Its strata in the pilot's own mix, and the subjects as `pilot`.

  /// One of the metric's figures for the system; null if there is none.
  const Figure* figure(const std::string& cohort, const std::string& name) const;
  /// Each subject's group by `attributes`, and the name of the grouping.
  std::pair<Labels, std::string> groups(const std::vector<AttributeName>& attributes) const;
};

Pilot read_pilot(const PilotSpec& spec, const PilotValue& value, const Evaluation& evaluation,
                 Output& output);

/// Splits the variance of an FMR, a U-statistic of the subjects, into that of subjects and of their pairs.
/// Unlike a `FalseMatchSpread`, which is of the pilot as it was, these hold for any number of subjects.
/// Where the false matches cannot show it, the trials of a pair of subjects count as one.
Stratum fmr_stratum(const Pairs& pairs, const Figure& figure, std::span<const Cell> false_matches);

/// The variance of the FPIR of all searches, with its threshold held still. Subjects are independent, but the
/// searches of one are not.
double fpir_variance(const SystemOutcome& outcome, const Figure& figure);

/// The pilot's subjects, with their own rates as outcomes.
Frame pilot_frame(const Pilot& pilot);

/// The metric's rates in a population with the mix of `strata`.
void predict_rates(const Pilot& pilot, const std::vector<Stratum>& strata, Output& output);

/// Ranks the candidate attributes by the variance that stratifying on them removes.
void rank_candidates(const Pilot& pilot, Output& output);

void simulate_label_errors(const Pilot& pilot, const LabelErrorSpec& spec, std::uint64_t seed,
                           Output& output);

}  // namespace matchbench::sampling
