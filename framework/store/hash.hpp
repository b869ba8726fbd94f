// Hashes of content (XXH3, 128 bits). They catch accidents, not forgery.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace matchbench {

struct Hash {
  std::uint64_t low = 0, high = 0;

  std::string hex() const;
  auto operator<=>(const Hash&) const = default;
};

/// The bytes of a contiguous range of plain values.
template <class Range>
std::string_view bytes_of(const Range& range) {
  const std::span items(range);
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

Hash hash_bytes(std::string_view bytes);

/// The hash of a file, or of a folder's file names and contents. A file over 256 KiB is hashed as the list
/// of its chunks' hashes, in parallel. A pipe is not read and gives zero. Throws an InputError if unreadable.
Hash hash_path(const std::string& path);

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
