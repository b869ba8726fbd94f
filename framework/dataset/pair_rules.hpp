// The rules on truth, self-comparisons and repeats in a list of pairs.
#pragma once

#include <cstdint>
#include <vector>

#include "dataset/listing.hpp"
#include "dataset/notes.hpp"

namespace matchbench {

struct PairRules {
  bool ratings = false;         ///< A repeat then needs the same rater.
  bool keep_repeats = false;    ///< `repeats: keep`.
  bool omit_conflicts = false;  ///< `conflicts: omit`.
  bool keep_attacks = false;    ///< `attacks: non_mated`: non-mated pairs may then have one subject.
  bool ids_per_side = false;    ///< `labels: per_side`.
  bool loose_subjects = false;  ///< `labels: loose`.
};

/// Returns `twins_of` the list's sides.
std::vector<std::uint32_t> apply_pair_rules(Listing& listing, const PairRules& rules, Notes& notes);

/// Leaves out exact repeats, and refuses others.
void drop_repeats(Listing& listing, Notes& notes);

}  // namespace matchbench
