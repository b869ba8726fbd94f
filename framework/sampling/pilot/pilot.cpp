// A figure says how many of a cohort's trials were errors, and those are its worst trials. So each
// subject's errors follow from the scores in order, whichever metric gave the figure.
#include "sampling/pilot/pilot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/lists.hpp"
#include "base/results/cohort_key.hpp"

namespace matchbench::sampling {
namespace {

/// The trials of each cohort that has any, by its number in the grouping, most alike first.
using CohortTrials = std::map<std::uint32_t, std::vector<Cell>>;

/// The cohort of a pair as its probe sees it, whether or not the reference agrees.
std::uint32_t probe_cohort(const Grouping& grouping, const Pairs& pairs, Cell cell) {
  return grouping.probes[pairs.probe_of(cell)].offset + grouping.references[pairs.reference_of(cell)].offset +
         grouping.kind_offsets[pairs.kind_of(cell)];
}

CohortTrials pair_trials(const Grouping& grouping, const Pairs& pairs, std::span<const ScoredCell> scored) {
  CohortTrials trials;
  const bool both_sides = pairs.one_set && grouping.sided();
  for (const auto& [score, cell] : scored) {
    const auto see = [&, at = cell](std::uint32_t probe, std::uint32_t reference) {
      const std::uint32_t cohort = grouping.cohort_of(probe, reference, pairs.kind_of(at));
      if (cohort != no_index) trials[cohort].push_back(at);
    };
    see(pairs.probe_of(cell), pairs.reference_of(cell));
    if (both_sides) see(pairs.reference_of(cell), pairs.probe_of(cell));
  }
  return trials;
}

/// A search stands as one of its probe's mated pairs. Those whose mate passes the metric's `threshold`,
/// if it has one, come first, and then by rank.
CohortTrials search_trials(const Pilot& pilot, const Grouping& grouping) {
  const Pairs& pairs = *pilot.outcome.pairs;
  std::unordered_map<std::uint32_t, Cell> cell_of;
  for (const auto& [score, cell] : pilot.outcome.mated) {
    cell_of.try_emplace(pairs.probe_of(cell), cell);
    if (pairs.one_set) cell_of.try_emplace(pairs.reference_of(cell), cell);
  }
  std::map<std::uint32_t, std::vector<ProbeSearch>> searches;
  for (const ProbeSearch& search : pilot.outcome.searches) {
    const auto cell = cell_of.find(search.probe);
    if (search.search.rank == MB_RANK_NO_MATE || cell == cell_of.end()) continue;
    const auto own =
        grouping.probes[search.probe].offset - grouping.probes[pairs.probe_of(cell->second)].offset;
    searches[probe_cohort(grouping, pairs, cell->second) + own].push_back(search);
  }
  const auto& outputs = pilot.value.metric.outputs;
  const auto set_at = std::ranges::find(outputs, OutputRole::threshold, &OutputInfo::role);
  CohortTrials trials;
  for (auto& [cohort, list] : searches) {
    const Figure* threshold =
        set_at != outputs.end() ? pilot.figure(grouping.cohort_name(cohort), set_at->name) : nullptr;
    const double least = threshold != nullptr ? pilot.outcome.sign * threshold->estimate.value : undefined;
    std::ranges::stable_sort(list, {}, [&](const ProbeSearch& one) {
      return std::pair(!(one.search.mate_score >= least), pilot.value.output.by_rank ? one.search.rank : 0);
    });
    for (const ProbeSearch& search : list) trials[cohort].push_back(cell_of.at(search.probe));
  }
  return trials;
}

const Figure& required_figure(const Pilot& pilot, const std::string& cohort) {
  const Figure* figure = pilot.figure(cohort, pilot.spec.output);
  if (figure != nullptr && !std::isnan(figure->estimate.value)) return *figure;
  throw UnusablePilot(fmt::format("the pilot has no `{}.{}` for `{}`{}", pilot.spec.metric, pilot.spec.output,
                                  cohort, figure != nullptr ? ": " + figure->estimate.note : ""));
}

/// A stratum's rate, drawn towards one half by Agresti and Coull's two errors and two successes so that a
/// lucky pilot does not starve the plan, and the variance between its subjects: p(1-p), times the share of it
/// that is left once a subject's trials are averaged. Without errors, a subject's trials count as one.
void add_mated_stratum(Pilot& pilot, const std::string& name, const std::vector<Cell>& trials) {
  const Figure& figure = required_figure(pilot, name);
  if (figure.trials != trials.size()) {
    throw UnusablePilot(fmt::format(
        "the trials of `{}` cannot be told apart by subject; stratify by attributes of the subjects", name));
  }
  const Pairs& pairs = *pilot.outcome.pairs;
  const std::size_t events = events_of(figure);
  const std::size_t first_event =
      pilot.value.output.role == OutputRole::error_rate ? trials.size() - events : 0;
  std::map<std::string, PilotSubject> subjects;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const std::string id = pairs.has_subjects() ? pairs.probes->subjects[pairs.probe_of(trials[i])]
                                                : fmt::format("pair {}", trials[i].column + 1);
    const auto stratum = static_cast<std::uint32_t>(pilot.population.strata.size());
    PilotSubject& subject =
        subjects.try_emplace(id, PilotSubject{id, stratum, 0, 0, trials[i]}).first->second;
    subject.cell = std::min(subject.cell, trials[i]);
    subject.trials += 1;
    subject.events += i >= first_event && i < first_event + events ? 1 : 0;
  }
  const auto count = static_cast<double>(subjects.size());
  const auto total = static_cast<double>(trials.size());
  const double rate = figure.estimate.value;
  double squares = 0;
  for (auto& [id, subject] : subjects) {
    squares += std::pow(subject.events - rate * subject.trials, 2);
    pilot.subjects.push_back(std::move(subject));
  }
  const bool shown = events > 0 && events < trials.size() && count > 1;
  const double left =
      shown ? std::max(squares * count / (total * total) / (rate * (1 - rate)), count / total) : 1;
  const double worth = count / left;
  const double smoothed = (rate * worth + 2) / (worth + 4);
  pilot.population.strata.push_back(
      {.name = name, .share = count, .mean = smoothed, .variance = smoothed * (1 - smoothed) * left});
}

void add_fmr_stratum(Pilot& pilot, const std::string& name, std::span<const Cell> tail) {
  const Figure& figure = required_figure(pilot, name);
  const Pairs& pairs = *pilot.outcome.pairs;
  if (!pairs.has_subjects())
    throw UnusablePilot("without subject ids, the pilot cannot show who matches whom");
  if (events_of(figure) > tail.size()) {
    throw UnusablePilot(
        fmt::format("the false matches of `{}` are too many to keep; use a metric at a lower FMR", name));
  }
  pilot.population.strata.emplace_back(fmr_stratum(pairs, figure, tail.first(events_of(figure)))).name = name;
}

std::vector<Labels> subject_stages(const Pilot& pilot) {
  std::vector<Labels> stages;
  if (pilot.spec.site) {
    stages.push_back(pilot.groups({*pilot.spec.site}).first);
    for (auto& name : stages[0].names.own()) name = CohortKey::parse(name).terms[0].label;
  }
  stages.push_back(Labels::of(names_of(pilot.subjects)));
  return stages;
}

void remark_on_pilot(const Pilot& pilot, Output& output) {
  const Pairs& pairs = *pilot.outcome.pairs;
  if (!pairs.has_subjects())
    output.remark("the pilot has no subject ids, so sizes count pairs, each of a different person.");
  if (pilot.value.output.type != MB_OUTPUT_OF_MATED_SEARCHES) return;
  std::vector<bool> enrolled(pairs.references->subjects.names.size());
  for (const auto code : pairs.references->subjects.codes) enrolled[code] = true;
  output.row("all", "gallery", static_cast<double>(std::ranges::count(enrolled, true)),
             "the rates hold for a gallery of this many subjects, and are worse in a larger one");
}

}  // namespace

