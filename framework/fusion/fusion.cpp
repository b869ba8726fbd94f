#include "fusion/fusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "dataset/markers.hpp"
#include "fusion/calibration.hpp"
#include "fusion/cross_validated.hpp"
#include "fusion/fused_source.hpp"
#include "fusion/model_file.hpp"
#include "fusion/ranks.hpp"
#include "protocol/align.hpp"

namespace matchbench {
namespace {

constexpr double default_held_out = 0.3;

bool has_flag(const Instance& rule, std::uint32_t flag) {
  return (rule.calls<mb_fusion>().flags & flag) != 0;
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
  const auto [familiar, present] = evaluated_among(model.learned_from, roster);
  if (familiar.empty() || familiar.size() < present) return familiar;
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

/// How the scores of `input` are carried to `pairs`; null if they are on them.
std::shared_ptr<const Alignment> join_input(const SystemSpec& spec, const System& input,
                                            const std::shared_ptr<const Pairs>& pairs, Results& results) {
  if (input.pairs == pairs) return nullptr;
  auto alignment = std::make_shared<Alignment>(matched(*input.pairs, pairs, spec.where));
  if (alignment->mirrored > 0)
    results.remarks.push_back(mirror_remark(input.name, *alignment, "`" + spec.name + "`"));
  if (const std::uint64_t absent = alignment->absent(); absent > 0) {
    results.warnings.push_back(
        fmt::format("`{}` lacks {} of the pairs that `{}` fuses; they count as failed inputs. `pairs.list` "
                    "can narrow the evaluation to the pairs that all inputs have.",
                    input.name, with_commas(absent), spec.name));
  }
  return alignment;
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
  if (!development) return;
  results.remarks.back() +=
      " Comparisons are of this one fit; to compare rules, use `development: {folds: 5}`.";
  if (const auto shared = evaluated_among(model.learned_from, roster).first; !shared.empty()) {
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

/// A rule with its inputs on its own pairs, ready to be fitted once or for each fold.
class Fitter {
 public:
  Fitter(const SystemSpec& spec, const Instance& rule, std::span<const System> inputs,
         std::span<const BackgroundScores> backgrounds, const System& fused, const Roster& roster,
         const Experiment& experiment, const Machine& machine, Results& results)
      : spec_(spec),
        fusion_(std::get<FusionSpec>(spec.source)),
        inputs_(inputs),
        pairs_(fused.pairs),
        experiment_(experiment),
        machine_(machine) {
    const bool ranks = has_flag(rule, MB_FUSION_READS_RANKS);
    std::size_t sources = 0;
    for (const System& input : inputs) sources += 1 + input.fits.size();
    if (ranks) check_rankable(spec, *pairs_, sources, machine.memory);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const System& input = inputs[i];
      const auto alignment = join_input(spec, input, pairs_, results);
      const auto prepared = [&](std::shared_ptr<const ScoreSource> source) {
        if (alignment) source = aligned(source, alignment);
        return ranks ? ranked(*source, input.sign, roster) : source;
      };
      FusedSource::Input& joined = joined_.emplace_back(
          FusedSource::Input{input.name, prepared(input.source), ranks ? 1 : input.sign});
      std::ranges::transform(input.fits, std::back_inserter(input_fits_.emplace_back()), prepared);
      if (backgrounds.empty()) continue;
      joined.summaries = std::make_shared<Summaries>(
          summarize_background(rule, backgrounds[i], input.sign, fusion_.background, *pairs_));
    }
  }

  /// The rule, fitted on the pairs that `split` develops or else on all. `model` gets the fit, unless it is
  /// one that is reused. An input that is fitted for each fold gives the scores of its `fit`.
  std::shared_ptr<const ScoreSource> fitted(const Split& split, std::optional<std::size_t> fit,
                                            FusionModel& model) const {
    std::vector<FusedSource::Input> joined = joined_;
    for (std::size_t i = 0; fit && i < joined.size(); ++i) {
      if (!input_fits_[i].empty()) joined[i].source = input_fits_[i][*fit];
    }
    Instance rule(fusion_.use, experiment_.seed);
    const bool learns = has_flag(rule, MB_FUSION_LEARNS_FROM_LABELS);
    auto source = std::make_shared<FusedSource>(std::move(rule), pairs_, std::move(joined));
    if (fusion_.model.empty()) {
      auto roster = std::make_shared<Roster>(pairs_, experiment_.pairs.yoke, split, experiment_.seed);
      Calibration calibration = choose_calibration(
          spec_, std::move(roster), split.develops() ? developed : evaluated, learns, machine_);
      model.text = source->fit(calibration.cells, calibration.mated);
      refuse_markers(*source, calibration, model.text);
      model.pairs = calibration.cells.size();
      model.learned_from = std::move(calibration.subjects);
    }
    source->load(model.text);
    return source;
  }

  /// Gives `system` a fit for each fold and, last, the one on everyone, which `model` keeps.
  void cross_validate(System& system, Split split, FusionModel& model) const {
    const auto roster = std::make_shared<Roster>(pairs_, experiment_.pairs.yoke, split, experiment_.seed);
    const std::uint32_t folds = split.folds;
    std::set<std::string> models;
    for (std::uint32_t fold = 0; fold <= folds; ++fold) {
      split.left_out_fold = fold;
      split.folds = fold < folds ? folds : 0;
      system.fits.push_back(fitted(split, fold, model));
      models.insert(model.text);
    }
    if (models.size() == 1 &&
        std::ranges::all_of(inputs_, [](const System& own) { return own.fits.empty(); })) {
      system.source = system.fits.back();
      system.fits.clear();
      return;
    }
    std::vector<std::shared_ptr<const ScoreSource>> inputs;
    for (const auto& input : joined_) inputs.push_back(input.source);
    system.source = cross_validated(roster, {system.fits.begin(), system.fits.end() - 1}, std::move(inputs));
  }

 private:
  /// A number that may mark failures does no harm to a fit that is the same with that number further out.
  void refuse_markers(const FusedSource& source, const Calibration& calibration,
                      const std::string& model) const {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i].assumptions.no_markers) continue;
      const auto scores = pick_similarities(*source.inputs()[i], 1, calibration.cells);
      for (const bool highest : {false, true}) {
        const auto marker = stray_marker(scores, highest);
        if (!marker) continue;
        const FusedSource::Replaced moved{i, *marker, *marker + (highest ? 1 : -1) * std::abs(*marker)};
        if (source.fit(calibration.cells, calibration.mated, moved) == model) continue;
        throw marker_error(inputs_[i].name, {*marker},
                           fmt::format("would distort the fit of `{}`", spec_.name),
                           experiment_.system(inputs_[i].name).where);
      }
    }
  }

