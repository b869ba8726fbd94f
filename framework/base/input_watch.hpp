// An input that changes while an evaluation uses it ends the evaluation, before anything is cached or
// written.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace matchbench {

/// The files below a folder that is an input, sorted. Logs and Python's compiled modules are no part of it,
/// since matchers write those beside their models.
std::vector<std::filesystem::path> files_of_input(const std::filesystem::path& folder);

/// It goes by what the file system records, the time of the last change of any kind included, so it also
/// notices a file that was changed and put back. Many threads may use it.
class InputWatch {
 public:
  /// Notes the present state of a file or a folder, unless an earlier one is known. Call it before reading.
  void add(const std::string& path);

  /// Makes writers of an open file wait while the result lasts, so that a mapping of it cannot be cut short.
  /// One who waits counts as a change. Null if the system grants no lease, as for another user's file.
  std::shared_ptr<const void> lease(const std::string& path, int descriptor);

  /// Throws an InputError that names the file, if any has changed; and from then on always.
  void check();
  /// `check`, if it is due. It takes a small share of the time, however often this is called.
  void poll();

 private:
  struct Stamp {
    std::uint64_t inode, size, links;
    std::int64_t modified, changed;
    bool operator==(const Stamp&) const = default;
  };
  using Stamps = std::map<std::string, Stamp>;
  class Lease;

  static Stamps stamps_of(const std::string& path);
  std::string first_changed();

  std::mutex mutex_;
  std::map<std::string, Stamps> inputs_;
  std::vector<std::weak_ptr<const Lease>> leases_;
  std::string changed_;
  std::atomic<std::chrono::steady_clock::time_point> due_;
};

/// These use the current context's watch. Outside an evaluation they do nothing.
void watch_input(const std::string& path);
void require_unchanged_inputs();

}  // namespace matchbench
