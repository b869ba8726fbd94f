// A command as plain data, so that only main.cpp compiles the argument parser.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace matchbench {

enum ExitStatus {
  exit_done = 0,
  exit_fault = 1,
  exit_bad_input = 2,
  exit_system_failed = 3,
  exit_not_passed = 4
};

struct Parameter {
  enum Count { at_most_once, once, any_number, at_least_once };

  std::string name;   ///< `--out` for a flag; `FILE` for a positional argument.
  std::string value;  ///< What a flag takes, such as `DIR`; empty for a switch or a positional argument.
  std::string help;
  Count count = at_most_once;
};

/// What was typed, by the parameter's name. Any name may be asked for.
class Arguments {
 public:
  void set(const std::string& name, std::vector<std::string> values) { given_[name] = std::move(values); }

  bool has(const std::string& name) const { return given_.contains(name); }
  std::vector<std::string> all(const std::string& name) const;
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  /// Throws an InputError unless it is absent or a whole number from `least` to `most`.
  std::optional<std::uint32_t> whole(const std::string& name, std::uint32_t least, std::uint32_t most) const;

 private:
  std::map<std::string, std::vector<std::string>> given_;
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
