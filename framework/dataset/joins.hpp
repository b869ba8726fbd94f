// Takes the truth, and whatever else is known of a pair, from another list.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dataset/listing.hpp"
#include "dataset/notes.hpp"

namespace matchbench {

/// Whether both have sample ids, or both pair ids.
bool name_pairs_alike(const Pairs& a, const Pairs& b);

/// Which entry of `donor` each of `listing` is, by sample ids or else by pair id; Dictionary::absent if none.
/// Empty unless they `name_pairs_alike`. If more of the pairs meet with the listing's sides swapped, it swaps
/// them.
std::vector<std::uint32_t> entries_in(Listing& listing, const Pairs& donor);
/// Gives each entry what its entry of `donor` knows and it does not. Refuses a difference in truth.
void adopt(Listing& listing, const Pairs& donor, std::span<const std::uint32_t> entries);
/// Drops the entries that are absent from the `list` that `entries` point into, and says so.
void leave_out_unlisted(Listing& listing, std::vector<std::uint32_t>& entries, std::string_view list,
                        Notes& notes);

/// Joins scores to the trials that go with them, or to PyEER's list of the mated pairs alone.
void join_by_name(Listing& listing, Listing truth, Notes& notes);
/// Joins each row of scores to the row of `truth` at the same place in its file.
void join_by_position(Listing& listing, Listing truth, Notes& notes);
/// Likewise for scores alone, which `truth` takes.
void join_by_position(const std::string& file, Buffer<double> scores, Listing& truth, Notes& notes);

}  // namespace matchbench
