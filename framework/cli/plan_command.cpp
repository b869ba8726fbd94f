#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "pipeline/guarded.hpp"
#include "pipeline/run.hpp"

namespace matchbench {
namespace {

int print_plan(const Arguments& arguments) {
  const Machine machine = machine_from(arguments);
  Registry registry(arguments.all("--plugin-dir"));
  const Experiment experiment = experiment_from(arguments, registry);
  run_guarded(experiment, [&] { print(plan_experiment(experiment, registry, machine)); });
  return exit_done;
}

}  // namespace

Command plan_command() {
  return {"plan",
          "Check an experiment and its inputs, and describe the work without doing it",
          with_run_flags({experiment_parameter()}),
          {"matchbench plan study.yaml", "matchbench plan study.yaml --memory 2GiB --cache shared/cache"},
          print_plan};
}

}  // namespace matchbench
