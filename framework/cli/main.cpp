// Parses the command line, runs the command and turns its faults into exit statuses.
#include <hwy/targets.h>
#include <malloc.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>

#include "base/error.hpp"
#include "base/wrapping.hpp"
#include "cli/command.hpp"
#include "cli/running.hpp"
#include "cli/signals.hpp"

namespace matchbench {
namespace {

std::string footer_of(const Command& command) {
  std::string text = command.details + (command.details.empty() ? "" : "\n\n") + "Examples:";
  for (const auto& example : command.examples) text += "\n  " + example;
  return text;
}

void declare(CLI::App& app, const Parameter& parameter) {
  const bool positional = !parameter.name.starts_with('-');
  if (!positional && parameter.value.empty()) {
    app.add_flag(parameter.name, parameter.help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app.add_option(parameter.name, CLI::callback_t{}, parameter.help);
  option->required(parameter.count == Parameter::once || parameter.count == Parameter::at_least_once);
  option->type_name(parameter.value);
  if (parameter.count == Parameter::any_number || parameter.count == Parameter::at_least_once) {
    option->expected(1, -1)->allow_extra_args(positional)->take_all();
  } else {
    option->take_last();
  }
}

void declare(CLI::App& app, const Command& command) {
  CLI::App* sub = app.add_subcommand(command.name, command.summary);
  sub->footer(footer_of(command))->allow_extras();
  sub->group(command.summary.empty() ? "" : "Commands");
  for (const Parameter& parameter : command.parameters) declare(*sub, parameter);
}

Arguments arguments_of(const CLI::App& sub, const Command& command) {
  Arguments arguments;
  std::vector<std::string> flags;
  for (const Parameter& parameter : command.parameters) {
    const CLI::Option* option = sub.get_option(parameter.name);
    if (option->count() != 0) arguments.set(parameter.name, option->results());
    if (parameter.name.starts_with('-')) flags.push_back(parameter.name);
  }
  for (const std::string& extra : sub.remaining()) {
    if (extra == "--") continue;
    throw InputError(
        "`matchbench " + command.name + "` does not take `" + extra + "`", {},
        extra.starts_with('-') ? suggestion(extra, flags) : "see `matchbench " + command.name + " --help`");
  }
  return arguments;
}

std::string advice_on_unknown_command(const std::string& word, const std::vector<std::string>& names) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(word, unreadable)) return suggestion(word, names);
  const bool is_experiment = word.ends_with(".yaml") || word.ends_with(".yml");
  return std::string("put `") + (is_experiment ? "run" : "eval") + "` before the file's name";
}

/// On a terminal, causes and remedies are wrapped. Elsewhere each keeps to one line, for scripts to search.
void show_error(const std::string& message) {
  const bool wraps = ::isatty(STDERR_FILENO) != 0;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) {
    for (const std::string tag : {"error: ", "  help: "}) {
      if (wraps && line.starts_with(tag))
        line.replace(tag.size(), std::string::npos, wrapped(line.substr(tag.size()), tag.size()));
    }
    std::cerr << line + '\n';
  }
}

int dispatch(int count, char** words) {
  const std::vector<Command> known = commands();
  const Command about = program();
  CLI::App app(about.summary, about.name);
  app.set_version_flag("--version", "matchbench " MATCHBENCH_VERSION);
  app.require_subcommand(0, 1);
  app.footer(footer_of(about));
  std::vector<std::string> names;
  for (const Command& command : known) {
    declare(app, command);
    if (!command.summary.empty()) names.push_back(command.name);
  }
  if (count > 1 && words[1][0] != '-' && std::ranges::count(known, words[1], &Command::name) == 0) {
    throw InputError(std::string("`") + words[1] + "` is not a command", {},
                     advice_on_unknown_command(words[1], names));
  }
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw InputError(error.what(), {}, "add `--help` to see the usage and examples");
  }
  for (const Command& command : known) {
    if (app.got_subcommand(command.name)) {
      return execute(command, arguments_of(*app.get_subcommand(command.name), command));
    }
  }
  std::cerr << app.help();
  return exit_bad_input;
}

}  // namespace
}  // namespace matchbench

int main(int count, char** words) {
  matchbench::handle_signals();
  // Fresh pages cost more than most of what is done with them, so freed memory is kept for the next stage.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
  ::mallopt(M_TOP_PAD, 16 << 20);
  // For timing and testing the code that a processor without AVX-512 runs.
  if (std::getenv("MATCHBENCH_NO_AVX512") != nullptr) hwy::DisableTargets(HWY_AVX2 - 1);
  try {
    return matchbench::dispatch(count, words);
  } catch (const matchbench::InputError& error) {
    matchbench::show_error(error.what());
    return matchbench::exit_bad_input;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of memory\n  help: set a lower `--memory` or fewer `--threads`\n";
  } catch (const std::exception& error) {
    matchbench::show_error(std::string("error: ") + error.what());
  }
  return matchbench::exit_fault;
}
