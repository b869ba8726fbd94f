#include "command_line.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "matchbench/plugin.hpp"
#include "matchbench/process.hpp"

namespace command {
namespace {

std::vector<std::string> split_words(const std::string& option, std::string_view typed) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < typed.size(); ++i) {
    const char sign = typed[i];
    const auto is_one_of = [&](std::string_view signs) {
      return quote == 0 && signs.find(sign) != std::string::npos;
    };
    if (is_one_of("|&;<>`$")) {
      throw mb::Refusal("`" + option + "` runs without a shell, which `" + sign +
                        "` would need\n  help: put the command in a script, or quote the sign to pass it on");
    }
    const bool blank = is_one_of(" \t\r\n");
    if (!std::exchange(in_word, !blank) && !blank) words.emplace_back();
    if (is_one_of("'\"") || (quote != 0 && sign == quote)) {
      quote = quote == 0 ? sign : '\0';
    } else if (!blank) {
      words.back() += is_one_of("\\") && i + 1 < typed.size() ? typed[++i] : sign;
    }
  }
  if (quote != 0) throw mb::Refusal("a quote in `" + option + "` is never closed");
  if (words.empty()) throw mb::Refusal("`" + option + "` is empty");
  return words;
}

/// In one pass, so that a value is never taken for a placeholder.
std::string filled_in(std::string_view word, const std::map<std::string, std::string>& values) {
  std::string filled;
  while (!word.empty()) {
    const auto found =
        std::ranges::find_if(values, [&](const auto& value) { return word.starts_with(value.first); });
    filled += found != values.end() ? std::string_view(found->second) : word.substr(0, 1);
    word.remove_prefix(found != values.end() ? found->first.size() : 1);
  }
  return filled;
}

}  // namespace

std::string last_words(std::string printed) {
  constexpr std::size_t kept = 400;
  printed.erase(printed.find_last_not_of(" \t\r\n") + 1);
  printed.erase(0, printed.size() - std::min(printed.size(), kept));
  std::ranges::replace_if(
      printed, [](unsigned char letter) { return letter < ' '; }, ' ');
  return printed;
}

CommandLine::CommandLine(std::string option, std::string_view typed, std::string folder)
    : option_(std::move(option)), folder_(std::move(folder)), words_(split_words(option_, typed)) {
  if (!mb::find_program(words_[0], folder_).empty()) return;
  const bool beside = exists(std::filesystem::path(folder_) / words_[0]);
  throw mb::Refusal("cannot find the program `" + words_[0] + "` of `" + option_ + "`\n  help: " +
                    (beside ? "make the file executable, and write its name with a slash, as in `./match`"
                            : "a name is looked for on PATH, and a path starts from `" + folder_ + "`"));
}

bool CommandLine::has(const std::string& placeholder) const {
  return std::ranges::any_of(words_,
                             [&](const auto& word) { return word.find(placeholder) != std::string::npos; });
}

void CommandLine::require(const std::string& placeholder) const {
  if (!has(placeholder)) throw mb::Refusal("`" + option_ + "` lacks the placeholder " + placeholder);
}

std::vector<std::string> CommandLine::files() const {
  std::set<std::string> found{mb::find_program(words_[0], folder_).lexically_normal()};
  for (const std::string& word : words_) {
    // As in --model=FILE.
    for (const std::string& name : {word, word.substr(word.find('=') + 1)}) {
      const auto path = std::filesystem::path(folder_) / name;
      std::error_code no_path;
      if (is_regular_file(path, no_path) && path.extension() != ".log") found.insert(path.lexically_normal());
    }
  }
  return {found.begin(), found.end()};
}

std::string CommandLine::run(const std::map<std::string, std::string>& values) const {
  mb::Program program{.folder = folder_};
  for (const std::string& word : words_) program.words.push_back(filled_in(word, values));
  mb::Finished finished = mb::run_program(std::move(program));
  if (finished.ending.succeeded()) return std::move(finished.output);
  const std::string said = last_words(finished.errors.empty() ? finished.output : finished.errors);
  const std::string cause =
      "`" + words_[0] + "` " + finished.ending.text() + (said.empty() ? "" : " after printing: " + said);
  // With these statuses, a shell script passes on that its program crashed or could not be run.
  if (finished.ending.crashed || (finished.ending.number >= 126 && finished.ending.number <= 159))
    throw std::runtime_error(cause);
  throw mb::Refusal(cause);
}

}  // namespace command
