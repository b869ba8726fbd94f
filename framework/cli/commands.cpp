// The list of commands.
#include "cli/commands.hpp"

namespace matchbench {

Command program() {
  return {.name = "matchbench",
          .summary = "Evaluates biometric matchers: exact error rates by cohort, with intervals",
          .examples = {"matchbench eval scores.csv --by race", "matchbench run study.yaml --out results",
                       "matchbench run --help"},
          .details = R"(A summary goes to standard output, and the log to standard error. The exit status is:

- 0 when done.
- 2 for bad input or usage. Earlier results are untouched.
- 3 if results were written, but a system could not start or had too many faults.
- 4 if results were written, but a requirement did not pass.
- 1 for anything else.)"};
}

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
      completion_command(),    //
      man_page_command(),      //
  };
}

}  // namespace matchbench
