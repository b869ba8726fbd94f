#include "report/results/rerun.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/input_path.hpp"
#include "report/results/results_json.hpp"
#include "store/files.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

std::vector<InputFile> stored_inputs(const std::filesystem::path& file) {
  const std::string results = std::filesystem::path(file).replace_filename("results.json");
  const bool stored = file.filename() == "experiment.yaml" || file.filename() == "experiment.resolved.yaml";
  if (std::error_code absent; !stored || !std::filesystem::is_regular_file(results, absent)) return {};
  try {
    return results_from_json(read_whole_file(results), results).files;
  } catch (const InputError&) {
    return {};  // Some other program's.
  }
}

}  // namespace

std::vector<std::string> changes_since_stored(const Experiment& experiment) {
  std::set<std::string> used = experiment.paths;
  for (const auto& system : experiment.systems) {
    const auto* matcher = std::get_if<MatcherSpec>(&system.source);
    if (matcher != nullptr && !matcher->use.plugin.shipped) used.insert(matcher->use.plugin.library);
  }
  std::vector<std::string> changes;
  for (const InputFile& input : stored_inputs(experiment.file)) {
    if (!used.contains(input.path) || !std::filesystem::exists(InputPath(input.path).file)) continue;
    const Hash now = hash_path(input.path);
    if (now == Hash{} || now.hex() == input.hash) continue;
    changes.push_back(
        fmt::format("`{}` has changed since this experiment's stored results were made, so the figures may "
                    "differ from them.",
                    input.path));
  }
  return changes;
}

}  // namespace matchbench
