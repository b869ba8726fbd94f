// Pairs whose subjects agree although they are not mated: `unknown` with `unknown`, or a left eye with a
// right.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "dataset/assumptions.hpp"
#include "dataset/notes.hpp"
#include "dataset/subjects/side_subjects.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

/// Whether an attribute says which eye, finger or the like a sample is of, going by its name or its values.
bool names_instances(std::string_view name, const std::vector<std::string>& values);

/// The pairs' subjects, with each placeholder's samples and each instance as subjects of their own.
SideSubjects distinct_identities(const Pairs& pairs, const IdentityRules& rules);

/// `pairs` under the rules. Refuses mated pairs of either sort where the rules do not say what they are.
std::shared_ptr<const Pairs> with_identities(std::shared_ptr<const Pairs> pairs, const IdentityRules& rules,
                                             const Location& where, Notes& notes);

}  // namespace matchbench
