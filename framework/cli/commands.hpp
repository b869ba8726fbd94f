#pragma once

#include "cli/command.hpp"

namespace matchbench {

Command run_command();
Command eval_command();
Command plan_command();
Command report_command();
Command plugins_command();
Command new_plugin_command();
Command check_plugin_command();
Command schema_command();
Command submit_command();
Command cache_command();
Command forget_command();
Command completion_command();
Command man_page_command();

}  // namespace matchbench
