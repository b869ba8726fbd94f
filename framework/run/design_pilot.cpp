// A figure says how many of a cohort's trials were errors, and those are its worst trials. So each
// subject's errors follow from the scores in order, whichever metric gave the figure.
#include "run/design_pilot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/text.hpp"

namespace matchbench::survey {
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
  CohortTrials trials;
  const bool any_rank = pilot.output.better == 0 && pilot.figure("all", "threshold") != nullptr;
  for (auto& [cohort, list] : searches) {
    const Figure* threshold = pilot.figure(grouping.cohort_name(cohort), "threshold");
    const double least = threshold != nullptr ? pilot.outcome.sign * threshold->estimate.value : undefined;
    std::ranges::stable_sort(list, {}, [&](const ProbeSearch& one) {
      return std::pair(!(one.search.mate_score >= least), any_rank ? 0 : one.search.rank);
    });
    for (const ProbeSearch& search : list) trials[cohort].push_back(cell_of.at(search.probe));
  }
  return trials;
}

/// Whether the pilot's rate counts the best trials, as a TMR does, or the worst, as an FNMR does. An
/// output that does not say is taken as a success, unless it stands beside a rate of missed searches.
bool counts_successes(const Pilot& pilot) {
  if (pilot.output.better != 0 || pilot.output.type == MB_OUTPUT_OF_MATED) return pilot.output.better >= 0;
  return pilot.metric.outputs.front().better >= 0;
}

const Figure& required_figure(const Pilot& pilot, const std::string& cohort) {
  const Figure* figure = pilot.figure(cohort, pilot.output.name);
  if (figure == nullptr || std::isnan(figure->estimate.value)) {
    throw InputError(fmt::format("system `{}` has no `{}.{}` for `{}`", pilot.spec.system, pilot.metric.name,
                                 pilot.output.name, cohort),
                     pilot.spec.where, figure != nullptr ? figure->estimate.note : "");
  }
  return *figure;
}

std::size_t events_of(const Figure& figure) {
  return static_cast<std::size_t>(std::llround(figure.estimate.value * static_cast<double>(figure.trials)));
}

/// A stratum's smoothed rate, and the variance between its subjects: p(1-p), times the share of it that
/// is left once a subject's trials are averaged. Without errors, a subject's trials count as one.
void add_mated_stratum(Pilot& pilot, const std::string& name, const std::vector<Cell>& trials) {
  const Figure& figure = required_figure(pilot, name);
  if (figure.trials != trials.size()) {
    throw InputError(fmt::format("the trials of `{}` cannot be told apart by subject", name),
                     pilot.spec.where, "stratify by attributes of the subjects");
  }
  const Pairs& pairs = *pilot.outcome.pairs;
  const std::size_t events = events_of(figure);
  const std::size_t first_event = counts_successes(pilot) ? 0 : trials.size() - events;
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
  const double smoothed = (static_cast<double>(events) + 0.5) / (total + 1);
  pilot.population.strata.push_back(
      {.name = name, .share = count, .mean = smoothed, .variance = smoothed * (1 - smoothed) * left});
}

/// Splits the variance of an FMR, a U-statistic of the subjects, into that of subjects and of their pairs.
void add_fmr_stratum(Pilot& pilot, const std::string& name, std::span<const Cell> tail) {
  const Figure& figure = required_figure(pilot, name);
  const Pairs& pairs = *pilot.outcome.pairs;
  const std::size_t events = events_of(figure);
  const auto n = static_cast<double>(figure.subjects);
  if (!pairs.has_subjects() || events == 0 || n < 3 || events == figure.trials || events > tail.size()) {
    throw InputError(fmt::format("`{}` cannot show how false matches vary between subjects", name),
                     pilot.spec.where,
                     events > tail.size() ? "use a metric at a lower FMR"
                                          : "a pilot needs subject ids and some false matches");
  }
  std::map<std::pair<std::string_view, std::string_view>, double> of_pair;
  std::map<std::string_view, double> of_subject;
  for (const Cell cell : tail.first(events)) {
    const std::string_view a = pairs.probes->subjects[pairs.probe_of(cell)];
    const std::string_view b = pairs.references->subjects[pairs.reference_of(cell)];
    ++of_pair[{std::min(a, b), std::max(a, b)}];
    ++of_subject[a];
    ++of_subject[b];
  }
  const auto squares = [](const auto& counts) {
    double total = 0;
    for (const auto& entry : counts) total += entry.second * entry.second;
    return total;
  };
  const double subject_pairs = n * (n - 1) / 2;
  const double mean = static_cast<double>(events) / subject_pairs;
  const double rate = figure.estimate.value;
  const double scale = std::pow(rate / mean, 2);
  const double shared =
      std::max(0.0, (squares(of_subject) - 2 * squares(of_pair)) / (n * (n - 1) * (n - 2)) - mean * mean);
  const double own = squares(of_pair) / subject_pairs - mean * mean;
  const double independent = rate * (1 - rate) * subject_pairs / static_cast<double>(figure.trials);
  pilot.population.strata.push_back({.name = name,
                                     .share = n,
                                     .mean = rate,
                                     .variance = 4 * shared * scale,
                                     .pair_variance = 2 * std::max((own - 2 * shared) * scale, independent)});
}

