#include "base/context.hpp"
#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "pipeline/guarded.hpp"
#include "pipeline/run.hpp"

namespace matchbench {
namespace {

int run_file(const Arguments& arguments) {
  const Machine& machine = current_context().machine;
  Registry registry(arguments.all("--plugin-dir"));
  const Experiment experiment = experiment_from(arguments, registry);
  if (!machine.shard) return run_and_write(experiment, arguments);
  bool done = false;
  run_guarded(experiment, [&] { done = run_shard(experiment, registry, machine); });
  return done ? exit_done : exit_system_failed;
}

}  // namespace

Command run_command() {
  return {"run",
          "Run an experiment",
          with_run_flags(
              {experiment_parameter(),
               {"--shard", "I/N", "Do share I (from 0) of N into the cache; a plain run then merges them"},
               {"--extract-only", "", "With --shard: only extract that share of the templates"},
               {"--retry-faults", "",
                "Try again the samples and pairs on which a matcher crashed or hung before"}}),
          {"matchbench run study.yaml --out results",
           "matchbench run study.yaml --set intervals=none --no-report",
           "matchbench run study.yaml --cache shared/cache --shard 0/4"},
          run_file};
}

}  // namespace matchbench
