#include "store/hash.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Points the XXH3 calls at the widest vectors that the processor has.
#endif

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

Hash hash_file(const std::string& path) {
  constexpr std::size_t chunk = std::size_t{256} << 10U;  // Stays in a core's own cache.
  const InputHandle file(path);
  const std::size_t size = file.size();
  if (size <= chunk) return hash_bytes(file.read(0, size));
  std::vector<Hash> parts((size + chunk - 1) / chunk);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, parts.size(), 16), [&](const auto& range) {
    std::string room(chunk, '\0');
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      parts[i] = hash_bytes({room.data(), file.read_into(i * chunk, room)});
    }
  });
  return hash_bytes(bytes_of(parts));
}

Hash hash_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  Key key;
  for (const auto& file : files) key.add(file.lexically_relative(folder).string()).add(hash_file(file));
  return key.hash();
}

}  // namespace

std::string Hash::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

Hash hash_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Hash hash_path(const std::string& path) {
  try {
    const auto status = std::filesystem::status(path);
    if (is_other(status)) return {};
    return is_directory(status) ? hash_folder(path) : hash_file(path);
  } catch (const std::system_error& error) {
    throw InputError(error.what(), {path});
  }
}

Key& Key::add(Hash part) {
  const std::array both{state_, part};
  state_ = hash_bytes(bytes_of(both));
  return *this;
}

}  // namespace matchbench
