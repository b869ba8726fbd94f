// From YAML text to a tree and back, and from a tree, whether parsed or built, to an experiment.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "experiment/experiment.hpp"
#include "experiment/node.hpp"

namespace matchbench {

inline constexpr std::size_t most_yaml_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t most_yaml_depth = 32;

/// Reads one document, expanding aliases and merge keys. Messages call it `name`.
Node parse_yaml(std::string_view text, const std::string& name);

std::string emit_yaml(const Node& root);

/// Applies one `--set KEY.PATH=VALUE`. The value is YAML, and `null` removes the key.
void apply_override(Node& root, const std::string& setting);

/// Checks `root`, a map, after applying each `KEY.PATH=VALUE` of `overrides`. Its paths are relative to the
/// folder of `file`, which need not exist.
Experiment read_experiment(Node root, const std::string& file, const std::vector<std::string>& overrides,
                           Registry& registry);

}  // namespace matchbench
