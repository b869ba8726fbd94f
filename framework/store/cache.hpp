// Blobs on disk, keyed by the content they were made from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/files.hpp"
#include "store/hash.hpp"

namespace matchbench {

/// Entries are checksummed, written atomically and private to their owner. Many threads, processes and
/// machines may use one folder at once. A shelf, such as `tallies`, is a relative path that groups entries.
class Cache {
 public:
  /// Touches nothing until the first `put`.
  explicit Cache(std::string folder);

  const std::string& folder() const { return folder_; }
  /// On the disk that holds the folder, or will. The most there can be, if that is unknown.
  std::uint64_t free_bytes() const;

  /// Nothing if the entry is absent or damaged.
  std::optional<std::string> get(std::string_view shelf, Hash key) const;
  /// Throws a std::runtime_error that names the cause and a remedy, as when the disk is full.
  void put(std::string_view shelf, Hash key, std::string_view content) const;
  /// Whether it is there, without reading it.
  bool has(std::string_view shelf, Hash key) const;
  /// In rising order.
  std::vector<Hash> keys(std::string_view shelf) const;
  void erase(std::string_view shelf, Hash key) const;
  /// With the shelves below it.
  void erase(std::string_view shelf) const;
  /// An entry's file starts with its content, so parts of one that `get` has checked can be read from it.
  std::string entry_path(std::string_view shelf, Hash key) const;

  /// Claims a piece of work until the result is dropped or the process dies. Without `wait`, null if another
  /// process has it. Where a file system has no locks every claim succeeds, and work may be done twice.
  std::unique_ptr<Descriptor> claim(std::string_view shelf, Hash key, bool wait) const;

 private:
  std::string shelf_path(std::string_view shelf) const;

  std::string folder_;
};

}  // namespace matchbench
