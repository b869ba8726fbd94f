#include "store/hash.hpp"

#include <tbb/parallel_for.h>
#include <xxhash.h>

#include <array>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/input_path.hpp"
#include "base/input_watch.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

Hash hash_file(const std::string& path) {
  constexpr std::size_t chunk = hash_chunk;
  const InputHandle file(path);
  const std::size_t size = file.size();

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
  Key key;
  for (const auto& file : files_of_input(folder))
    key.add(file.lexically_relative(folder).string()).add(hash_file(file));
  return key.hash();
}

}  // namespace

Hash hash_path(const std::string& path) {
  if (const Arrays* lent = input_in_memory(path)) return hash_arrays(*lent);
  const std::string file = InputPath(path).file;
  try {
    const auto status = std::filesystem::status(file);
    if (is_other(status)) return {};
    return is_directory(status) ? hash_folder(file) : hash_file(file);
  } catch (const std::system_error& error) {
    throw InputError(error.what(), {path});
  }
}

Hash hash_file_content(const std::string& path) {
  const InputHandle file(path);
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::string room(hash_chunk, '\0');
  for (std::size_t at = 0; at < file.size(); at += room.size())
    XXH3_128bits_update(state.get(), room.data(), file.read_into(at, room));
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return {hash.low64, hash.high64};
}

Key& Key::add(Hash part) {
  const std::array both{state_, part};
  state_ = hash_bytes(bytes_of(both));
  return *this;
}

}  // namespace matchbench
