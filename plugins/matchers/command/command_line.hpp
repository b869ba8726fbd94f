// A command as the user typed it, with placeholders such as {sample}.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace command {

class CommandLine {
 public:
  /// Splits at blanks outside quotes, as a shell does, but expands nothing. `option` is its name in messages.
  /// Throws an mb::Refusal for what would need a shell, and for a program that is not there.
  CommandLine(std::string option, std::string_view typed, std::string folder);

  bool has(const std::string& placeholder) const;
  /// Throws an mb::Refusal unless it has it.
  void require(const std::string& placeholder) const;
  /// The program, and each word that names a file, such as a script or a model, but for logs.
  std::vector<std::string> files() const;

  /// Its standard output. An exit status other than 0 is thrown as an mb::Refusal, and a crash as a fault.
  std::string run(const std::map<std::string, std::string>& values) const;

 private:
  std::string option_, folder_;
  std::vector<std::string> words_;
};

/// The end of what a program printed, as one line.
std::string last_words(std::string printed);

}  // namespace command
