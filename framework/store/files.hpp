// Reading files, and writing them whole or not at all. Faults are thrown as std::system_error.
#pragma once

#include <cerrno>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "matchbench/process.hpp"

namespace matchbench {

/// "cannot ACTION `PATH`", with the cause that `code` stands for.
[[noreturn]] void throw_file_fault(std::string_view action, const std::string& path, int code = errno);

/// False, with `errno` set, if it cannot.
bool write_all(int file, std::string_view bytes);

using mb::Descriptor;

/// An open regular file, which many threads may read at once. Reads are short only at its end.
class InputHandle {
 public:
  explicit InputHandle(const std::string& path);

  std::size_t size() const { return size_; }
  std::size_t read_into(std::size_t offset, std::span<char> room) const;
  std::string read(std::size_t offset, std::size_t count) const;

 private:
  std::string path_;
  Descriptor file_;
  std::size_t size_ = 0;
};

std::string read_whole_file(const std::string& path);

enum class FileUse {
  result,  ///< As readable as the umask allows, and on the disk before it takes the name.
  cache    ///< For its owner alone. Its reader checks it, so it is not forced to the disk.
};

/// Writes `parts` under a temporary name beside `path`, then renames it.
void write_atomically(const std::string& path, std::initializer_list<std::string_view> parts,
                      FileUse use = FileUse::result);

}  // namespace matchbench
