// Files that hold an embedding for each sample: an array, a container of arrays, or a table.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/bytes/file_bytes.hpp"
#include "matchbench/abi.h"
#include "protocol/samples.hpp"

namespace matchbench {

/// What `file` says of samples, as a table with a header: its own text, less any embeddings that `kept` does
/// not name. A bare list of labels is the column `subject`. Null if it holds embeddings alone.
SharedFile labels_in(const SharedFile& file, std::span<const std::string> kept = {});

/// The vector of each of `samples`, from one file or from those of the probes and of the references. Rows are
/// joined by id if they have one, and are otherwise in the order of the sample table.
std::shared_ptr<const mb_vectors> open_sample_vectors(std::span<const std::string> paths,
                                                      const Samples& samples, const Location& named_at);

}  // namespace matchbench
