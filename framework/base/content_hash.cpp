#include "base/content_hash.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Points the XXH3 calls at the widest vectors that the processor has.
#endif

namespace matchbench {

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash hash_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

FileHash::FileHash(std::string_view bytes)
    : bytes_(bytes), chunks_((bytes.size() + hash_chunk - 1) / hash_chunk), claimed_(chunks_.size()) {}

void FileHash::touch(std::string_view part) {
  const auto start =
      reinterpret_cast<std::uintptr_t>(part.data()) - reinterpret_cast<std::uintptr_t>(bytes_.data());
  if (start >= bytes_.size()) return;
  for (std::size_t i = start / hash_chunk; i * hash_chunk < start + part.size(); ++i) {
    if (claimed_[i].load(std::memory_order_relaxed) || claimed_[i].exchange(true)) continue;
    chunks_[i] = hash_bytes(bytes_.substr(i * hash_chunk, hash_chunk));
  }
}

Hash FileHash::finish() {
  constexpr std::size_t stretch = 32 * hash_chunk;
  tbb::parallel_for(std::size_t{0}, bytes_.size(), stretch,
                    [&](std::size_t start) { touch(bytes_.substr(start, stretch)); });
  bytes_ = {};
  return hash_bytes(bytes_of(chunks_));
}

}  // namespace matchbench
