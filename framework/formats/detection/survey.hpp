// A first look at files, for `eval` to write an experiment from.
#pragma once

#include <string>
#include <vector>

#include "formats/inputs.hpp"

namespace matchbench {

struct Survey {
  enum Holds {
    scores,
    values,  ///< Scores alone, with nothing to say whose they are.
    truth    ///< Trials, true pairs or a mask.
  };
  Holds holds = scores;
  std::string description;
  std::vector<std::string> columns;      ///< The columns of scores, if the file names them.
  std::vector<std::string> passed_over;  ///< Other columns of numbers.
};

/// Reads only the start of `request.file`. `attributes` are not scores. A file is taken for truth only if
/// it has `company`.
Survey survey(const ScoresRequest& request, const std::vector<std::string>& attributes, bool company);

/// Whether a table has a row for each sample, rather than for each subject.
bool names_samples(const std::string& path);

}  // namespace matchbench
