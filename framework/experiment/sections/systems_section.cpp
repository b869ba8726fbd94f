// `systems`.
#include <fmt/core.h>

#include <algorithm>

#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

Shape matcher_shape() {
  using namespace shape;
  return plugin(
      PluginKind::matcher,
      {{"isolation", choice({"process", "none"}),
        "`none` runs a trusted matcher in matchbench's own process, and not in workers\n"
        "It then has no limits, and one thread unless it declares itself thread-safe. It also shares "
        "matchbench's libstdc++, so a library that needs a newer one, such as conda-forge's ONNX Runtime, "
        "does not load."},
       {"distance", flag(), "Whether lower scores mean more alike; by default, as the matcher declares"},
       {"workers", integer(1, 1024),
        "Its worker processes, such as 1 for a GPU; by default one a thread\n"
        "The threads are shared out among them through `OMP_NUM_THREADS` and its like, unless you have set "
        "those. Workers end with matchbench, however it ends, and so does every process that they started."},
       {"limits",
        record({{"start", duration(), "How long the matcher may take to start; 300s by default"},
                {"extract", duration(), "How long one template, or one batch, may take; 60s by default"},
                {"compare", duration(), "How long one pair may take; 10s by default"},
                {"memory", size(),
                 "The peak resident memory of a worker, and of each process that it starts; by default half "
                 "of the machine's"},
                {"failure_budget", rate(),
                 "Faults that are allowed, as a share of the number of samples; 0.1 by default\n"
                 "Each sample and each pair that is lost to a fault takes one from the budget, and 1 is no "
                 "limit."}}),
        "What a worker process may use\n"
        "Time spent waiting for a processor on a busy machine does not count, up to 20 times the limit."}});
}

MatcherSpec read_matcher(const Node& node, Registry& registry) {
  MatcherSpec matcher{read_plugin(node, PluginKind::matcher, registry), node["isolation"].text != "none"};
  matcher.distance = node["distance"].flag();
  matcher.workers = node["workers"].integer();
  const Node& limits = node["limits"];
  matcher.start_seconds = limits["start"].number();
  matcher.extract_seconds = limits["extract"].number();
  matcher.compare_seconds = limits["compare"].number();
  matcher.failure_budget = limits["failure_budget"].number();
  if (limits["memory"]) matcher.memory = static_cast<std::uint64_t>(limits["memory"].value);
  return matcher;
}

Shape fusion_shape() {
  using namespace shape;
  return plugin(
      PluginKind::fusion,
      {{"of", list(text()),
        "The systems to fuse\n"
        "Distances are negated, so a fused score is always a similarity. A failed input fails the fused "
        "comparison, whatever its weight, unless a formula says otherwise. So does a pair that one input "
        "lacks, and a sum of opposite infinities.",
        required},
       {"fit",
        one_of({choice({"all"}), record({{"pairs", integer(1), "How many pairs, spread evenly", required}}),
                record({{"model", path(),
                         "A file `models/NAME.json` that an earlier run wrote\n"
                         "Give the same rule and options as then. Only people whom the model has not seen "
                         "are evaluated. The same goes for any fusion that uses this one.",
                         required}})}),
        "What the rule is fitted on\n"
        "By default a fit reads up to 100,000 pairs, spread evenly over rows and columns. A rule that learns "
        "gets as many mated as non-mated pairs, as far as there are enough."},
       {"background", condition_shape(),
        "The samples that a rule such as `s_norm` compares all others with\n"
        "This is a condition on the samples' attributes. No system is evaluated on those that meet it."}});
}

FusionSpec read_fusion(const Node& node, Registry& registry) {
  const Node& fit = node["fit"];
  return {read_plugin(node, PluginKind::fusion, registry),
          node["of"].texts(),
          fit["pairs"].integer(),
          fit.is_scalar(),
          fit["model"].text,
          read_condition(node["background"])};
}

SystemSpec read_system(const Node& node, Registry& registry) {
  if (node["matcher"]) return {node.key, read_matcher(node, registry), node.key_where()};
  if (node["fusion"]) return {node.key, read_fusion(node, registry), node.key_where()};
  if (node["ratings"].is_map()) return {node.key, read_simulated_raters(node), node.key_where()};
  return {node.key, read_recorded_system(node), node.key_where()};
}

/// `done` holds each fusion that was entered: true once all that it rests on has been seen.
void refuse_fusion_cycle(const Node& systems, const Node& system, std::map<std::string, bool>& done) {
  if (!done.emplace(system.key, false).second) return;
  for (const Node& input : system["of"].list()) {
    if (const auto seen = done.find(input.text); seen != done.end() && !seen->second) {
      throw InputError(fmt::format("`{}` would be fused from itself", input.text), input.where());
    }
    refuse_fusion_cycle(systems, systems[input.text], done);
  }
  done[system.key] = true;
}

/// What follows for the experiment from its matchers, and for each of them from the others.
void relate_matchers(Experiment& experiment) {
  std::vector<MatcherSpec*> in_workers;
  for (SystemSpec& system : experiment.systems) {
    auto* matcher = std::get_if<MatcherSpec>(&system.source);
    if (matcher == nullptr) continue;
    if ((matcher->use.plugin.flags & MB_MATCHER_CHEAP) == 0) in_workers.push_back(matcher);
    // A folder to work in is no input, and may change during the run.
    for (const OptionInfo& option : matcher->use.plugin.options) {
      if (option.type == MB_OPTION_FOLDER) experiment.paths.erase(matcher->use.options[option.name]);
    }
  }
  if (in_workers.size() == 1) in_workers[0]->sole = true;
}

}  // namespace

Shape systems_shape() {
  std::vector<Shape> kinds = recorded_system_shapes();
  kinds.insert(kinds.end(), {matcher_shape(), fusion_shape(), simulated_raters_shape()});
  return shape::named(shape::one_of(std::move(kinds)), 1000);
}

void read_systems(const Node& node, Experiment& experiment, Registry& registry) {
  for (const Node& system : node.items) experiment.systems.push_back(read_system(system, registry));
  relate_matchers(experiment);
  const bool has_samples =
      !experiment.samples.table.empty() || !experiment.samples.pattern.empty() || experiment.population;
  for (const Node& system : node.items) {
    read_system_names(system["of"], experiment);
    for (const Node& input : system["of"].list()) {
      if (!system["background"] || node[input.text]["matcher"] || node[input.text]["scores"]) continue;
      throw InputError(fmt::format("`{}` has no scores against background samples", input.text),
                       input.where(), "normalise matchers or matrices of scores, and fuse the results");
    }
    if (system["matcher"] && !has_samples) {
      throw InputError(
          fmt::format("the matcher `{}` has no samples to compare", system.key), system.key_where(),
          "add `samples: FILE`, a table with the columns `id`, `subject` and, for files, `path`");
    }
  }
  std::map<std::string, bool> done;
  for (const Node& system : node.items) refuse_fusion_cycle(node, system, done);
}

}  // namespace matchbench
