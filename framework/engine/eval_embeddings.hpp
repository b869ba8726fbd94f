// What `eval` makes of embeddings, and of containers that hold more than one thing.
#pragma once

#include <optional>

#include "engine/eval.hpp"
#include "experiment/node.hpp"

namespace matchbench {

/// `request` with the arrays of its only file named apart, if they are not one table: mated and non-mated
/// scores, probes and references, or a matrix of scores and its labels.
EvalRequest with_arrays_apart(EvalRequest request);

/// The experiment's samples, pairs and systems if the files hold embeddings. Refuses a file whose shape is
/// that of a matrix of scores, if its numbers are not.
std::optional<Node> embeddings_experiment(const EvalRequest& request);

/// Whether the rows and columns of its scores can only be those of `request.samples`.
bool is_unlabelled_matrix(const EvalRequest& request);

}  // namespace matchbench
