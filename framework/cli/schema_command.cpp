#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "experiment/schema.hpp"

namespace matchbench {
namespace {

int print_schema(const Arguments& arguments) {
  print(experiment_schema(Registry(arguments.all("--plugin-dir")).all()));
  return exit_done;
}

}  // namespace

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of the experiment file, for editors",
          {plugin_dir_parameter()},
          {"matchbench schema > experiment.schema.json"},
          print_schema};
}

}  // namespace matchbench
