// Erasing one person from the cache, and leaving everyone else's work usable.
#pragma once

#include <cstddef>
#include <string>

#include "protocol/samples.hpp"
#include "store/cache.hpp"

namespace matchbench::matching {

struct Forgotten {
  bool known = false;         ///< To the sample table or to the cache.
  std::size_t untraced = 0;   ///< Samples whose files are gone, if the cache holds unrecorded work.
  std::size_t templates = 0;  ///< Failures to make one included.
  std::size_t tiles = 0;      ///< Of scores, which were rewritten or deleted.
};

/// Erases what any matcher made of the files that `samples` gives to `subject`, or that an earlier run on
/// `origin` did. If it is stopped, calling it again finishes the work. Throws an InputError if a run is using
/// the cache.
Forgotten forget_subject(const Cache& cache, const Samples& samples, const std::string& origin,
                         const std::string& subject);

}  // namespace matchbench::matching
