// From an experiment to its systems: reading inputs, starting matchers and fitting fusions.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "fusion/background.hpp"
#include "matching/matching.hpp"
#include "model/study.hpp"

namespace matchbench {

class Assembly {
 public:
  /// Reads every input and starts the matchers, but scores nothing.
  Assembly(const Experiment& experiment, const Machine& machine, Results& results);

  /// The pairs that the matchers are to score; null if there is no matcher.
  const std::shared_ptr<const Pairs>& matcher_pairs() const { return matcher_pairs_; }
  const std::map<std::string, std::unique_ptr<Matching>>& matchings() const { return matchings_; }
  /// Every input file.
  std::vector<std::string>& files() { return context_.files; }

  /// Lists them in the results, with their hashes.
  void record_files();

  /// The systems that work, in the experiment's order. Without `score`, matchers and their fusions have
  /// pairs but no source.
  Study study(bool score);

 private:
  /// Empty for a system that has failed, or is made later.
  std::optional<System> build(const SystemSpec& spec, bool score);
  std::optional<System> build_matcher(const SystemSpec& spec, bool score);
  std::optional<System> build_fusion(const SystemSpec& spec, bool score);
  BackgroundScores background_scores(const System& input, const Condition& background);

  const Experiment* experiment_;
  const Machine* machine_;
  Results* results_;
  InputContext context_;
  std::shared_ptr<const Pairs> matcher_pairs_;
  std::map<std::string, std::unique_ptr<Matching>> matchings_;
  std::map<std::string, std::optional<System>> built_;
};

}  // namespace matchbench
