#include "pipeline/recorded.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "comparisons/comparisons.hpp"
#include "dataset/listing.hpp"
#include "dataset/mirrors.hpp"
#include "dataset/subjects/identity.hpp"
#include "protocol/grouping.hpp"
#include "sampling/designs.hpp"
#include "simulation/population.hpp"

namespace matchbench {
namespace {

std::map<std::string, Location> used_attributes(const Experiment& experiment) {
  std::map<std::string, Location> names;
  const auto use = [&](const AttributeName& attribute) {
    names.emplace(without_side(attribute.name), attribute.where);
  };
  const auto use_all = [&](const auto& groupings) {
    for (const auto& grouping : groupings) std::ranges::for_each(grouping, use);
  };
  use_all(experiment.cohorts);
  if (experiment.transactions) use(experiment.transactions->id);
  if (const auto& trials = experiment.pairs.trials) {
    for (const TrialFactor* factor : {&trials->blocks, &trials->balance}) {
      if (!factor->attribute.name.empty()) use(factor->attribute);
    }
  }
  for (const auto& system : experiment.systems) use_all(compared_groupings(experiment, system.name));
  for (const auto& system : experiment.systems)
    std::ranges::for_each(piloted_attributes(experiment, system.name), use);
  std::ranges::for_each(experiment.pairs.yoke, use);
  std::ranges::for_each(experiment.pairs.exclude_mated, use);
  for (const auto& metric : experiment.metrics.value_or(std::vector<MetricSpec>())) {
    if (!metric.quality.name.empty()) use(metric.quality);
  }
  for (const auto& condition : {experiment.pairs.probe, experiment.pairs.reference, experiment.pairs.where,
                                experiment.development.value_or(DevelopmentSpec()).where}) {
    for (const auto& test : condition) use(test.attribute);
  }
  for (const auto& condition : split_of(experiment, {}).background) {
    for (const auto& test : condition) use(test.attribute);
  }
  for (const auto& banding : experiment.bands) {
    // A band that no pair needs may be meant for a design's frame.
    if (names.erase(banding.name) > 0 || experiment.designs.empty()) use(banding.of);
  }
  return names;
}

/// The tables were made for this run and nothing else has seen them, so they may still be added to.
void add_bands(const std::vector<Banding>& bands, const Attributes& attributes) {
  for (const auto& banding : bands) {
    const auto found = attributes.find(banding.of.name);
    if (found != attributes.end())
      const_cast<Attributes&>(attributes)[banding.name] = banded(banding, found->second);
  }
}

void add_bands(const std::vector<Banding>& bands, const Pairs& pairs) {
  for (const auto* table :
       {&pairs.probes->attributes, &pairs.references->attributes, &pairs.kinds.attributes}) {
    add_bands(bands, *table);
  }
}

/// The experiment's conditions on a side, and that its samples be no attacks.
Condition side_condition(Condition stated, const Samples& side) {
  if (side.attributes.contains(bona_fide_attribute)) stated.push_back({{bona_fide_attribute}, {"yes"}});
  return stated;
}

/// Null if there are no conditions.
std::shared_ptr<const Alignment> meeting_conditions(const Pairs& pairs, const PairsSpec& spec) {
  const Condition probe = side_condition(spec.probe, *pairs.probes);
  const Condition reference = side_condition(spec.reference, *pairs.references);
  if (probe.empty() && reference.empty() && spec.where.empty()) return nullptr;
  return std::make_shared<Alignment>(restricted(pairs, probe, reference, spec.where));
}

std::shared_ptr<const Pairs> pairs_meeting(const std::shared_ptr<const Pairs>& pairs, const PairsSpec& spec) {
  const auto chosen = meeting_conditions(*pairs, spec);
  return chosen ? chosen->pairs : pairs;
}

bool has_repeats(const ScoresRequest& request) { return !request.scale.empty() || request.keep_repeats; }

/// How a file's pairs become the evaluated ones; null if they are the same.
std::shared_ptr<const Alignment> selection(const Experiment& experiment, const InputContext& context,
                                           const std::shared_ptr<const Pairs>& pairs,
                                           const ScoresRequest& request) {
  if (context.list) {
    if (has_repeats(request)) return std::make_shared<Alignment>(within(pairs, *context.list, request.where));
    Alignment found = matched(*pairs, context.list, request.where);
    if (has_truth(*context.list)) return std::make_shared<Alignment>(std::move(found));
    throw InputError(fmt::format("there is no score for {} of the listed pairs", with_commas(found.absent())),
                     request.where, "to count them as failures, give the list a `mated` column");
  }
  return meeting_conditions(*pairs, experiment.pairs);
}

void report_absent(const std::string& system, const Alignment& alignment, const Location& where,
                   InputContext& context) {
  if (alignment.mirrored > 0) context.remarks.push_back(mirror_remark(system, alignment, "the list"));
  const std::uint64_t absent = alignment.absent();
  if (absent == 0) return;
  if (absent == alignment.pairs->columns()) {
    throw InputError(fmt::format("`{}` has a score for none of the listed pairs", system), where,
                     "the list and the scores must use the same ids");
  }
  context.warnings.push_back(
      fmt::format("`{}` has no score for {} of the listed pairs; they count as failed comparisons.", system,
                  with_commas(absent)));
}

/// Last of all, as it may rename subjects, and conditions may already have kept the doubtful pairs out.
void settle_identities(std::span<System> systems, const Experiment& experiment, InputContext& context) {
  std::map<std::shared_ptr<const Pairs>, std::shared_ptr<const Pairs>> settled;
  const auto settle = [&](std::shared_ptr<const Pairs>& pairs, const Location& where) {
    const auto [entry, added] = settled.try_emplace(pairs);
    if (added) entry->second = with_identities(pairs, experiment.samples.identities, where, context);
    pairs = entry->second;
  };
  if (context.list) settle(context.list, experiment.pairs.list->where);
  for (System& system : systems) settle(system.pairs, experiment.system(system.name).where);
}

}  // namespace

InputContext read_context(const Experiment& experiment) {
  InputContext context{.request = experiment.samples, .attributes = {pairing_column}};
  for (const auto& [name, where] : used_attributes(experiment)) context.attributes.push_back(name);
  if (experiment.transactions) context.attributes.emplace_back(attempt_column);
  context.request.subjects_optional =
      experiment.pairs.list ||
      (!experiment.systems.empty() && std::ranges::all_of(experiment.systems, [](const SystemSpec& system) {
        return !std::holds_alternative<MatcherSpec>(system.source);
      }));
  if (experiment.population) {
    context.samples = std::make_shared<Samples>(simulate_population(*experiment.population, experiment.seed));
  } else if (!experiment.samples.table.empty() || !experiment.samples.pattern.empty()) {
    context.samples = std::make_shared<Samples>(read_samples(context));
  }
  if (context.samples) add_bands(experiment.bands, context.samples->attributes);
  if (experiment.pairs.list) {
    context.list = std::make_shared<Pairs>(read_pair_list(*experiment.pairs.list, context));
    add_bands(experiment.bands, *context.list);
  }
  return context;
}

std::vector<System> read_recorded_systems(const Experiment& experiment, InputContext& context) {
  std::vector<ScoresRequest> requests;
  std::vector<System> systems;
  for (const auto& spec : experiment.systems) {
    if (const auto* request = std::get_if<ScoresRequest>(&spec.source)) {
      requests.push_back(*request);
      systems.push_back({.name = spec.name});
    }
  }
  const auto recorded = read_recorded(requests, context);
  if (!experiment.population && !experiment.pairs.trials) {
    for (const auto& [name, where] : used_attributes(experiment))
      refuse_unknown_attribute(name, where, context);
  }
  for (std::size_t i = 0; i < systems.size(); ++i) {
    add_bands(experiment.bands, *recorded[i].pairs);
    if (context.list && !has_repeats(requests[i]))
      context.list = completed(context.list, *recorded[i].pairs, requests[i].where);
  }
  // Only now, because ratings may name any pair of the whole list.
  if (context.list) context.list = pairs_meeting(context.list, experiment.pairs);

  std::map<const Pairs*, std::shared_ptr<const Alignment>> selections;
  for (std::size_t i = 0; i < systems.size(); ++i) {
    const auto [entry, added] = selections.try_emplace(recorded[i].pairs.get());
    if (added) entry->second = selection(experiment, context, recorded[i].pairs, requests[i]);
    const auto& alignment = entry->second;
    System& system = systems[i];
    if (alignment) report_absent(system.name, *alignment, requests[i].where, context);
    system.pairs = alignment ? alignment->pairs : recorded[i].pairs;
    system.source = alignment ? aligned(recorded[i].scores, alignment) : recorded[i].scores;
    system.recorded_pairs = recorded[i].pairs;
    system.recorded_source = recorded[i].scores;
    system.assumptions = recorded[i].assumptions;
    system.sign = recorded[i].distance.value_or(!system.assumptions.distance_column.empty()) ? -1 : 1;
    system.direction_stated = recorded[i].distance.has_value();
    context.systems_as_read[system.name] = recorded[i].as_read;
    system.decision_threshold = recorded[i].decision_threshold.value_or(undefined);
  }
  settle_identities(systems, experiment, context);
  return systems;
}

std::shared_ptr<const Pairs> pairs_to_match(const Experiment& experiment, InputContext& context,
                                            const std::vector<System>& recorded, const Location& where) {
  if (context.list) return checked_for_matching(context.list, where);
  for (const auto& system : recorded) {
    const Pairs& pairs = *system.pairs;
    const bool rated = pairs.raters() != nullptr;
    if (!rated && !pairs.probes->rows.empty() && !pairs.references->rows.empty()) return system.pairs;
  }
  auto all = std::make_shared<Pairs>(
      Pairs{.probes = context.samples, .references = context.samples, .one_set = true});
  return with_identities(pairs_meeting(all, experiment.pairs), experiment.samples.identities,
                         experiment.samples.where, context);
}

}  // namespace matchbench
