// A first look at files, for `eval` to write an experiment from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/inputs.hpp"

namespace matchbench {

struct FirstLook {
  enum Holds {
    scores,
    unlabelled,  ///< Scores of named pairs, with nothing to say which are mated.
    values,      ///< Scores alone, with nothing to say whose they are.
    truth        ///< Trials, labels, true pairs or a mask.
  };
  Holds holds = scores;
  std::vector<std::string> columns;      ///< The columns of scores, if the file names them.
  std::vector<std::string> passed_over;  ///< Other columns of numbers.
  /// For a table that stacks several systems: each one's value in the columns that tell them apart.
  std::vector<std::map<std::string, std::string>> stacked;
};

/// What else `eval` was given.
struct Looking {
  std::vector<std::string> attributes;    ///< Columns that are not scores.
  std::vector<std::string> systems_from;  ///< Columns that name systems.
  bool samples = false;                   ///< There is a table of samples.
  bool company = false;                   ///< There are other files, so this one may be their truth.
};

/// Reads only the start of `request.file`, unless it may stack systems.
FirstLook first_look(const ScoresRequest& request, const Looking& looking);

/// Whether a table has a row for each sample, rather than for each subject.
bool names_samples(const std::string& path);

}  // namespace matchbench
