// Calls to a matcher, wherever it runs.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/plugins.hpp"

namespace matchbench {

enum class Outcome : std::uint32_t {
  done,
  refused,  ///< The matcher declined the input.
  fault     ///< It crashed, hung, exited, threw or outgrew its memory.
};

struct Reply {
  Outcome outcome = Outcome::done;
  std::string content;  ///< A template or an array of doubles if done; otherwise the cause.
  double seconds = 0;   ///< Spent in the matcher.
};

/// Positions among the held templates: a block of every probe against every reference, or listed pairs.
struct CompareCall {
  std::span<const std::uint32_t> probes, references;
  bool paired = false;

  std::size_t size() const { return paired ? probes.size() : probes.size() * references.size(); }
};

/// A sample as a matcher is shown it.
struct SampleCall {
  std::string_view content;
  std::uint64_t index = 0;
  std::uint32_t role = MB_ROLE_REFERENCE;
};

/// For one thread at a time.
class MatcherRunner {
 public:
  virtual ~MatcherRunner() = default;

  virtual Reply extract(const SampleCall& sample) = 0;
  /// For a matcher that takes batches. A reply for each sample, or none if the batch failed as a whole.
  virtual std::vector<Reply> extract_many(std::span<const SampleCall> samples) = 0;
  /// Borrows the templates that later comparisons refer to.
  virtual void hold(std::span<const mb_bytes> templates) = 0;
  virtual Reply compare(const CompareCall& call) = 0;
  /// Whether no earlier call can bear on the next one, as far as that can be arranged.
  virtual bool fresh() const = 0;
};

/// Calls `instance` in this process.
std::unique_ptr<MatcherRunner> local_runner(std::shared_ptr<const Instance> instance);

mb_matcher_traits traits_of(const Instance& matcher);

/// Scores probes[i] against references[i], through `compare_pairs` if the matcher has it.
mb_status compare_listed(const Instance& matcher, std::span<const mb_bytes> probes,
                         std::span<const mb_bytes> references, double* scores, mb_message& message);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace matchbench
