#include "formats/bytes/file_bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "dataset/parallel.hpp"
#include "dataset/words.hpp"
#include "formats/bytes/unpack.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/containers/containers.hpp"
#include "formats/limits.hpp"
#include "matchbench/npy.hpp"

namespace matchbench {
namespace {

[[noreturn]] void fail_to_read(const std::string& path, const Location& named_at, int code) {
  throw InputError(fmt::format("cannot read `{}`: {}", path, std::generic_category().message(code)),
                   named_at);
}

void exit_on_shrunk_file(int /*signal*/) {
  constexpr std::string_view message = "error: an input file was cut short while it was being read\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(2);
}

/// Whether a growing text already ends in a line past the limit, so that reading on is pointless.
bool ends_in_endless_line(std::string_view bytes) {
  const bool binary =
      mb::is_npy(bytes) || is_packed(bytes) || bytes.starts_with("S2\n") || bytes.starts_with("D2\n");
  if (binary || bytes.size() <= 2 * longest_line) return false;
  const auto tail = bytes.substr(bytes.size() - 2 * longest_line);
  return tail.find('\n') == std::string_view::npos && tail.find('\r') == std::string_view::npos;
}

Mapping read_stream(int descriptor, const std::string& path, const Location& named_at) {
  constexpr std::size_t step = std::size_t{1} << 20U;
  Mapping content;
  for (std::size_t checked = 0;;) {
    const auto count = ::read(descriptor, content.reserve(step), step);
    if (count < 0 && errno != EINTR) fail_to_read(path, named_at, errno);
    if (count == 0) return content;
    content.extend(std::max<ssize_t>(count, 0));
    if (content.bytes().size() < checked + longest_line) continue;
    checked = content.bytes().size();
    if (ends_in_endless_line(content.bytes())) return content;
  }
}

Mapping decoded(std::string_view bytes, const std::string& path) {
  const auto text = from_utf16(bytes);
  if (!text) throw InputError("the file starts as UTF-16 text but is not", {path}, "save it as CSV UTF-8");
  Mapping content;
  content.append(*text);
  return content;
}

}  // namespace

Mapping::Mapping(int descriptor, std::size_t size) : size_(size), capacity_(size + padding) {
  // The file is mapped over a slightly longer run of zeros, which supplies the padding.
  void* zeros = ::mmap(nullptr, capacity_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<char*>(zeros);
  if (::mmap(zeros, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    const int code = errno;
    ::munmap(zeros, capacity_);
    throw std::system_error(code, std::generic_category(), "cannot map an input file");
  }
  static_cast<void>(std::signal(SIGBUS, exit_on_shrunk_file));
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

Mapping::~Mapping() {
  // Unmapping alone would take down every page on one thread.
  constexpr std::size_t stretch = std::size_t{8} << 20U;
  for_each_index(size_ / stretch,
                 [&](std::size_t i) { ::madvise(data_ + i * stretch, stretch, MADV_DONTNEED); });
  if (data_ != nullptr) ::munmap(data_, capacity_);
}

char* Mapping::reserve(std::size_t count) {
  const std::size_t needed = size_ + count + padding;
  if (needed > capacity_) {
    const std::size_t grown = std::max(needed, capacity_ + capacity_ / 2);
    void* memory = data_ == nullptr
                       ? ::mmap(nullptr, grown, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                       : ::mremap(data_, capacity_, grown, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    ::madvise(memory, grown, MADV_HUGEPAGE);
    data_ = static_cast<char*>(memory);
    capacity_ = grown;
  }
  return data_ + size_;
}

void Mapping::append(std::string_view bytes) {
  std::ranges::copy(bytes, reserve(bytes.size()));
  extend(bytes.size());
}

Mapping read_raw(const std::string& path, const Location& named_at) {
  if (path == "-") return read_stream(STDIN_FILENO, path, named_at);
  const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rbe"));
  struct stat status {};
  if (!file || ::fstat(::fileno(file.get()), &status) != 0) fail_to_read(path, named_at, errno);
  if (!S_ISREG(status.st_mode) || status.st_size == 0)
    return read_stream(::fileno(file.get()), path, named_at);
  return {::fileno(file.get()), static_cast<std::size_t>(status.st_size)};
}

FileBytes::FileBytes(std::string path, const Location& named_at, bool start_only) : path_(std::move(path)) {
  if (const Arrays* lent = input_in_memory(path_)) {
    arrays_ = arrays_in_part(*lent, InputPath(path_));
  } else {
    read_file(InputPath(path_), named_at, start_only);
  }
  if (!arrays_.empty()) {
    if (!is_array()) table_ = table_text(arrays_);
    bytes_ = is_array() ? "\x93NUMPY" : table_.bytes();
    if (!hash_)
      hash_ = std::make_shared<FileHash>(start_only ? "" : is_array() ? bytes_of(arrays_[0].values) : bytes_);
    return;
  }
  bytes_ = mapping_.bytes();
  while (bytes_.starts_with(byte_order_mark)) bytes_.remove_prefix(byte_order_mark.size());
  if (bytes_.empty()) throw InputError("the file is empty", {path_});
  refuse_foreign_format(bytes_, path_);
}

FileBytes::FileBytes(std::string path, Mapping text)
    : path_(std::move(path)),
      table_(std::move(text)),
      bytes_(table_.bytes()),
      hash_(std::make_shared<FileHash>("")) {}

bool FileBytes::is_array() const {
  return arrays_.size() == 1 && arrays_[0].name.empty() && is_numeric(arrays_[0]);
}

void FileBytes::read_file(const InputPath& path, const Location& named_at, bool start_only) try {
  mapping_ = read_raw(path.file, named_at);
  hash_ = std::make_shared<FileHash>(start_only ? "" : mapping_.bytes());
  const auto replace = [&](Mapping content) {
    hash_->finish();
    mapping_ = std::move(content);
  };
  if (is_packed(mapping_.bytes())) {
    replace(unpack(mapping_.bytes(), path_, [&](std::string_view plain) {
      return (start_only && !mb::is_npy(plain) && plain.size() > 2 * longest_line) ||
             ends_in_endless_line(plain);
    }));
  }
  if (auto contents = open_container(path, mapping_.bytes())) {
    arrays_ = std::move(contents->arrays);
    replace(std::move(contents->bytes));
  }
  if (mb::is_npy(mapping_.bytes())) arrays_ = {{.values = npy_array(mapping_.bytes(), path_)}};
  if (mapping_.bytes().starts_with("\xFF\xFE") || mapping_.bytes().starts_with("\xFE\xFF"))
    replace(decoded(mapping_.bytes(), path_));
} catch (const std::bad_alloc&) {
  throw InputError("the file's content does not fit in memory", {path_}, "name a plain file on disk");
}

FileBytes::~FileBytes() {
  if (hash_.use_count() > 1) hash_->finish();
}

}  // namespace matchbench
