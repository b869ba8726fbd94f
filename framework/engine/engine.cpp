#include "engine/engine.hpp"

#include "pipeline/run.hpp"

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
  Results results;
  run_within(context, [&] {
    Registry registry(context.plugin_folders);
    results = run_experiment(experiment, registry, context.machine);
    for (const auto& remark : results.remarks) log(LogLevel::info, remark);
    for (const auto& warning : results.warnings) log(LogLevel::warning, warning);
  });
  return results;
}

}  // namespace matchbench
