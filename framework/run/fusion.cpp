#include "run/fusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "protocol/align.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/spread.hpp"
#include "run/fused_source.hpp"
#include "run/fusion_model.hpp"

namespace matchbench {
namespace {

constexpr double default_held_out = 0.3;
constexpr std::uint64_t default_fit_pairs = 100000;

struct Calibration {
  std::vector<Cell> cells;
  std::vector<std::uint8_t> mated;
  std::vector<std::uint32_t> subjects;
};

/// A rule that learns gets mated and non-mated pairs in equal numbers, as far as there are enough.
Calibration choose_calibration(const SystemSpec& spec, const Cohorts& cohorts, bool learns,
                               const Machine& machine) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  const Roster& roster = cohorts.roster();
  const Role role = cohorts.development() != no_index ? developed : evaluated;
  const Cohort& pool = cohorts.cohorts()[role == developed ? cohorts.development() : Cohorts::all];
  const std::uint64_t total = pool.mated + pool.non_mated;
  if (total == 0 || (learns && (pool.mated == 0 || pool.non_mated == 0))) {
    throw InputError(fmt::format("`{}` has {} mated and {} non-mated pairs to be fitted on", spec.name,
                                 pool.mated, pool.non_mated),
                     spec.where, "hold out more subjects, as with `development: {share: 0.5}`");
  }
  const std::uint64_t count =
      std::min(total, fusion.fit_all ? total : fusion.fit_pairs.value_or(default_fit_pairs));
  const std::uint64_t bytes = count * sizeof(double) * (fusion.of.size() + 2);
  if (bytes > machine.memory) {
    throw InputError(fmt::format("fitting `{}` on {} pairs needs {} MiB", spec.name, with_commas(count),
                                 (bytes >> 20U) + 1),
                     spec.where, "fit on fewer, as with `fit: {pairs: 1000000}`, or raise --memory");
  }
  if (!learns) return {spread_cells(roster, role, Truth::any, total, count)};

  std::vector<Cell> mates;
  std::ranges::copy_if(cohorts.mated(), std::back_inserter(mates),
                       [&](Cell cell) { return roster.mated_role(cell) == role; });
  const std::uint64_t mated =
      std::min(pool.mated, std::max((count + 1) / 2, count - std::min(count, pool.non_mated)));
  Calibration calibration{spread_cells(roster, role, Truth::non_mated, pool.non_mated, count - mated)};
  calibration.mated.resize(calibration.cells.size(), 0);
  for (std::uint64_t i = 0; i < mated; ++i) calibration.cells.push_back(mates[i * mates.size() / mated]);
  calibration.mated.resize(calibration.cells.size(), 1);
  if (roster.subjects.empty()) return calibration;
  for (const Cell cell : calibration.cells) {
    for (const auto subject : {roster.probes.subjects[cohorts.pairs().probe_of(cell)],
                               roster.references.subjects[cohorts.pairs().reference_of(cell)]}) {
      calibration.subjects.push_back(subject_fingerprint(roster.subjects[subject]));
    }
  }
  std::ranges::sort(calibration.subjects);
  calibration.subjects.erase(std::ranges::unique(calibration.subjects).begin(), calibration.subjects.end());
  return calibration;
}

/// Refuses a model that was fitted for something else than `wanted` describes.
FusionModel reuse_model(const SystemSpec& spec, const FusionModel& wanted, const Roster& roster,
                        Results& results) {
  const std::string& path = std::get<FusionSpec>(spec.source).model;
  FusionModel model = read_fusion_model(path);
  const auto moved = [&](const std::string& name) {
    const auto place = [&](const auto& names) { return std::ranges::find(names, name) - names.begin(); };
    return place(model.inputs) != std::ssize(model.inputs) && place(model.inputs) != place(wanted.inputs);
  };
  if (model.fusion != wanted.fusion || model.distances != wanted.distances ||
      std::ranges::any_of(wanted.inputs, moved)) {
    throw InputError(
        fmt::format("the model was fitted for fusion `{}` of {}", model.fusion, join(model.inputs, ", ")),
        spec.where, "use that rule on such inputs, in that order and with the same `distance`, or fit again");
  }
  std::ranges::sort(model.learned_from);
  std::vector<bool> known(roster.subjects.size());
  for (const Side* side : {&roster.probes, &roster.references}) {
    for (std::size_t row = 0; !known.empty() && row < side->subjects.size(); ++row) {
      const auto fingerprint = subject_fingerprint(roster.subjects[side->subjects[row]]);
      if ((side->roles[row] & evaluated) != 0 &&
          std::ranges::binary_search(model.learned_from, fingerprint)) {
        known[side->subjects[row]] = true;
      }
    }
  }
  if (const auto count = std::ranges::count(known, true); count > 0) {
    results.warnings.push_back(
        fmt::format("`{}` learned from the labels of {} subjects whose ids are also evaluated here. If they "
                    "are the same people, "
                    "its figures are optimistic: keep them out with `development`.",
                    spec.name, with_commas(count)));
  }
  results.remarks.push_back(
      fmt::format("`{}` reuses a fit made on {} pairs.", spec.name, with_commas(model.pairs)));
  return model;
}

std::vector<FusedSource::Input> joined_inputs(const SystemSpec& spec, std::span<const System> inputs,
                                              const std::shared_ptr<const Pairs>& pairs, Results& results) {
  std::vector<FusedSource::Input> joined;
  for (const auto& input : inputs) {
    joined.push_back({input.name, input.source, input.sign});
    if (input.pairs == pairs) continue;
    const auto alignment = std::make_shared<Alignment>(matched(*input.pairs, pairs, spec.where));
    joined.back().source = aligned(input.source, alignment);
    if (const std::uint64_t absent = alignment->absent(); absent > 0) {
      results.warnings.push_back(
          fmt::format("`{}` lacks {} of the pairs that `{}` fuses; they count as failed inputs.", input.name,
                      with_commas(absent), spec.name));
    }
  }
  return joined;
}

std::string fit_remark(const System& system, std::uint64_t pairs, bool held_out) {
  if (!held_out) {
    return fmt::format("`{}` was fitted, without labels, on {} of the pairs that it is evaluated on.",
                       system.name, with_commas(pairs));
  }
  return fmt::format(
      "`{}` was fitted on {} pairs of {} that are kept out of its evaluation.", system.name,
      with_commas(pairs),
      system.pairs->has_subjects() ? "subjects" : "a share (there are no subject ids, so people may recur)");
}

}  // namespace

