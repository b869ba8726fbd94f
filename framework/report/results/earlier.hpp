// Records outlive the results that they came with: people were recruited from a draw, rated a trial list or
// deployed a model.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace matchbench {

/// Moves the records among the folder's `outgoing` files to a new dated folder under `earlier/`, with the
/// experiment that made them, and logs where they went.
void keep_earlier_records(const std::filesystem::path& folder, const std::vector<std::string>& outgoing);

}  // namespace matchbench
