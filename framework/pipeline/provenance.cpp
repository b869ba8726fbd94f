#include "pipeline/provenance.hpp"

#include <algorithm>

#include "base/input_path.hpp"
#include "base/input_watch.hpp"

namespace matchbench {

void record_file(const std::string& path, const std::string& role, Results& results, FileHash* hash) {
  if (std::ranges::find(results.files, path, &InputFile::path) != results.files.end()) return;
  watch_input(path);
  const bool hashed = hash != nullptr && input_in_memory(path) == nullptr;
  results.files.push_back({role, path, (hashed ? hash->finish() : hash_path(path)).hex()});
}

void record_plugins(const Experiment& experiment, const Schedule& schedule, Results& results) {
  const auto record = [&](const PluginUse& use) {
    if (use.plugin.lent == nullptr) record_file(use.plugin.library, "plugin", results);
    if (!use.plugin.shipped && !use.plugin.version.empty())
      results.versions[use.plugin.name] = use.plugin.version;
    for (const auto& option : use.plugin.options) {
      const auto value = use.options.find(option.name);
      if (option.type == MB_OPTION_PATH && value != use.options.end())
        record_file(value->second, "input", results);
    }
  };
  for (const auto& system : experiment.systems) {
    if (const auto* matcher = std::get_if<MatcherSpec>(&system.source)) record(matcher->use);
    if (const auto* fusion = std::get_if<FusionSpec>(&system.source)) record(fusion->use);
  }
  for (const auto& metric : schedule.metrics) record(metric.spec().use);
  results.versions["matchbench"] = MATCHBENCH_VERSION;
}

std::string samples_origin(const Experiment& experiment) {
  return experiment.samples.table.empty() ? experiment.samples.pattern : experiment.samples.table;
}

Hash plan_hash(const Results& results) {
  Key key;
  key.add(results.experiment).add(results.versions.at("matchbench"));
  for (const auto& file : results.files) key.add(file.hash);
  return key.hash();
}

}  // namespace matchbench
