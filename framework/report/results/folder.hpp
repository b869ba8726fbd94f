// Replacing a folder's results without touching anything that matchbench did not write.
//
// A manifest in the folder lists what was written, with hashes. A file is ours only while it is listed
// and unchanged, so one that the user has edited is theirs.
#pragma once

#include <string>
#include <vector>

namespace matchbench {

struct OutputFile {
  std::string path;  ///< Relative to the folder.
  std::string content;
  std::string spare;  ///< Where it goes if `path` is taken. Without one, that is refused.
};

/// A file with `.new` before its extension as its spare name.
OutputFile movable_file(const std::string& path, std::string content);

/// Refuses a folder that cannot be written to, or in which one of `paths` is not ours.
void check_replaceable(const std::string& folder, const std::vector<std::string>& paths);

/// Writes `files`, none of which takes its place until all are written. Then deletes our other files
/// whose path starts with `stale_prefix`. `inputs` are neither replaced nor deleted.
void replace_files(const std::string& folder, const std::vector<OutputFile>& files,
                   const std::vector<std::string>& inputs, const std::string& stale_prefix);

/// Neither atomic nor forced to the disk, which would cost more than a small run does.
void write_whole_file(const std::string& path, const std::string& content);

}  // namespace matchbench
