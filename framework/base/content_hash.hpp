// Hashes of content (XXH3, 128 bits). They catch accidents, not forgery.
#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// A file's hash is that of its chunks' hashes, so threads can share the work.
inline constexpr std::size_t hash_chunk = std::size_t{64} << 10U;

/// The hash of a file in memory, made as its reader goes: a separate pass would fetch it all again.
class FileHash {
 public:
  /// `bytes` must stay until `finish` is first called.
  explicit FileHash(std::string_view bytes);

  /// Hashes the chunks that overlap `part`, if it lies in the file and that is not done. From many threads at
  /// once.
  void touch(std::string_view part);
  /// Hashes the rest.
  Hash finish();

 private:
  std::string_view bytes_;
  std::vector<Hash> chunks_;
  std::vector<std::atomic<bool>> claimed_;
};

}  // namespace matchbench
