// Replacing a folder's results without touching anything that matchbench did not write, without losing a
// record, and without ever showing files of two runs together.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace matchbench {

struct OutputFile {
  std::string path;  ///< Relative to the folder.
  std::string content;
  std::string spare;  ///< Where it goes if `path` is taken. Without one, that is refused.
  std::function<void(std::ostream&)> write;  ///< In place of `content`, for a file too large to hold.
};

/// A file with `.new` before its extension as its spare name.
OutputFile movable_file(const std::string& path, std::string content);

/// Refuses a folder that cannot be written to, or in which one of `paths` is not ours.
void check_replaceable(const std::string& folder, const std::vector<std::string>& paths);

/// Refuses a folder in which a run was stopped while it replaced the results.
void check_complete(const std::string& folder);

/// Writes `files`, none of which takes its place until all are written and our other files have gone. Draws,
/// trial lists and models go under `earlier/`; the rest are deleted. `inputs` stay as they are.
void replace_results(const std::string& folder, const std::vector<OutputFile>& files,
                     const std::vector<std::string>& inputs);

/// The same for a report drawn again, which leaves alone what is not a figure or one of `files`.
void replace_report(const std::string& folder, const std::vector<OutputFile>& files);

}  // namespace matchbench
