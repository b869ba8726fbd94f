#include "engine/eval.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/input_path.hpp"
#include "dataset/words.hpp"
#include "engine/eval_embeddings.hpp"
#include "engine/eval_systems.hpp"
#include "experiment/default_metrics.hpp"
#include "experiment/tree.hpp"
#include "formats/first_look.hpp"
#include "matchbench/rate.hpp"
#include "pipeline/guarded.hpp"
#include "protocol/grouping.hpp"

namespace matchbench {
namespace {

constexpr std::string_view opening_comment =
    "# Written by `matchbench eval`. `matchbench run` on this file gives the same figures. Keys to add:\n"
    "#   cohorts: [race, [race, sex]]\n"
    "#   metrics: {fnmr_at_1e-3: {metric: fnmr_at_fmr, options: {fmr: 1e-3}}}\n";

/// Each grouping as the attributes that it crosses.
std::vector<std::vector<std::string>> groupings_by(const EvalRequest& request) {
  std::vector<std::vector<std::string>> groupings;
  for (const auto& typed : request.by) {
    auto grouping = split_at_commas(typed);
    if (std::ranges::count(groupings, grouping) == 0) groupings.push_back(std::move(grouping));
  }
  return groupings;
}

std::vector<mb_rate> rates_of(const std::vector<std::string>& fmrs) {
  std::vector<mb_rate> rates;
  for (const auto& typed : fmrs) {
    const auto rate = mb::parse_rate(typed);
    if (!rate) {
      throw InputError(fmt::format("`--fmr` takes a rate from 0 to 1, not {}", shown(typed)), {},
                       "write it like 0.001 or 1e-3");
    }
    rates.push_back(*rate);
  }
  return rates;
}

Node entries_of(const std::vector<MetricSpec>& metrics) {
  Node entries = Node::map();
  for (const MetricSpec& metric : metrics) {
    Node entry = Node::map().set("metric", Node::of(metric.use.plugin.name));
    if (!metric.use.options.empty()) entry.set("options", Node::of(metric.use.options));
    if (metric.threshold_from == ThresholdFrom::cohort) entry.set("threshold_from", Node::of("cohort"));
    entries.set(metric.name, entry);
  }
  return entries;
}

/// `fmrs` stands for several metrics. They are written out if an override names one, so that it can be
/// changed or removed.
void choose_fmrs(Node& root, const EvalRequest& request, const std::vector<std::string>& overrides,
                 Registry& registry) {
  const auto metrics = default_metrics(registry, rates_of(request.fmrs), !request.by.empty());
  const bool is_edited = std::ranges::any_of(metrics, [&](const MetricSpec& metric) {
    const std::string path = "metrics." + metric.name;
    return std::ranges::any_of(overrides, [&](const std::string& setting) {
      return setting.starts_with(path + '.') || setting.starts_with(path + '=');
    });
  });
  if (is_edited && !root["metrics"]) {
    root.set("metrics", entries_of(metrics));
  } else {
    root.set("fmrs", Node::of(request.fmrs));
  }
}

/// Each is named by its own text.
Node requirements_on(const std::vector<std::string>& typed, const Node& cohorts) {
  Node requirements = Node::map();
  for (std::string text : typed) {
    std::erase(text, ' ');
    const std::size_t sign = std::min(text.find("<="), text.find(">="));
    if (sign == 0 || sign == std::string::npos || !mb::parse_number<double>(text.substr(sign + 2))) {
      throw InputError(fmt::format("`{}` is not a requirement", text), {},
                       "write a figure, `<=` or `>=`, and a number, in quotes: 'fnmr_at_1e-3.fnmr<=0.03'");
    }
    Node requirement = Node::map();
    requirement.set("value", Node::of(text.substr(0, sign)));
    requirement.set(text[sign] == '<' ? "at_most" : "at_least", Node::of(text.substr(sign + 2)));
    if (!cohorts.items.empty()) requirement.set("cohorts", cohorts);
    requirements.set(text, requirement);
  }
  return requirements;
}

/// Passes on the entries of `names` that are meant for the table of subjects, or else of samples.
void name_sample_columns(Node& root, std::map<std::string, std::string> names) {
  std::erase_if(names, [](const auto& entry) { return !is_sample_role(entry.first); });
  const char* key = root["subjects"] ? "subjects" : "samples";
  if (names.empty() || !root[key]) return;
  Node table = root[key].is_map() ? root[key] : Node::map().set("table", root[key]);
  root.set(key, table.set("names", Node::of(names)));
}

Node eval_tree(const EvalRequest& request) {
  const auto embeddings = embeddings_experiment(request);
  Node root = embeddings.value_or(Node::map());
  root.comment = opening_comment;
  if (!embeddings && !request.samples.empty()) {
    const bool of_samples = request.system.names.contains("id") || is_unlabelled_matrix(request) ||
                            names_samples(request.samples);
    root.set(of_samples ? "samples" : "subjects", Node::path(request.samples));
  }
  name_sample_columns(root, request.system.names);
  Node cohorts{.kind = Node::Kind::list};
  std::vector<std::string> attributes;
  for (const auto& grouping : groupings_by(request)) {
    cohorts.items.push_back(grouping.size() == 1 ? Node::of(grouping[0]) : Node::of(grouping));
    for (const auto& name : grouping) attributes.emplace_back(without_side(name));
  }
  if (!embeddings) root.set("systems", eval_systems(request, attributes));
  if (!request.by.empty()) root.set("cohorts", cohorts);
  if (!request.requirements.empty()) root.set("requirements", requirements_on(request.requirements, cohorts));
  for (const Node& item : request.keys.items) root.set(item.key, item);
  return root;
}

}  // namespace

std::string stem_of(const std::string& path) {
  // An input in memory is called `<name>`.
  if (input_in_memory(path) != nullptr) return path.substr(1, path.rfind('>') - 1);
  std::filesystem::path name = path;
  if (name.extension() == ".gz" || name.extension() == ".zst") name = name.stem();
  return name.stem().string();
}

Experiment eval_experiment(const EvalRequest& request, const std::vector<std::string>& overrides,
                           Registry& registry) {
  const ScoresRequest& shared = request.system;
  std::set<std::string> paths{request.samples,  shared.truth,  shared.mated,
                              shared.non_mated, shared.probes, shared.references};
  for (const EvalFile& file : request.files) paths.insert(file.path);
  Node tree;
  run_guarded(paths, [&] { tree = eval_tree(with_arrays_apart(request)); });
  if (!request.fmrs.empty()) choose_fmrs(tree, request, overrides, registry);
  return read_experiment(std::move(tree), "the experiment that eval wrote", overrides, registry);
}

}  // namespace matchbench
