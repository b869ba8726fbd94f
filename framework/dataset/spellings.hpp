// Keeps `Asian` and `asian` from becoming two cohorts.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

/// Where a row of some table is in its file. It may be slow, so it is for messages only.
using Locator = std::function<Location(std::size_t row)>;

/// One spelling for each label of each attribute, across all the files of an experiment.
class Spellings {
 public:
  /// Labels that differ only by case, spacing, Unicode form or a last full stop take the spelling met before,
  /// or else their commonest.
  void unify(const std::string& attribute, Labels& labels, std::vector<std::string>& warnings);

 private:
  std::map<std::string, std::unordered_map<std::string, std::string>> chosen_;
};

/// Refuses a label that is not UTF-8.
void check_encoding(const Labels& labels, const Locator& where);

}  // namespace matchbench
