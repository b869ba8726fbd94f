// The content of an input file, whether it is plain, compressed or a pipe.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/content_hash.hpp"
#include "base/error.hpp"
#include "base/input_path.hpp"

namespace matchbench {

/// Bytes in their own memory mapping. At least `padding` zero bytes follow them, so that readers may load
/// whole vectors at the end.
class Mapping {
 public:
  static constexpr std::size_t padding = 128;

  Mapping() { reserve(0); }
  /// The first `size` bytes of an open file. It keeps `lease` for as long as it maps them.
  Mapping(int descriptor, std::size_t size, std::shared_ptr<const void> lease);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::string_view bytes() const { return {data_, size_}; }
  /// Room for `count` more bytes, of which `extend` then keeps some.
  char* reserve(std::size_t count);
  void extend(std::size_t count) { size_ += count; }
  void append(std::string_view bytes);
  /// Starts again in the same room. It does not restore the padding.
  void clear() { size_ = 0; }

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0, capacity_ = 0;
  std::shared_ptr<const void> lease_;
};

class FileBytes {
 public:
  /// Unpacks gzip and zstd, opens containers, and turns text with a byte-order mark into plain UTF-8. Refuses
  /// an empty file, and names the remedy for a pickle or the like. `path` is as in base/input_path.hpp. With
  /// `start_only`, may stop unpacking text early.
  explicit FileBytes(std::string path, const Location& named_at = {}, bool start_only = false);
  /// Text that stands for a part of the file at `path`.
  FileBytes(std::string path, Mapping text);

  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  const std::string& path() const { return path_; }
  /// Of several arrays, the vectors among them as CSV; empty if they make no table.
  std::string_view bytes() const { return bytes_; }
  const Arrays& arrays() const { return arrays_; }
  /// Whether it is one nameless array of numbers, as a .npy file is. Its `bytes` are only that
  /// format's mark.
  bool is_array() const;
  /// Of the file as it is stored. It may outlive this. A reader that is about to read much should touch it.
  const std::shared_ptr<FileHash>& hash() const { return hash_; }

 private:
  void read_file(const InputPath& path, const Location& named_at, bool start_only);

  std::string path_;
  Mapping mapping_, table_;
  Arrays arrays_;
  std::string_view bytes_;
  std::shared_ptr<FileHash> hash_;
};

using SharedFile = std::shared_ptr<const FileBytes>;

/// A file exactly as it is stored, which is watched from now on. `-` is standard input.
Mapping read_raw(const std::string& path, const Location& named_at = {});
/// The same in parts, as they come. It stops early in a line that is past the limit.
void read_stream(const std::string& path, const std::function<void(std::string_view)>& take);

/// Whether content that starts so is an array or is compressed, and so has no lines.
bool is_binary(std::string_view start);
bool is_utf16(std::string_view start);

}  // namespace matchbench
