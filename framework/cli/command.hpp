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
  /// Paragraphs and `- ` lists, which `--help`, the man page and the manual show.
  std::string details;
  /// A shell command that prints the words that its positional argument may be, for completion.
  std::string words_from;
};

/// What `matchbench` says of itself. It has no parameters and does not run.
Command program();

/// In the order of `--help`.
std::vector<Command> commands();

/// The words that a parameter takes, if its `value` lists them in lower case, as in `list|prune`.
std::vector<std::string> choices_of(const Parameter& parameter);

/// Writes to standard output, and throws if it cannot.
void print(const std::string& text);

}  // namespace matchbench
