// Checks that a plugin keeps the ABI's promises, for its author.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/plugins.hpp"

namespace matchbench {

/// Runs named checks and tells of each as it ends, so that a crash shows where it happened.
class Checklist {
 public:
  /// Thrown by a check that cannot be made. Any other exception fails it.
  struct Skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  explicit Checklist(std::function<void(const std::string& line)> tell) : tell_(std::move(tell)) {}

  /// Returns whether it passed.
  bool check(const std::string& name, const std::function<void()>& body);
  /// A check that a refusal passes too.
  void survives(const std::string& what, const std::function<void()>& body);
  void note(const std::string& text) const;
  static void require(bool holds, const std::string& otherwise);

  std::size_t failed() const { return failed_; }
  std::size_t skipped() const { return skipped_; }

 private:
  std::function<void(const std::string&)> tell_;
  std::size_t failed_ = 0, skipped_ = 0;
};

/// Equal bit for bit, except that all NaNs are alike.
bool same_scores(std::span<const double> first, std::span<const double> second);

/// In workers. `samples` are files' contents; without any, made-up images stand in.
void check_matcher(const PluginUse& use, std::vector<std::string> samples, Checklist& list);

/// In this process, as in a run.
void check_fusion(const PluginUse& use, Checklist& list);
void check_metric(const PluginUse& use, Checklist& list);
void check_design(const PluginUse& use, Checklist& list);

}  // namespace matchbench
