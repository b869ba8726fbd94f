// Subjects for pairs that name only their samples.
#pragma once

#include <span>
#include <string>

#include "dataset/notes.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

/// Takes each sample's subject from its id by a pattern such as `{subject}/*`. Where the pattern fits in
/// several ways, stated truth decides, or `{subject:first}` or `{subject:last}` must. `source` is the file.
/// An empty pattern does nothing.
void take_subjects(Pairs& pairs, const std::string& pattern, const std::string& source, Notes& notes);
void take_subjects(Samples& samples, const std::string& pattern, const std::string& source, Notes& notes);

/// "if the subject of `ann/1.jpg` is `ann`, state ...", for each pattern that would put some of `ids`
/// together. Empty if there is none.
std::string pattern_advice(std::span<const std::string> ids);

/// A list with sample ids and stated truth, but no subjects.
bool lacks_only_subjects(const Pairs& pairs);

enum class FoundSubjects {
  none,
  named,   ///< By a part of the ids, so a table of subjects may know them.
  unnamed  ///< By the mated links.
};

/// Gives subjects to `lists`, which each `lacks_only_subjects`: a folder or the start of the ids that agrees
/// with every label, or else the samples that mated pairs link. The subjects then stand for the stated truth.
/// A sample has one subject in all the lists, and keeps the one that it has in `known`.
FoundSubjects find_subjects(std::span<Pairs* const> lists, std::span<const Samples* const> known,
                            const std::string& source, Notes& notes);

}  // namespace matchbench
