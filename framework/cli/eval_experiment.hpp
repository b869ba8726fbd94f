// The experiment that `eval` writes for its files and flags.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace matchbench {

/// A file of `eval`, and what a system that reads it is called.
struct EvalFile {
  std::string path, name;
};

/// A file's name without its folder, extension and compression.
std::string stem_of(const std::string& path);

/// Commented YAML with absolute paths.
std::string eval_experiment(const std::vector<EvalFile>& files, const Arguments& arguments);

}  // namespace matchbench
