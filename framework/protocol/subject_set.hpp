// Counting the people in a cohort.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "protocol/cohorts.hpp"

namespace matchbench {

/// When each of `probes` subjects meets each of `references`, and `either` are among both.
inline std::uint64_t pairs_of_subjects(std::uint64_t probes, std::uint64_t references, std::uint64_t either) {
  return probes * references - either * (either + 1) / 2;
}

/// The subjects seen in each part that they can play.
class SubjectSet {
 public:
  enum Part : std::uint8_t { probe = 1, reference = 2, mate = 4 };

  explicit SubjectSet(std::size_t subjects) : parts_(subjects) {}

  void add(std::uint32_t subject, Part part) { parts_[subject] |= part; }
  void add(const SubjectSet& other) {
    std::ranges::transform(parts_, other.parts_, parts_.begin(), std::bit_or());
  }

  /// Sets the cohort's counts, taking every probe's subject to meet every reference's.
  void describe(Cohort& cohort) const {
    const auto playing = [&](unsigned parts) -> std::uint64_t {
      return std::ranges::count_if(parts_,
                                   [parts](std::uint8_t played) { return (played & parts) == parts; });
    };
    cohort.subjects = parts_.size() - std::ranges::count(parts_, 0);
    cohort.mated_subjects = playing(mate);
    cohort.subject_pairs = pairs_of_subjects(playing(probe), playing(reference), playing(probe | reference));
  }

 private:
  std::vector<std::uint8_t> parts_;
};

}  // namespace matchbench
