// How the worker program is started.
#pragma once

#include <string>
#include <vector>

#include "matchbench/process.hpp"

namespace matchbench {

/// Its loader looks in `library_folders` first, except for a C++ runtime that is older than ours.
mb::Program worker_program(std::vector<std::string> library_folders);

}  // namespace matchbench
