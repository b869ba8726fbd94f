// Checks on the samples of one side, and on those that the two sides share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "dataset/notes.hpp"
#include "dataset/spellings.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

/// Refuses an empty text among `labels`, which are the `what`.
void refuse_empty(const Labels& labels, std::string_view what, const Locator& where);

/// The texts of `ids`, refusing an empty or repeated one.
std::vector<std::string> distinct_ids(Labels ids, const Locator& where);

/// Refuses two rows that give `owner` different texts for one thing.
[[noreturn]] void refuse_two_labels(std::string_view owner, std::string_view what, std::string_view first,
                                    const Location& first_place, std::string_view second,
                                    const Location& second_place);

/// Subjects are ids, so `S1` is not `s1`; but that is more often a slip than meant.
void warn_of_subjects_alike(const Pairs& pairs, const std::string& file, Notes& notes);

/// The row among `probes` of each reference with the same id, or Dictionary::absent. Refuses an id whose
/// two sides differ in subject or attribute. Empty if no id is on both sides.
std::vector<std::uint32_t> twins_of(const Samples& probes, const Locator& probe_place,
                                    const Samples& references, const Locator& reference_place);

/// The same, given those rows.
std::vector<std::uint32_t> checked_twins(std::vector<std::uint32_t> twins, const Samples& probes,
                                         const Locator& probe_place, const Samples& references,
                                         const Locator& reference_place);

/// `labels: per_side`, and the remedy that offers it.
void name_sides_apart(Pairs& pairs);
std::string per_side_advice();

/// `labels: loose`.
void spell_subjects_plainly(Pairs& pairs);

/// As Dictionary::find, but whatever the ids' extensions, and the leading folders that only one list has.
/// Empty if two ids of one list would then be alike.
std::vector<std::uint32_t> find_files_loosely(std::span<const std::string> known,
                                              std::span<const std::string> wanted);

}  // namespace matchbench
