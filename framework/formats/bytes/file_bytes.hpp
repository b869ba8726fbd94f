// The content of an input file, whether it is plain, compressed or a pipe.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/content_hash.hpp"
#include "base/error.hpp"

namespace matchbench {

/// Bytes in their own memory mapping. At least `padding` zero bytes follow them, so that readers may load
/// whole vectors at the end.
class Mapping {
 public:
  static constexpr std::size_t padding = 128;

  Mapping() { reserve(0); }
  /// The first `size` bytes of an open file.
  Mapping(int descriptor, std::size_t size);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::string_view bytes() const { return {data_, size_}; }
  /// Room for `count` more bytes, of which `extend` then keeps some.
  char* reserve(std::size_t count);
  void extend(std::size_t count) { size_ += count; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
};

class FileBytes {
 public:
  /// Unpacks gzip and zstd, and turns text with a byte-order mark into plain UTF-8. Refuses an empty file,
  /// and names the remedy for a workbook, a pickle or the like. With `start_only`, may stop unpacking early.
  explicit FileBytes(std::string path, const Location& named_at = {}, bool start_only = false);

  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  const std::string& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }
  /// Of the file as it is stored. It may outlive this. A reader that is about to read much should touch it.
  const std::shared_ptr<FileHash>& hash() const { return hash_; }

 private:
  std::string path_;
  Mapping mapping_;
  std::string_view bytes_;
  std::shared_ptr<FileHash> hash_;
};

using SharedFile = std::shared_ptr<const FileBytes>;

/// A file exactly as it is stored. `-` is standard input.
Mapping read_raw(const std::string& path, const Location& named_at = {});

}  // namespace matchbench
