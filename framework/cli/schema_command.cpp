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
          print_schema,
          R"(An editor with a YAML language server completes, explains and checks keys and plugins' options if
the experiment starts with `# yaml-language-server: $schema=experiment.schema.json`.)"};
}

}  // namespace matchbench
