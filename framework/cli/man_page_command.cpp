// The man page, which the installation makes from the same words as `--help`.
#include <fmt/core.h>

#include <sstream>

#include "cli/commands.hpp"

namespace matchbench {
namespace {

/// One line of text, with what stands between backticks in bold. `in_code` carries that over from line to
/// line.
std::string roff_line(std::string_view text, bool& in_code) {
  std::string line = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '`':
        in_code = !in_code;
        line += in_code ? "\\fB" : "\\fR";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      case '~':
        line += "\\(ti";
        break;
      case '\\':
        line += "\\e";
        break;
      default:
        line += letter;
    }
  }
  return line + '\n';
}

/// Paragraphs and `- ` lists.
std::string roff(const std::string& text) {
  std::string page;
  bool in_code = false;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("- ")) page += ".IP \\(bu 2\n";
    line.erase(0, line.starts_with("- ") ? 2 : line.find_first_not_of(' '));
    page += line.empty() ? ".PP\n" : roff_line(line, in_code);
  }
  return page;
}

std::string roff_details(const Command& command) {
  std::string page = command.details.empty() ? "" : ".PP\n" + roff(command.details);
  page += ".PP\nExamples:\n";
  for (const std::string& example : command.examples) page += ".IP \"\" 2\n" + roff('`' + example + '`');
  return page;
}

std::string roff_section(const Command& command) {
  std::string usage = "matchbench " + command.name;
  std::string parameters;
  for (const Parameter& parameter : command.parameters) {
    const bool repeats =
        parameter.count == Parameter::any_number || parameter.count == Parameter::at_least_once;
    if (!parameter.name.starts_with('-')) usage += ' ' + parameter.name;
    parameters += ".TP\n" +
                  roff(fmt::format("`{}` {}{}", parameter.name, parameter.value, repeats ? " ..." : "")) +
                  roff(parameter.help);
  }
  return ".SS\n" + roff(usage) + roff(command.summary + '.') + parameters + roff_details(command);
}

int print_man_page(const Arguments& /*arguments*/) {
  const Command about = program();
  std::string page = ".TH MATCHBENCH 1\n.nh\n.ad l\n.SH NAME\nmatchbench \\- " + about.summary + '\n';
  page += ".SH SYNOPSIS\n" + roff("`matchbench` COMMAND [OPTIONS]");
  page += ".SH DESCRIPTION\n" + roff_details(about) + ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    if (!command.summary.empty()) page += roff_section(command);
  }
  print(page + ".SH SEE ALSO\n" +
        roff("The manual is in `share/doc/matchbench`, under the same prefix as the program."));
  return exit_done;
}

}  // namespace

Command man_page_command() {
  return {"man-page", "", {}, {"matchbench man-page | man -l -"}, print_man_page};
}

}  // namespace matchbench
