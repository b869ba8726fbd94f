#include "store/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace matchbench {

void throw_file_fault(std::string_view action, const std::string& path, int code) {
  const auto* limit = code == EFBIG ? " within this process's limit on file sizes (`ulimit -f`)" : "";
  throw std::system_error(code, std::generic_category(),
                          fmt::format("cannot {} `{}`{}", action, path, limit));
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
InputHandle::InputHandle(const std::string& path)
    : path_(path), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status {};
  if (file_.get() < 0 || ::fstat(file_.get(), &status) != 0) throw_file_fault("read", path);
  if (!S_ISREG(status.st_mode)) throw_file_fault("read", path, S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
  size_ = status.st_size;
}

std::size_t InputHandle::read_into(std::size_t offset, std::span<char> room) const {
  std::size_t filled = 0;
  while (filled < room.size()) {
    const ssize_t got =
        ::pread(file_.get(), &room[filled], room.size() - filled, static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_file_fault("read", path_);
    if (got > 0) filled += got;
  }
  return filled;
}

std::string InputHandle::read(std::size_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(read_into(offset, bytes));
  return bytes;
}

std::string read_whole_file(const std::string& path) {
  const InputHandle file(path);
  return file.read(0, file.size());
}

void write_atomically(const std::string& path, std::initializer_list<std::string_view> parts, FileUse use) {
  // Random, because process ids repeat among machines that share a folder.
  std::uint64_t tag = 0;
  if (::getrandom(&tag, sizeof tag, 0) < 0) throw_file_fault("write", path);
  const auto temporary = std::filesystem::path(path).replace_filename(fmt::format(".{:016x}.part", tag));
  const int file =
      ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, use == FileUse::cache ? 0600 : 0666);
  if (file < 0) throw_file_fault("write", path);
  const bool written = std::ranges::all_of(parts, [&](auto part) { return write_all(file, part); }) &&
                       (use == FileUse::cache || ::fsync(file) == 0);
  if (::close(file) == 0 && written && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int code = errno;
  ::unlink(temporary.c_str());
  throw_file_fault("write", path, code);
}

}  // namespace matchbench
