#include "cli/running.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.hpp"
#include "cli/progress_display.hpp"
#include "engine/engine.hpp"
#include "report/output.hpp"

namespace matchbench {

int execute(const Command& command, const Arguments& arguments) {
  if (std::ranges::count(command.parameters, "--threads", &Parameter::name) == 0)
    return command.run(arguments);
  Context context{.machine = machine_from(arguments), .plugin_folders = arguments.all("--plugin-dir")};
  context.handles_bus_errors = true;
  if (arguments.has("--quiet")) {
    context.log = [](LogLevel level, std::string_view text) {
      if (level == LogLevel::warning) log_to_standard_error(level, text);
    };
  } else {
    context.progress = progress_display();
  }
  int status = exit_fault;
  run_within(context, [&] { status = command.run(arguments); });
  return status;
}

Parameter experiment_parameter() { return {"EXPERIMENT", "", "The experiment's YAML file", Parameter::once}; }

Parameter plugin_dir_parameter() {
  return {"--plugin-dir", "DIR", "Look for plugins here too, as in MATCHBENCH_PLUGIN_PATH",
          Parameter::any_number};
}

Parameter cache_parameter() {
  return {"--cache", "DIR", "Where templates and scores are kept (default: ~/.cache/matchbench)"};
}

Parameter set_parameter() {
  return {"--set", "KEY.PATH=VALUE", "Change a key of the experiment; `null` removes it",
          Parameter::any_number};
}

std::vector<Parameter> with_run_flags(std::vector<Parameter> own) {
  own.insert(
      own.end(),
      {{"--out", "DIR", "The output folder (default: results)"},
       {"--threads", "N", "Threads to use (default: one for each processor that is granted)"},
       {"--memory", "SIZE", "The memory budget, such as 4GiB (default: half of what is granted)"},
       plugin_dir_parameter(),
       cache_parameter(),
       set_parameter(),
       {"--tile", "N", "The side of a tile of scores; it changes no figure"},
       {"--details", "", "Print every finding and table, not only the summary"},
       {"--save-scores", "", "Write each pair's score to scores/SYSTEM.csv"},
       {"--save-embeddings", "", "Write the embeddings that matchers extract to embeddings/SYSTEM.npy"},
       {"--no-report", "", "Write the tables but no report or figures"},
       {"--quiet", "", "Log only warnings and errors"}});
  return own;
}

std::string output_folder(const Arguments& arguments) { return arguments.folder("--out", "results"); }

Experiment experiment_from(const Arguments& arguments, Registry& registry) {
  return load_experiment(arguments.text("EXPERIMENT"), arguments.all("--set"), registry);
}

int run_and_write(const Experiment& experiment, Registry& registry, const Arguments& arguments) {
  const Machine& machine = current_context().machine;
  const std::string folder = output_folder(arguments);
  check_output_folder(folder, machine.report);
  const Results results = evaluate(experiment, registry, current_context());
  write_results(results, folder, machine.report);
  print(summary_table(results, arguments.has("--details")));
  log(LogLevel::info, fmt::format("The {} are in the folder `{}`.",
                                  machine.report ? "tables and `report.html`" : "tables", folder));
  const bool passed = std::ranges::all_of(
      results.requirements, [](const RequirementRow& row) { return row.verdict == Verdict::pass; });
  int status = passed ? exit_done : exit_not_passed;
  for (const SystemInfo& system : results.systems) {
    if (system.failure.empty()) continue;
    log(LogLevel::warning, fmt::format("the system `{}` failed: {}", system.name, system.failure));
    status = exit_system_failed;
  }
  return status;
}

}  // namespace matchbench
