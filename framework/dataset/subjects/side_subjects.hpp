// Subjects that are proposed for the two sides of some pairs.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/pairs.hpp"

namespace matchbench {

/// The subjects of the probes, then of the references.
using SideSubjects = std::array<Labels, 2>;
/// The subject in an id; empty if it has none.
using IdPart = std::function<std::string_view(const std::string& id)>;

SideSubjects subjects_by(const Pairs& pairs, const IdPart& part);

/// The first id that is left with no subject, or null.
const std::string* id_without_subject(const Pairs& pairs, const SideSubjects& subjects);

/// The first entry of a list whose stated truth is not what the subjects say; the list's size if there is
/// none.
std::size_t first_disagreement(const Pairs& pairs, const SideSubjects& subjects);
inline bool agree(const Pairs& pairs, const SideSubjects& subjects) {
  return first_disagreement(pairs, subjects) == pairs.probe.size();
}

void give_subjects(Pairs& pairs, SideSubjects subjects);

/// Tells the user how many subjects came from `origin`.
std::string subjects_remark(std::span<const SideSubjects> subjects, const std::string& source,
                            std::string_view origin);

}  // namespace matchbench