std::vector<Labels> subject_stages(const Pilot& pilot) {
  std::vector<Labels> stages;
  if (pilot.spec.site) {
    stages.push_back(pilot.groups({*pilot.spec.site}).first);
    for (auto& name : stages[0].names) name.erase(0, name.find('=') + 1);
  }
  std::vector<std::string> names(pilot.subjects.size());
  std::ranges::transform(pilot.subjects, names.begin(), &PilotSubject::name);
  stages.push_back(Labels::of(names));
  return stages;
}

void remark_on_pilot(const Pilot& pilot, const Output& output) {
  const Pairs& pairs = *pilot.outcome.pairs;
  if (!pairs.has_subjects())
    output.remark("the pilot has no subject ids, so sizes count pairs, each of a different person.");
  if (pilot.output.type != MB_OUTPUT_OF_MATED_SEARCHES) return;
  std::vector<bool> enrolled(pairs.references->subjects.names.size());
  for (const auto code : pairs.references->subjects.codes) enrolled[code] = true;
  output.row("all", "gallery", static_cast<double>(std::ranges::count(enrolled, true)),
             "the rates hold for a gallery of this many subjects, and are worse in a larger one");
}

}  // namespace

const Figure* Pilot::figure(const std::string& cohort, const std::string& name) const {
  const auto found = evaluation.figures.find({spec.system, cohort, metric.name, name});
  return found == evaluation.figures.end() ? nullptr : &found->second;
}

std::pair<Labels, std::string> Pilot::groups(const std::vector<AttributeName>& attributes) const {
  if (subjects.empty()) {
    throw InputError("an FMR is not a rate of single subjects", attributes.front().where,
                     "make the pilot's `value` an FNMR or a rank rate");
  }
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

std::pair<MetricInfo, OutputInfo> pilot_value(const PilotSpec& spec, std::span<const MetricInfo> metrics) {
  std::vector<std::string> known;
  for (const MetricInfo& metric : metrics) {
    for (const OutputInfo& output : metric.outputs) {
      if (output.type != MB_OUTPUT_OF_MATED && output.type != MB_OUTPUT_OF_MATED_SEARCHES &&
          output.type != MB_OUTPUT_OF_NON_MATED)
        continue;
      if (metric.name == spec.metric && output.name == spec.output) return {metric, output};
      known.push_back(metric.name + '.' + output.name);
    }
  }
  const std::string typed = spec.metric + '.' + spec.output;
  throw InputError(
      fmt::format("`{}` is not a rate of mated pairs, of non-mated pairs or of mated searches", typed),
      spec.where, suggestion(typed, known));
}

Pilot read_pilot(const PilotSpec& spec, const Evaluation& evaluation, const Output& output) {
  const auto [metric, rate] = pilot_value(spec, output.results.metric_infos);
  Pilot pilot{spec, evaluation, evaluation.systems.at(spec.system), metric, rate};
  const Pairs& pairs = *pilot.outcome.pairs;
  const Grouping grouping(pairs, spec.by);
  if (pilot.output.type == MB_OUTPUT_OF_NON_MATED) {
    CohortTrials tails = pair_trials(grouping, pairs, pilot.outcome.tail);
    for (std::uint32_t cohort = 0; cohort < grouping.size(); ++cohort) {
      const std::string name = grouping.cohort_name(cohort);
      const Figure* figure = pilot.figure(name, spec.output);
      if (figure != nullptr && figure->trials > 0) add_fmr_stratum(pilot, name, tails[cohort]);
    }
  } else {
    const bool searched = pilot.output.type == MB_OUTPUT_OF_MATED_SEARCHES;
    for (const auto& [cohort, trials] :
         searched ? search_trials(pilot, grouping) : pair_trials(grouping, pairs, pilot.outcome.mated)) {
      add_mated_stratum(pilot, grouping.cohort_name(cohort), trials);
    }
  }
  auto& strata = pilot.population.strata;
  if (strata.empty() || strata.size() > most_strata) {
    throw InputError(
        fmt::format("the pilot has {} strata, and a design takes 1 to {}", strata.size(), most_strata),
        spec.where);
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
  if (pilot.subjects.empty()) throw InputError("an FMR gives subjects no outcomes to draw", pilot.spec.where);
  Labels strata;
  for (const Stratum& stratum : pilot.population.strata) strata.names.push_back(stratum.name);
  std::vector<double> rates;
  for (const PilotSubject& subject : pilot.subjects) {
    strata.codes.push_back(subject.stratum);
    rates.push_back(subject.events / subject.trials);
  }
  std::vector<std::string> stages{"subject"};
  if (pilot.spec.site) stages.insert(stages.begin(), pilot.spec.site->name);
  return make_frame(strata, std::move(stages), subject_stages(pilot), std::move(rates));
}

}  // namespace matchbench::survey
