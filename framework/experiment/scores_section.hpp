// What other code needs of the keys for recorded scores.
#pragma once

#include "experiment/node.hpp"
#include "experiment/shape.hpp"
#include "formats/inputs.hpp"

namespace matchbench {

shape::Key subject_from_key();

/// The keys of a system that makes this request.
Node recorded_system_node(const ScoresRequest& request);

}  // namespace matchbench
