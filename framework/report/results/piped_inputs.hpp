// Copies of what came through pipes, kept beside the results so that the experiment can run again. A copy is
// for its owner alone, and is named after its content, so it never replaces another.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "store/files.hpp"

namespace matchbench {

/// While it lasts, no other run deletes its copies. Unless told to keep them, it takes them away.
class PipedInputs {
 public:
  explicit PipedInputs(std::filesystem::path folder) : folder_(std::move(folder)) {}
  PipedInputs(const PipedInputs&) = delete;
  PipedInputs& operator=(const PipedInputs&) = delete;
  ~PipedInputs();

  /// `path` itself if it can be read again, and otherwise a copy's.
  std::string lasting(const std::string& path);
  void keep() { made_.clear(); }

 private:
  void hold(int descriptor);

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> made_;
  std::vector<Descriptor> held_;
};

/// Deletes the folder's copies that are `stale`, unless a run holds them or they were edited.
void delete_piped_copies(const std::filesystem::path& folder,
                         const std::function<bool(const std::filesystem::path&)>& stale);

}  // namespace matchbench
