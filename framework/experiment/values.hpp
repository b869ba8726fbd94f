// Single values as users type them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "experiment/shape.hpp"

namespace matchbench {

/// Seconds in `500ms`, `2min` or `30d`.
std::optional<double> parse_duration(std::string_view text);

/// Bytes in `4GiB`, `4G` (the same) or `4GB` (decimal). The unit is required.
std::optional<double> parse_size(std::string_view text);

/// What a shape takes, for a sentence: "a whole number from 1 to 10".
std::string describe(const Shape& shape);

/// Parses a scalar as `shape` says, or throws.
void check_value(Node& node, const Shape& shape, const std::filesystem::path& folder);

}  // namespace matchbench
