// The list of commands.
#include "cli/commands.hpp"

namespace matchbench {

std::vector<Command> commands() {
  return {
      run_command(),           //
      eval_command(),          //
      plan_command(),          //
      report_command(),        //
      plugins_command(),       //
      submit_command(),        //
      cache_command(),         //
      forget_command(),        //
      new_plugin_command(),    //
      check_plugin_command(),  //
      schema_command(),        //
  };
}

}  // namespace matchbench
