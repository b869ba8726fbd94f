#include "engine/engine.hpp"

#include "pipeline/guarded.hpp"
#include "pipeline/run.hpp"
#include "report/results/rerun.hpp"

namespace matchbench {

Experiment load_experiment(const std::string& file, const Context& context,
                           const std::vector<std::string>& overrides) {
  const ContextScope scope(context);
  Registry registry(context.plugin_folders);
  return load_experiment(file, overrides, registry);
}

Experiment parse_experiment(std::string_view text, const std::string& file, const Context& context,
                            const std::vector<std::string>& overrides) {
  const ContextScope scope(context);
  Registry registry(context.plugin_folders);
  return parse_experiment(text, file, overrides, registry);
}

Results evaluate(const Experiment& experiment, const Context& context) {
  const ContextScope scope(context);
  Registry registry(context.plugin_folders);
  return evaluate(experiment, registry, context);
}

Results evaluate(const Experiment& experiment, Registry& registry, const Context& context) {
  Results results;
  run_within(context, [&] {
    const auto changes = changes_since_stored(experiment);
    for (const auto& change : changes) log(LogLevel::warning, change);
    run_guarded(experiment, [&] { results = run_experiment(experiment, registry, context.machine); });
    for (const auto& remark : results.remarks) log(LogLevel::info, remark);
    for (const auto& warning : results.warnings) log(LogLevel::warning, warning);
    results.warnings.insert(results.warnings.begin(), changes.begin(), changes.end());
  });
  return results;
}

}  // namespace matchbench
