// Hashes of files, folders and keys.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/content_hash.hpp"

namespace matchbench {

/// The hash of a file, as FileHash makes it, or of a folder's file names and contents. A pipe is not read
/// and gives zero. Throws an InputError if unreadable.
Hash hash_path(const std::string& path);

/// What `hash_bytes` gives for a file's content, without holding it. Throws a std::system_error.
Hash hash_file_content(const std::string& path);

/// Builds a hash from parts, whose boundaries count.
class Key {
 public:
  Key& add(std::string_view bytes) { return add(hash_bytes(bytes)); }
  Key& add(std::uint64_t number) { return add(Hash{number, 0}); }
  Key& add(Hash part);
  Hash hash() const { return state_; }

 private:
  Hash state_;
};

}  // namespace matchbench
