// results.json: all of a run's results, written so that every number reads back exactly.
#pragma once

#include <string>
#include <string_view>

#include "base/results.hpp"

namespace matchbench {

/// An undefined number is `null`, and infinities are "inf" and "-inf".
std::string results_to_json(const Results& results);

/// Unknown keys are passed over and absent ones keep their defaults. `file` is for messages.
Results results_from_json(std::string_view text, const std::string& file);

/// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace matchbench
