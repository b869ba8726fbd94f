// Vendors' code in processes of its own. This contains accidents; it is no sandbox.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/library.hpp"
#include "host/matcher.hpp"

namespace matchbench {

/// As `read_library`, in a child process.
LibraryContents read_library_apart(const std::string& path);

/// Where a worker's loader looks first: a library that an option names may have its dependencies beside it.
std::vector<std::string> named_library_folders(const PluginUse& use);

struct MatcherLimits {
  double start_seconds = 300, extract_seconds = 60, compare_seconds = 10;
  std::uint64_t memory = 0;  ///< Resident bytes of one worker; 0 for half of the machine's.
  unsigned threads = 1;      ///< What one worker's numerical libraries are told to use.
};

/// A matcher cannot be used any further, through no mistake of the user's.
class MatcherFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What starting a matcher shows: its mb_matcher_traits, kept.
struct MatcherFacts {
  std::uint32_t flags = 0;
  std::uint64_t sample_count = 0;
  std::uint64_t batch = 1;         ///< 1 if it takes no batches, and 0 if their size is the host's to choose.
  std::string measure;             ///< Empty unless its templates are embeddings.
  std::vector<std::string> files;  ///< Those that it names, and every shared library that it loaded.
};

struct StartedMatcher {
  MatcherFacts facts;
  std::unique_ptr<MatcherRunner> runner;
};

/// Starts a matcher in a worker. Throws a PluginRefusal or a MatcherFailure.
StartedMatcher start_matcher(const PluginUse& use, std::uint64_t seed, const MatcherLimits& limits);

/// Calls a matcher in a worker, which starts when it is needed and anew after each fault. A call throws a
/// MatcherFailure if it does not start.
std::unique_ptr<MatcherRunner> worker_runner(const PluginUse& use, std::uint64_t seed,
                                             const MatcherLimits& limits);

}  // namespace matchbench
