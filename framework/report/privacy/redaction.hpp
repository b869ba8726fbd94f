// Taking people's names out of free text.
#pragma once

#include <set>
#include <string>

#include "base/results/results.hpp"

namespace matchbench {

inline constexpr const char* withheld_text = "[withheld]";

/// Messages put users' text in backquotes. Any of it may be an id, so it stays only if it is made of words
/// that the page shows anyway or that belong to the program.
class Redactor {
 public:
  /// The labels of `personal` attributes are ids, and `results` no longer lists their cohorts.
  Redactor(const Results& results, const std::set<std::string>& personal);

  [[nodiscard]] std::string message(const std::string& text) const;
  /// The experiment without what its conditions say of personal attributes.
  [[nodiscard]] const std::string& experiment() const { return experiment_; }

 private:
  void learn(const std::string& text);
  [[nodiscard]] bool is_harmless(const std::string& quoted) const;

  std::string experiment_;
  std::set<std::string> vocabulary_;
};

}  // namespace matchbench
