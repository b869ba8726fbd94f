#include "fusion/fusion.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "fusion/fused_source.hpp"
#include "fusion/model_file.hpp"
#include "protocol/align.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/spread.hpp"

namespace matchbench {
namespace {

constexpr double default_held_out = 0.3;
constexpr std::uint64_t default_fit_pairs = 100000;

using Fingerprints = std::vector<std::uint32_t>;

void sort_distinct(Fingerprints& subjects) {
  std::ranges::sort(subjects);
  subjects.erase(std::ranges::unique(subjects).begin(), subjects.end());
}

Fingerprints evaluated_subjects(const Roster& roster) {
  if (roster.subjects.empty()) return {};
  const Pairs& pairs = roster.pairs();
  std::vector<bool> seen(roster.subjects.size());
  for (std::uint32_t entry = 0; pairs.listed && entry < pairs.columns(); ++entry) {
    if ((roster.status(entry).role & evaluated) == 0) continue;
    seen[roster.probes.subjects[pairs.probe[entry]]] = true;
    seen[roster.references.subjects[pairs.reference[entry]]] = true;
  }
  for (const Side* side : {&roster.probes, &roster.references}) {
    for (std::size_t row = 0; !pairs.listed && row < side->roles.size(); ++row) {
      if ((side->roles[row] & evaluated) != 0) seen[side->subjects[row]] = true;
    }
  }
  Fingerprints subjects;
  for (std::size_t subject = 0; subject < seen.size(); ++subject) {
    if (seen[subject]) subjects.push_back(subject_fingerprint(roster.subjects[subject]));
  }
  sort_distinct(subjects);
  return subjects;
}

Fingerprints common_subjects(const Fingerprints& some, const Fingerprints& others) {
  Fingerprints common;
  std::ranges::set_intersection(some, others, std::back_inserter(common));
  return common;
}

struct Calibration {
  std::vector<Cell> cells;
  std::vector<std::uint8_t> mated;
  Fingerprints subjects;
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
                     spec.where,
                     "loosen any conditions under `pairs`, or hold out more subjects, as with `development: "
                     "{share: 0.5}`");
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
  sort_distinct(calibration.subjects);
  return calibration;
}

/// Refuses a model that was fitted for something else than `wanted` describes.
FusionModel reuse_model(const SystemSpec& spec, const FusionModel& wanted) {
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
  sort_distinct(model.learned_from);
  return model;
}

/// The evaluated subjects that a reused model learned from.
Fingerprints familiar_subjects(const SystemSpec& spec, const FusionModel& model, const Roster& roster) {
  const Fingerprints present = evaluated_subjects(roster);
  Fingerprints familiar = common_subjects(present, model.learned_from);
  if (familiar.empty() || familiar.size() < present.size()) return familiar;
  throw InputError(
      fmt::format("the model of `{}` learned from every subject that is evaluated here", spec.name),
      spec.where, "evaluate it on other people; if these are other people with the same ids, rename them");
}

void describe_reuse(const System& system, const FusionModel& model, std::size_t familiar, bool learned,
                    Results& results) {
  results.remarks.push_back(
      fmt::format("`{}` reuses a fit made on {} pairs.", system.name, with_commas(model.pairs)));
  if (familiar > 0) {
    results.warnings.push_back(fmt::format(
        "`{}` is not evaluated on the {} subjects whose ids are among those that its model learned from.",
        system.name, with_commas(familiar)));
  } else if (learned && (model.learned_from.empty() || !system.pairs->has_subjects())) {
    results.warnings.push_back(
        fmt::format("Without subject ids, nothing shows that `{}` learned from other people than it is "
                    "evaluated on. If they are the same, its figures are optimistic.",
                    system.name));
  }
}

std::vector<FusedSource::Input> joined_inputs(const SystemSpec& spec, std::span<const System> inputs,
                                              const std::shared_ptr<const Pairs>& pairs, Results& results) {
  std::vector<FusedSource::Input> joined;
  for (const auto& input : inputs) {
    joined.push_back({input.name, input.source, input.sign});
    if (input.pairs == pairs) continue;
    const auto alignment = std::make_shared<Alignment>(matched(*input.pairs, pairs, spec.where));
    joined.back().source = aligned(input.source, alignment);
    if (alignment->mirrored > 0)
      results.remarks.push_back(mirror_remark(input.name, *alignment, "`" + spec.name + "`"));
    const std::uint64_t absent = alignment->absent();
    if (absent == 0) continue;
    results.warnings.push_back(
        fmt::format("`{}` lacks {} of the pairs that `{}` fuses; they count as failed inputs. `pairs.list` "
                    "can narrow the evaluation to the pairs that all inputs have.",
                    input.name, with_commas(absent), spec.name));
  }
  return joined;
}

void describe_fit(const System& system, const FusionModel& model, const Roster& roster, bool development,
                  Results& results) {
  const char* source = development ? "development pairs"
                       : system.held_out.share == 0
                           ? "of the pairs that it is evaluated on, without their labels"
                       : system.pairs->has_subjects()
                           ? "pairs of subjects that are kept out of its evaluation"
                           : "pairs that are kept out of its evaluation, though their people may recur";
  results.remarks.push_back(
      fmt::format("`{}` was fitted on {} {}.", system.name, with_commas(model.pairs), source));
  if (!development && system.held_out.share > 0) {
    results.remarks.back() +=
        fmt::format(" `development: {{share: {}}}` keeps them out of every system's.", default_held_out);
  }
  if (!development || model.learned_from.empty()) return;
  if (const auto shared = common_subjects(evaluated_subjects(roster), model.learned_from); !shared.empty()) {
    results.warnings.push_back(
        fmt::format("`{}` learned from {} subjects who have both development and evaluated pairs, so its "
                    "figures are optimistic for new people. `development: {{share: {}}}` splits by subject.",
                    system.name, with_commas(shared.size()), default_held_out));
  }
}

std::shared_ptr<const Pairs> fused_pairs(std::span<const System> inputs, const Location& where) {
  auto pairs = inputs.front().pairs;
  for (const auto& input : inputs) pairs = united(pairs, input.pairs, where);
  for (const auto& input : inputs) pairs = completed(pairs, *input.pairs, where);
  return pairs;
}

}  // namespace