  const SystemSpec& spec_;
  const FusionSpec& fusion_;
  std::span<const System> inputs_;
  std::shared_ptr<const Pairs> pairs_;
  const Experiment& experiment_;
  const Machine& machine_;
  std::vector<FusedSource::Input> joined_;
  std::vector<std::vector<std::shared_ptr<const ScoreSource>>> input_fits_;
};

void check_background(const SystemSpec& spec, const Instance& rule) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  const bool needed = rule.calls<mb_fusion>().summarize != nullptr;
  if (needed != fusion.background.empty()) return;
  throw InputError(
      fmt::format("fusion `{}` {} background samples", fusion.use.plugin.name, needed ? "needs" : "uses no"),
      spec.where,
      needed ? "say which they are, as with `background: {role: background}`" : "remove `background`");
}

}  // namespace

System fuse(const SystemSpec& spec, std::span<const System> inputs,
            std::span<const BackgroundScores> backgrounds, const Experiment& experiment,
            const Machine& machine, Results& results) {
  const auto& fusion = std::get<FusionSpec>(spec.source);
  const Instance rule(fusion.use, experiment.seed);
  check_background(spec, rule);
  const bool learns = has_flag(rule, MB_FUSION_LEARNS_FROM_LABELS);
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
  const Roster roster(system.pairs, experiment.pairs.yoke, split, experiment.seed);
  if (reused) model = reuse_model(spec, model);
  const auto familiar = familiar_subjects(spec, model, roster);
  std::ranges::copy(familiar, std::back_inserter(system.held_out.subjects));
  sort_distinct(system.held_out.subjects);
  if (std::ranges::any_of(inputs, [](const System& input) { return !input.source; })) return system;

  const Fitter fitter(spec, rule, inputs, backgrounds, system, roster, experiment, machine, results);
  if (split.folds > 0) {
    fitter.cross_validate(system, split, model);
  } else {
    system.source = fitter.fitted(split, std::nullopt, model);
  }
  if (reused) {
    describe_reuse(system, model, familiar.size(), learns, results);
  } else if (!system.fits.empty()) {
    results.remarks.push_back(
        fmt::format("`{}` was fitted {} times, each time without the fold that it then scores. Its saved "
                    "model was fitted on {} pairs of all the folds.",
                    system.name, split.folds, with_commas(model.pairs)));
  } else if (!model.text.empty() && split.folds == 0) {
    describe_fit(system, model, roster, experiment.development.has_value(), results);
  }
  results.attachments.push_back({"models/" + file_name(spec.name) + ".json", write_fusion_model(model)});
  return system;
}

}  // namespace matchbench
