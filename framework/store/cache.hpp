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
  /// Throws a std::runtime_error that names the cause and a remedy, as when the disk is full. Nothing is
  /// stored once an input has changed, since the key may no longer say what the content was made from.
  void put(std::string_view shelf, Hash key, std::string_view content) const;
  /// Stores `content` under its own hash or, if it is there, marks it as used now.
  void keep(std::string_view shelf, std::string_view content) const;
  /// Whether it is there, without reading it.
  bool has(std::string_view shelf, Hash key) const;
  /// In rising order.
  std::vector<Hash> keys(std::string_view shelf) const;
  /// The shelves right below one, such as `scores/X` in `scores`.
  std::vector<std::string> shelves_in(std::string_view shelf) const;
  /// Throws a std::system_error if it stays.
  void erase(std::string_view shelf, Hash key) const;
  /// With the shelves below it.
  void erase(std::string_view shelf) const;
  /// What killed runs left half written. Only for one who has the cache alone.
  void erase_unfinished(std::string_view shelf) const;
  std::string shelf_path(std::string_view shelf) const;
  /// Where submissions keep their scripts and logs.
  std::string jobs_folder() const { return folder_ + "/jobs"; }
  /// An entry's file starts with its content, so parts of one that `get` has checked can be read from it.
  std::string entry_path(std::string_view shelf, Hash key) const;

  /// Claims a piece of work until the result is dropped or the process dies. Without `wait`, null if another
  /// process has it. Where a file system has no locks every claim succeeds, and work may be done twice.
  std::unique_ptr<Descriptor> claim(std::string_view shelf, Hash key, bool wait) const;

  /// A run holds this while it needs its entries to stay. It waits for one who has the cache alone.
  std::unique_ptr<Descriptor> use_shared() const;
  /// For erasing. Throws an InputError if a run is using the cache.
  std::unique_ptr<Descriptor> use_alone() const;

 private:
  /// Null if another holds it and `flock`'s `operation` does not wait.
  std::unique_ptr<Descriptor> lock(std::string_view shelf, Hash key, int operation) const;

  std::string folder_;
};

}  // namespace matchbench
