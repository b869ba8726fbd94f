// The keys that would give a table its truth, worked out from its columns.
#pragma once

#include <span>
#include <string>

#include "formats/detection/reading.hpp"

namespace matchbench {

/// "say which value means mated: ...", with a key for each.
std::string choice_of_value(const std::string& column, std::span<const std::string> values);

/// For a table in which no column is the truth: each way in which its columns could give it. May be empty.
std::string missing_truth_advice(const Reading& table);

/// For a truth that may disagree with the table's subjects: how to let it overrule them. Empty if it has
/// none.
std::string overruling_advice(const Reading& table);

}  // namespace matchbench
