#include "cli/commands.hpp"
#include "host/worker.hpp"

namespace matchbench {

Command worker_command() {
  return {.name = worker_argument, .run = [](const Arguments&) { return serve_as_worker(); }};
}

}  // namespace matchbench
