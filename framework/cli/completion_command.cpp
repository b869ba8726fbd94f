// Scripts that complete the commands and their flags in a shell.
#include <fmt/core.h>

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"

namespace matchbench {
namespace {

/// Where it offers nothing, bash completes the names of files.
std::string bash_completion(const std::vector<Command>& shown) {
  std::string names;
  std::string choices;
  std::string flags;
  for (const Command& command : shown) {
    names += command.name + ' ';
    std::string own = "--help";
    for (const Parameter& parameter : command.parameters) {
      const bool is_flag = parameter.name.starts_with('-');
      if (is_flag) own += ' ' + parameter.name;
      if (const auto words = choices_of(parameter); !words.empty()) {
        choices += fmt::format("    '{} {} '[!-]*) words='{}' ;;\n", command.name,
                               is_flag ? parameter.name : command.name, join(words, " "));
      }
    }
    if (!command.words_from.empty())
      choices += fmt::format("    '{0} {0} '[!-]*) words=$({1}) ;;\n", command.name, command.words_from);
    flags += fmt::format("    '{} '*' '-*) words='{}' ;;\n", command.name, own);
  }
  return fmt::format(R"(_matchbench() {{
  local words=
  # The command, the word before, and the word so far, with a space after it so that it is never empty.
  case "${{COMP_WORDS[1]}} $3 $2 " in
{}{}  esac
  ((COMP_CWORD > 1)) || words='{}--help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _matchbench matchbench
)",
                     choices, flags, names);
}

/// As it may stand between single quotes in a specification of `_arguments`.
std::string zsh_text(const std::string& text) {
  std::string safe;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == ':') safe += '\\';
    if (letter == '\'') safe += "'\\'";
    if (letter != '`') safe += letter;
  }
  return safe;
}

std::string zsh_specification(const Command& command, const Parameter& parameter) {
  const bool repeats =
      parameter.count == Parameter::any_number || parameter.count == Parameter::at_least_once;
  const std::string times = repeats ? "*" : "";
  const auto words = choices_of(parameter);
  std::string offer = parameter.value == "DIR" ? "_directories" : "_files";
  if (!words.empty()) offer = "(" + join(words, " ") + ")";
  if (!parameter.name.starts_with('-')) {
    if (!command.words_from.empty()) offer = fmt::format("{{compadd $({})}}", command.words_from);
    return fmt::format("{}:{}:{}", times, zsh_text(parameter.help), offer);
  }
  const std::string flag = fmt::format("{}{}[{}]", times, parameter.name, zsh_text(parameter.help));
  return parameter.value.empty() ? flag : fmt::format("{}:{}:{}", flag, parameter.value, offer);
}

std::string zsh_completion(const std::vector<Command>& shown) {
  std::string names;
  std::string cases;
  for (const Command& command : shown) {
    names += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
    cases += fmt::format("    {}) _arguments '--help[Print the help]'", command.name);
    for (const Parameter& parameter : command.parameters)
      cases += fmt::format(" \\\n      '{}'", zsh_specification(command, parameter));
    cases += " ;;\n";
  }
  return fmt::format(R"(#compdef matchbench
_matchbench() {{
  local -a actions=(
{}  )
  if ((CURRENT == 2)); then
    _describe command actions
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# As a file in $fpath this is the body of the function, and must complete at once.
if [[ $funcstack[1] == _matchbench ]]; then _matchbench "$@"; else compdef _matchbench matchbench; fi
)",
                     names, cases);
}

int print_completion(const Arguments& arguments) {
  const std::string shell = arguments.text("SHELL");
  if (shell != "bash" && shell != "zsh")
    throw InputError(fmt::format("there is no completion for `{}`", shell), {}, "choose `bash` or `zsh`");
  std::vector<Command> shown = commands();
  std::erase_if(shown, [](const Command& command) { return command.summary.empty(); });
  print(shell == "bash" ? bash_completion(shown) : zsh_completion(shown));
  return exit_done;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print a script that completes commands, flags and plugins' names in a shell",
          {{"SHELL", "bash|zsh", "The shell", Parameter::once}},
          {"source <(matchbench completion bash)", "source <(matchbench completion zsh)"},
          print_completion,
          "The Debian package installs both scripts. Otherwise, put the line for your shell in its start-up "
          "file."};
}

}  // namespace matchbench
