// An experiment from files and a few choices, for `matchbench eval` and Python's `evaluate`.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "experiment/node.hpp"

namespace matchbench {

struct EvalFile {
  std::string path;
  std::string name;  ///< What a system that reads it is called.
};

struct EvalRequest {
  std::vector<EvalFile> files;  ///< Scores, and perhaps the truth that goes with them.
  /// The keys that all the systems share, such as `truth` and `distance`. Its `mated` and `non_mated` are a
  /// system of their own.
  ScoresRequest system;
  std::vector<std::string> columns;       ///< Of scores; by default, all that look like scores.
  std::vector<std::string> systems_from;  ///< Columns each of whose values is a system.
  std::string samples;                    ///< A table of samples or of subjects.
  std::vector<std::string> by;            ///< Groupings, such as `race` or `race,sex`.
  std::vector<std::string> fmrs;          ///< As typed.
  std::vector<std::string> requirements;  ///< Such as `eer.eer<=0.03`: on `all` and on each cohort of `by`.
  bool embeddings = false;                ///< The files hold them, whatever their shape.
  Node keys = Node::map();                ///< Further keys of the experiment.
};

/// A file's name without its folder, extension and compression.
std::string stem_of(const std::string& path);

/// Looks at the files, and gives a checked experiment after applying each `KEY.PATH=VALUE` of `overrides`.
Experiment eval_experiment(const EvalRequest& request, const std::vector<std::string>& overrides,
                           Registry& registry);

}  // namespace matchbench