const Figure* Pilot::figure(const std::string& cohort, const std::string& name) const {
  const auto found = evaluation.figures.find({spec.system, cohort, spec.metric, name});
  return found == evaluation.figures.end() ? nullptr : &found->second;
}

std::pair<Labels, std::string> Pilot::groups(const std::vector<AttributeName>& attributes) const {
  const Grouping grouping(*outcome.pairs, attributes);
  Labels labels;
  std::map<std::uint32_t, std::uint32_t> codes;
  for (const PilotSubject& subject : subjects) {
    codes[labels.codes.emplace_back(probe_cohort(grouping, *outcome.pairs, subject.cell))];
  }
  for (auto& [cohort, code] : codes) {
    code = static_cast<std::uint32_t>(labels.names.size());
    labels.names.push_back(grouping.cohort_name(cohort));
  }
  for (auto& code : labels.codes) code = codes[code];
  return {labels, grouping.name()};
}

Pilot read_pilot(const PilotSpec& spec, const PilotValue& value, const Evaluation& evaluation,
                 Output& output) {
  const auto outcome = evaluation.systems.find(spec.system);
  if (outcome == evaluation.systems.end())
    throw UnusablePilot(fmt::format("its pilot, system `{}`, gave no results", spec.system));
  Pilot pilot{spec, evaluation, outcome->second, value};
  const Pairs& pairs = *pilot.outcome.pairs;
  const Grouping grouping(pairs, spec.by);
  if (pilot.value.output.type == MB_OUTPUT_OF_NON_MATED) {
    CohortTrials tails = pair_trials(grouping, pairs, pilot.outcome.tail);
    for (std::uint32_t cohort = 0; cohort < grouping.size(); ++cohort) {
      const std::string name = grouping.cohort_name(cohort);
      const Figure* figure = pilot.figure(name, spec.output);
      if (figure != nullptr && figure->trials > 0) add_fmr_stratum(pilot, name, tails[cohort]);
    }
  } else {
    const bool searched = pilot.value.output.type == MB_OUTPUT_OF_MATED_SEARCHES;
    for (const auto& [cohort, trials] :
         searched ? search_trials(pilot, grouping) : pair_trials(grouping, pairs, pilot.outcome.mated)) {
      add_mated_stratum(pilot, grouping.cohort_name(cohort), trials);
    }
  }
  auto& strata = pilot.population.strata;
  if (strata.empty() || strata.size() > most_strata) {
    throw UnusablePilot(
        fmt::format("the pilot has {} strata, and a design takes 1 to {}", strata.size(), most_strata));
  }
  const double subjects = total_of(strata, &Stratum::share);
  for (Stratum& stratum : strata) {
    if (stratum.name != "all") output.row(stratum.name, "pilot_subjects", stratum.share);
    stratum.share /= subjects;
  }
  output.row("all", "pilot_subjects", subjects);
  pilot.population.is_rate = true;
  if (!pilot.subjects.empty()) pilot.population.pilot = pilot_frame(pilot).population.units;
  remark_on_pilot(pilot, output);
  return pilot;
}

Frame pilot_frame(const Pilot& pilot) {
  Labels strata{names_of(pilot.population.strata)};
  std::vector<double> rates;
  for (const PilotSubject& subject : pilot.subjects) {
    strata.codes.push_back(subject.stratum);
    rates.push_back(subject.events / subject.trials);
  }
  std::vector<std::string> stages{"subject"};
  if (pilot.spec.site) stages.insert(stages.begin(), pilot.spec.site->name);
  return make_frame(strata, std::move(stages), subject_stages(pilot), std::move(rates));
}

}  // namespace matchbench::sampling
