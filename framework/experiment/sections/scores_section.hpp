// What other code needs of the keys for recorded scores.
#pragma once

#include "experiment/node.hpp"
#include "experiment/shape.hpp"
#include "formats/inputs.hpp"

namespace matchbench {

shape::Key subject_from_key();
Shape subjects_shape();

/// The keys of a system that makes this request.
Node recorded_system_node(const ScoresRequest& request);
/// Likewise for `pairs.list`.
Node pair_list_node(const ScoresRequest& request);

/// A checked experiment as YAML, with keys that state how its files were read.
std::string resolved_as_read(Node root, const InputContext& inputs);

}  // namespace matchbench