Split split_of(const Experiment& experiment, double held_out) {
  if (experiment.development) return {experiment.development->where, experiment.development->share};
  return {.share = held_out};
}

System fuse(const SystemSpec& spec, std::span<const System> inputs, const Experiment& experiment,
            const Machine& machine, Results& results) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  Instance rule(fusion.use, experiment.seed);
  const bool learns =
      (rule.calls<mb_fusion>().flags & MB_FUSION_LEARNS_FROM_LABELS) != 0 && fusion.model.empty();
  System system{.name = spec.name, .pairs = inputs.front().pairs, .direction_stated = true};
  if (learns && !experiment.development) system.held_out = default_held_out;
  FusionModel model{.fusion = fusion.use.plugin.name};
  for (const auto& input : inputs) {
    system.pairs = united(system.pairs, input.pairs, spec.where);
    system.held_out = std::max(system.held_out, input.held_out);
    system.cached = system.cached || input.cached;
    model.inputs.push_back(input.name);
    model.distances.push_back(input.sign < 0);
  }
  if (std::ranges::any_of(inputs, [](const System& input) { return !input.source; })) return system;

  const auto source =
      std::make_shared<FusedSource>(std::move(rule), joined_inputs(spec, inputs, system.pairs, results));
  const Split split = split_of(experiment, system.held_out);
  const auto roster = std::make_shared<Roster>(system.pairs, experiment.pairs.yoke, split, experiment.seed);
  if (fusion.model.empty()) {
    const Cohorts cohorts(roster, {.development = !split.empty(), .memory = machine.memory});
    Calibration calibration = choose_calibration(spec, cohorts, learns, machine);
    model.text = source->fit(calibration.cells, calibration.mated);
    model.pairs = calibration.cells.size();
    model.learned_from = std::move(calibration.subjects);
    results.remarks.push_back(fit_remark(system, model.pairs, !split.empty()));
  } else {
    model = reuse_model(spec, model, *roster, results);
  }
  source->load(model.text);
  results.attachments.push_back({"models/" + file_name(spec.name) + ".json", write_fusion_model(model)});
  system.source = source;
  return system;
}

}  // namespace matchbench
