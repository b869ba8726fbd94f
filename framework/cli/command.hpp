// A command as plain data, so that only main.cpp compiles the argument parser.
#pragma once

#include <string>
#include <vector>

#include "engine/arguments.hpp"

namespace matchbench {

enum ExitStatus {
  exit_done = 0,
  exit_fault = 1,
  exit_bad_input = 2,
  exit_system_failed = 3,
  exit_not_passed = 4
};

struct Command {
  std::string name;
  std::string summary;  ///< Empty hides the command.
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;  ///< Whole command lines.
  /// Returns the exit status. `--threads` and `--quiet` are already in force; an InputError gives status 2.
  int (*run)(const Arguments& arguments) = nullptr;
};

/// In the order of `--help`.
std::vector<Command> commands();

/// Writes to standard output, and throws if it cannot.
void print(const std::string& text);

}  // namespace matchbench
