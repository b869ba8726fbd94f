#include "pipeline/assembly.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/memory.hpp"
#include "experiment/sections/scores_section.hpp"
#include "fusion/fusion.hpp"
#include "pipeline/provenance.hpp"
#include "pipeline/recorded.hpp"

namespace matchbench {
namespace {

SystemInfo describe_system(const SystemSpec& spec) {
  if (const auto* matcher = std::get_if<MatcherSpec>(&spec.source))
    return {spec.name, SystemKind::matcher, matcher->use.plugin.name};
  if (const auto* fusion = std::get_if<FusionSpec>(&spec.source))
    return {spec.name, SystemKind::fusion, fusion->use.plugin.name, false, fusion->of};
  return {spec.name, spec.is_ratings() ? SystemKind::ratings : SystemKind::scores};
}

}  // namespace

Assembly::Assembly(const Experiment& experiment, const Machine& machine, Results& results)
    : experiment_(&experiment), machine_(&machine), results_(&results), context_(read_context(experiment)) {
  const auto recorded = read_recorded_systems(experiment, context_);
  for (const auto& system : recorded) built_[system.name] = system;
  const auto first_matcher = std::ranges::find_if(experiment.systems, [](const SystemSpec& spec) {
    return std::holds_alternative<MatcherSpec>(spec.source);
  });
  if (first_matcher != experiment.systems.end())
    matcher_pairs_ = pairs_to_match(experiment, context_, recorded, first_matcher->where);
  results.remarks = std::move(context_.remarks);
  results.warnings = std::move(context_.warnings);
  results.experiment = resolved_as_read(*experiment.tree, context_);
  results.simulated = experiment.simulated || experiment.population.has_value();

  for (const auto& spec : experiment.systems) {
    results.systems.push_back(describe_system(spec));
    if (const auto* fusion = std::get_if<FusionSpec>(&spec.source);
        fusion != nullptr && !fusion->model.empty()) {
      context_.files.push_back(fusion->model);
    }
    const auto* matcher = std::get_if<MatcherSpec>(&spec.source);
    if (matcher == nullptr) continue;
    const Unmetered matchers_own;
    const auto& matching = matchings_[spec.name] = start_matching(
        spec.name, *matcher, context_.samples, experiment.seed, machine, samples_origin(experiment));
    if ((matching->flags() & MB_MATCHER_SIMULATED) != 0) results.simulated = true;
  }
}

void Assembly::record_files() {
  for (const auto& path : context_.files) {
    const auto hashed = context_.hashes.find(path);
    record_file(path, "input", *results_, hashed == context_.hashes.end() ? nullptr : hashed->second.get());
  }
}

Study Assembly::study(bool score) {
  Study study{.samples = context_.samples};
  for (const auto& spec : experiment_->systems) {
    if (auto system = build(spec, score)) study.systems.push_back(std::move(*system));
  }
  return study;
}

std::optional<System> Assembly::build(const SystemSpec& spec, bool score) {
  if (const auto found = built_.find(spec.name); found != built_.end()) return found->second;
  std::optional<System> system;
  if (std::holds_alternative<MatcherSpec>(spec.source)) system = build_matcher(spec, score);
  if (std::holds_alternative<FusionSpec>(spec.source)) system = build_fusion(spec, score);
  if (score) built_[spec.name] = system;
  return system;
}

std::optional<System> Assembly::build_matcher(const SystemSpec& spec, bool score) {
  Matching& matching = *matchings_.at(spec.name);
  const auto stated = std::get<MatcherSpec>(spec.source).distance;
  const bool declared = (matching.flags() & MB_MATCHER_DISTANCE) != 0;
  System system{.name = spec.name,
                .pairs = matcher_pairs_,
                .sign = stated.value_or(declared) ? -1.0 : 1.0,
                .direction_stated = stated || declared,
                .cached = (matching.flags() & MB_MATCHER_CHEAP) == 0};
  system.assumptions.by_position =
      (matching.flags() & (MB_MATCHER_BY_INDEX | MB_MATCHER_SIMULATED)) == MB_MATCHER_BY_INDEX;
  if (const Unmetered matchers_own; score && matching.failure().empty())
    system.source = matching.score(matcher_pairs_);
  find_named(results_->systems, spec.name)->failure = matching.failure();
  if (score ? !system.source : !matching.failure().empty()) return std::nullopt;
  return system;
}

std::optional<System> Assembly::build_fusion(const SystemSpec& spec, bool score) {
  std::vector<System> inputs;
  for (const auto& name : std::get<FusionSpec>(spec.source).of) {
    auto input = build(experiment_->system(name), score);
    if (!input) {
      find_named(results_->systems, spec.name)->failure = fmt::format("its input `{}` has no scores", name);
      return std::nullopt;
    }
    if (!score) input->source = nullptr;
    inputs.push_back(std::move(*input));
  }
  std::vector<BackgroundScores> backgrounds;
  if (const Condition& background = std::get<FusionSpec>(spec.source).background;
      score && !background.empty()) {
    for (const System& input : inputs) backgrounds.push_back(background_scores(input, background));
  }
  return fuse(spec, inputs, backgrounds, *experiment_, *machine_, *results_);
}

BackgroundScores Assembly::background_scores(const System& input, const Condition& background) {
  const SystemSpec& spec = experiment_->system(input.name);
  const auto* matcher = std::get_if<MatcherSpec>(&spec.source);
  if (matcher == nullptr) return {input.recorded_pairs, input.recorded_source};
  // A matching scores one set of pairs, so these have their own.
  const auto matching = start_matching(spec.name, *matcher, context_.samples, experiment_->seed, *machine_,
                                       samples_origin(*experiment_));
  BackgroundScores scores{pairs_against_background(*context_.samples, *input.pairs, background), nullptr,
                          true};
  if (matching->failure().empty()) scores.source = matching->score(scores.pairs);
  if (scores.source) return scores;
  throw InputError(
      fmt::format("`{}` gave no scores against the background: {}", spec.name, matching->failure()),
      background.front().attribute.where);
}

}  // namespace matchbench
