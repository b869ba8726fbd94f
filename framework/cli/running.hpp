// What the commands that run an experiment share.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "experiment/experiment.hpp"

namespace matchbench {

/// Runs a command within the context that its flags describe.
int execute(const Command& command, const Arguments& arguments);

Parameter experiment_parameter();  ///< `EXPERIMENT`.
Parameter plugin_dir_parameter();  ///< Give `arguments.all("--plugin-dir")` to the Registry.
Parameter cache_parameter();
Parameter set_parameter();

/// `own`, and then the flags of `run` and `eval`: `--out`, `--threads`, `--set` and the rest.
std::vector<Parameter> with_run_flags(std::vector<Parameter> own);

std::string output_folder(const Arguments& arguments);

/// The file that `EXPERIMENT` names, after each `--set`.
Experiment experiment_from(const Arguments& arguments, Registry& registry);

/// Runs it, writes the output folder, prints the summary and returns the exit status.
int run_and_write(const Experiment& experiment, Registry& registry, const Arguments& arguments);

}  // namespace matchbench
