#include "store/hash.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>
#include <vector>

#include "base/error.hpp"
#include "base/input_path.hpp"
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

Key& Key::add(Hash part) {
  const std::array both{state_, part};
  state_ = hash_bytes(bytes_of(both));
  return *this;
}

}  // namespace matchbench