System fuse(const SystemSpec& spec, std::span<const System> inputs, const Experiment& experiment,
            const Machine& machine, Results& results) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  Instance rule(fusion.use, experiment.seed);
  const bool learns = (rule.calls<mb_fusion>().flags & MB_FUSION_LEARNS_FROM_LABELS) != 0;
  const bool reused = !fusion.model.empty();
  System system{.name = spec.name,
                .pairs = fused_pairs(inputs, spec.where),
                .direction_stated = true,
                .held_out = held_out_of(inputs),
                .cached = std::ranges::any_of(inputs, &System::cached)};
  if (learns && !reused && !experiment.development) system.held_out.share = default_held_out;
  FusionModel model{.fusion = fusion.use.plugin.name};
  for (const auto& input : inputs) {
    model.inputs.push_back(input.name);
    model.distances.push_back(input.sign < 0);
  }
  const Split split = split_of(experiment, system.held_out);
  const auto roster = std::make_shared<Roster>(system.pairs, experiment.pairs.yoke, split, experiment.seed);
  if (reused) model = reuse_model(spec, model);
  const auto familiar = model.learned_from.empty() ? Fingerprints() : familiar_subjects(spec, model, *roster);
  std::ranges::copy(familiar, std::back_inserter(system.held_out.subjects));
  sort_distinct(system.held_out.subjects);
  if (std::ranges::any_of(inputs, [](const System& input) { return !input.source; })) return system;

  const auto source =
      std::make_shared<FusedSource>(std::move(rule), joined_inputs(spec, inputs, system.pairs, results));
  if (reused) {
    describe_reuse(system, model, familiar.size(), learns, results);
  } else {
    const Cohorts cohorts(roster, {.development = !split.empty(), .memory = machine.memory});
    Calibration calibration = choose_calibration(spec, cohorts, learns, machine);
    model.text = source->fit(calibration.cells, calibration.mated);
    model.pairs = calibration.cells.size();
    model.learned_from = std::move(calibration.subjects);
    describe_fit(system, model, *roster, experiment.development.has_value(), results);
  }
  source->load(model.text);
  results.attachments.push_back({"models/" + file_name(spec.name) + ".json", write_fusion_model(model)});
  system.source = source;
  return system;
}

}  // namespace matchbench
