#include "store/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/input_watch.hpp"

namespace matchbench {
namespace {

/// Ends each entry. It covers the key too, so an entry under another's name is damaged.
std::array<Hash, 1> entry_checksum(Hash key, std::string_view content) {
  return {Key().add(key).add(content).hash()};
}

void make_private_folders(const std::filesystem::path& folder) {
  if (folder.empty() || exists(folder)) return;
  make_private_folders(folder.parent_path());
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category());
  }
}

std::runtime_error unwritable_cache(const std::string& folder, const std::system_error& error) {
  return std::runtime_error(
      fmt::format("cannot write to the cache `{}`: {}{}\n  help: make room there, or name another folder "
                  "with --cache; finished work is kept, and the same command resumes",
                  folder, error.code().message(), error.code().value() == EFBIG ? " (see `ulimit -f`)" : ""));
}

}  // namespace

Cache::Cache(std::string folder) : folder_(std::move(folder)) {}

std::uint64_t Cache::free_bytes() const {
  std::error_code unknown;
  std::filesystem::path place = std::filesystem::absolute(folder_);
  while (place.has_relative_path() && !exists(place, unknown)) place = place.parent_path();
  const auto space = std::filesystem::space(place, unknown);
  return space.capacity == 0 ? UINT64_MAX : space.available;
}

std::string Cache::shelf_path(std::string_view shelf) const {
  return std::filesystem::path(folder_) / "v1" / shelf;
}

std::string Cache::entry_path(std::string_view shelf, Hash key) const {
  return shelf_path(shelf) + '/' + key.hex();
}

std::optional<std::string> Cache::get(std::string_view shelf, Hash key) const {
  if (!has(shelf, key)) return std::nullopt;
  try {
    std::string entry = read_whole_file(entry_path(shelf, key));
    if (entry.size() < sizeof(Hash)) return std::nullopt;
    const std::size_t size = entry.size() - sizeof(Hash);
    if (!entry.ends_with(bytes_of(entry_checksum(key, {entry.data(), size})))) return std::nullopt;
    entry.resize(size);
    return entry;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void Cache::put(std::string_view shelf, Hash key, std::string_view content) const {
  require_unchanged_inputs();
  try {
    make_private_folders(shelf_path(shelf));
    write_atomically(entry_path(shelf, key), {content, bytes_of(entry_checksum(key, content))},
                     FileUse::cache);
  } catch (const std::system_error& error) {
    throw unwritable_cache(folder_, error);
  }
}

void Cache::keep(std::string_view shelf, std::string_view content) const {
  const Hash key = hash_bytes(content);
  if (!get(shelf, key)) return put(shelf, key, content);
  ::utimensat(AT_FDCWD, entry_path(shelf, key).c_str(), nullptr, 0);
}

bool Cache::has(std::string_view shelf, Hash key) const {
  return ::access(entry_path(shelf, key).c_str(), R_OK) == 0;
}

void Cache::erase(std::string_view shelf, Hash key) const { std::filesystem::remove(entry_path(shelf, key)); }

void Cache::erase(std::string_view shelf) const { std::filesystem::remove_all(shelf_path(shelf)); }

void Cache::erase_unfinished(std::string_view shelf) const {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(shelf_path(shelf), absent)) {
    if (entry.path().extension() == ".part") std::filesystem::remove(entry);
  }
}

std::vector<std::string> Cache::shelves_in(std::string_view shelf) const {
  std::vector<std::string> found;
  std::error_code fault;
  for (const auto& entry : std::filesystem::directory_iterator(shelf_path(shelf), fault)) {
    if (entry.is_directory()) found.push_back(shelf / entry.path().filename());
  }
  if (fault && fault != std::errc::no_such_file_or_directory)
    throw_file_fault("read", folder_, fault.value());
  return found;
}

std::unique_ptr<Descriptor> Cache::claim(std::string_view shelf, Hash key, bool wait) const {
  return lock(shelf, key, wait ? LOCK_EX : LOCK_EX | LOCK_NB);
}

std::unique_ptr<Descriptor> Cache::use_shared() const { return lock("claims", {}, LOCK_SH); }

std::unique_ptr<Descriptor> Cache::use_alone() const {
  if (std::error_code absent; !std::filesystem::exists(shelf_path(""), absent)) return nullptr;
  if (auto held = lock("claims", {}, LOCK_EX | LOCK_NB)) return held;
  throw InputError("a run is using the cache", {folder_}, "try again when it has ended");
}

std::unique_ptr<Descriptor> Cache::lock(std::string_view shelf, Hash key, int operation) const {
  try {
    make_private_folders(shelf_path(shelf));
  } catch (const std::system_error& error) {
    throw unwritable_cache(folder_, error);
  }
  auto file = std::make_unique<Descriptor>(
      ::open(entry_path(shelf, key).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (::flock(file->get(), operation) != 0 && errno == EWOULDBLOCK) return nullptr;
  return file;
}

std::vector<Hash> Cache::keys(std::string_view shelf) const {
  constexpr int half = 16;
  std::vector<Hash> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(shelf_path(shelf), absent)) {
    const std::string name = entry.path().filename();
    if (name.size() != std::size_t{2} * half) continue;
    Hash key;
    std::from_chars(name.data(), name.data() + half, key.high, half);
    std::from_chars(name.data() + half, name.data() + name.size(), key.low, half);
    if (key.hex() == name) found.push_back(key);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace matchbench
