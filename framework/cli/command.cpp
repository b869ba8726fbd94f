#include "cli/command.hpp"

#include <cstdio>
#include <sstream>
#include <system_error>

namespace matchbench {

std::vector<std::string> choices_of(const Parameter& parameter) {
  std::vector<std::string> choices;
  if (parameter.value.empty() || parameter.value.front() < 'a') return choices;
  std::istringstream words(parameter.value);
  for (std::string word; std::getline(words, word, '|');) choices.push_back(word);
  return choices;
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace matchbench
