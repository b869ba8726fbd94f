// YAML text to a tree and back.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "experiment/node.hpp"

namespace matchbench {

inline constexpr std::size_t most_yaml_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t most_yaml_depth = 32;

/// Reads one document, expanding aliases and merge keys. Messages call it `name`.
Node parse_yaml(std::string_view text, const std::string& name);

std::string emit_yaml(const Node& root);

}  // namespace matchbench
