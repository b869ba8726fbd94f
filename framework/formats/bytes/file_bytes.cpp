#include "formats/bytes/file_bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tbb/parallel_for.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <optional>
#include <system_error>
#include <utility>

#include "base/buffer.hpp"
#include "base/context.hpp"
#include "base/input_watch.hpp"
#include "base/memory.hpp"
#include "dataset/words.hpp"
#include "formats/bytes/unpack.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/containers/containers.hpp"
#include "formats/limits.hpp"
#include "matchbench/npy.hpp"
#include "matchbench/process.hpp"

namespace matchbench {
namespace {

[[noreturn]] void fail_to_read(const std::string& path, const Location& named_at, int code) {
  throw InputError(fmt::format("cannot read `{}`: {}", path, std::generic_category().message(code)),
                   named_at);
}

/// Tells when a text has reached a line past the limit, so that reading on is pointless.
class LineLimit {
 public:
  bool passed_with(std::string_view part) {
    constexpr std::size_t telling = 8;
    if (start_.size() < telling) start_ += part.substr(0, telling);
    const auto end = part.rfind(part.find('\n') != std::string_view::npos ? '\n' : '\r');
    length_ = end == std::string_view::npos ? length_ + part.size() : part.size() - end;
    return length_ > 2 * longest_line && !is_binary(start_);
  }

 private:
  std::string start_;
  std::size_t length_ = 0;
};

mb::Descriptor open_to_read(const std::string& path, const Location& named_at) {
  mb::Descriptor file(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail_to_read(path, named_at, errno);
  return file;
}

void read_parts(int descriptor, const std::string& path, const Location& named_at,
                const std::function<void(std::string_view)>& take) {
  Buffer<char> room(std::size_t{1} << 18U);
  for (LineLimit limit;;) {
    const auto count = ::read(descriptor, room.data(), room.size());
    if (count < 0 && errno != EINTR) fail_to_read(path, named_at, errno);
    const std::string_view part(room.data(), std::max<ssize_t>(count, 0));
    take(part);
    if (count == 0 || limit.passed_with(part)) return;
    throw_if_cancelled();
  }
}

/// Nothing if the file must be copied, since neither the caller nor a lease guards against its being cut
/// short, which would kill the process.
std::optional<Mapping> mapped(int descriptor, std::size_t size, const std::string& path) {
  const Context& context = current_context();
  if (context.handles_bus_errors) return Mapping(descriptor, size, nullptr);
  auto lease = context.watch != nullptr ? context.watch->lease(path, descriptor) : nullptr;
  if (!lease) return std::nullopt;
  return Mapping(descriptor, size, std::move(lease));
}

Mapping decoded(std::string_view bytes, const std::string& path) {
  const auto text = from_utf16(bytes);
  if (!text) throw InputError("the file starts as UTF-16 text but is not", {path}, "save it as CSV UTF-8");
  Mapping content;
  content.append(*text);
  return content;
}

}  // namespace

Mapping::Mapping(int descriptor, std::size_t size, std::shared_ptr<const void> lease)
    : size_(size), capacity_(size + padding), lease_(std::move(lease)) {
  // The file is mapped over a slightly longer run of zeros, which supplies the padding.
  void* zeros = ::mmap(nullptr, capacity_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) throw std::bad_alloc();
  data_ = static_cast<char*>(zeros);
  if (::mmap(zeros, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
    const int code = errno;
    ::munmap(zeros, capacity_);
    throw std::system_error(code, std::generic_category(), "cannot map an input file");
  }
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  std::swap(lease_, other.lease_);
  return *this;
}

Mapping::~Mapping() {
  // Unmapping alone would take down every page on one thread.
  constexpr std::size_t stretch = std::size_t{8} << 20U;
  tbb::parallel_for(std::size_t{0}, size_ / stretch,
                    [&](std::size_t i) { ::madvise(data_ + i * stretch, stretch, MADV_DONTNEED); });
  if (data_ != nullptr) ::munmap(data_, capacity_);
}

char* Mapping::reserve(std::size_t count) {
  draw_memory(count);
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
  watch_input(path);
  const auto file = open_to_read(path, named_at);
  Mapping content;
  if (struct stat status{};
      path != "-" && ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
    if (auto whole = mapped(file.get(), status.st_size, path)) return std::move(*whole);
    content.reserve(status.st_size);
  }
  read_parts(file.get(), path, named_at, [&](std::string_view part) { content.append(part); });
  return content;
}

void read_stream(const std::string& path, const std::function<void(std::string_view)>& take) {
  read_parts(open_to_read(path, {}).get(), path, {}, take);
}

bool is_binary(std::string_view start) {
  return mb::is_npy(start) || is_packed(start) || start.starts_with("S2\n") || start.starts_with("D2\n") ||
         start.starts_with("PK\x03\x04") || start.starts_with("MATLAB");
}

bool is_utf16(std::string_view start) {
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

FileBytes::FileBytes(std::string path, const Location& named_at, bool start_only) : path_(std::move(path)) {
  if (const Arrays* lent = input_in_memory(path_)) {
    arrays_ = arrays_in_part(*lent, InputPath(path_));
    hash_ = std::make_shared<FileHash>("");
  } else {
    read_file(InputPath(path_), named_at, start_only);
  }
  if (!arrays_.empty()) {
    if (!is_array()) table_ = table_text(arrays_);
    bytes_ = is_array() ? "\x93NUMPY" : table_.bytes();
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
    LineLimit limit;
    std::size_t seen = 0;
    replace(unpack(mapping_.bytes(), path_, [&](const Mapping& plain, std::size_t /*left*/) {
      const auto fresh = plain.bytes().substr(std::exchange(seen, plain.bytes().size()));
      return (start_only && seen > 2 * longest_line && !is_binary(plain.bytes())) || limit.passed_with(fresh);
    }));
  }
  if (auto contents = open_container(path, mapping_.bytes())) {
    arrays_ = std::move(contents->arrays);
    replace(std::move(contents->bytes));
  }
  if (mb::is_npy(mapping_.bytes())) arrays_ = {{.values = npy_array(mapping_.bytes(), path_)}};
  if (is_utf16(mapping_.bytes())) replace(decoded(mapping_.bytes(), path_));
} catch (const std::bad_alloc&) {
  throw InputError("the file's content does not fit in memory", {path_}, "name a plain file on disk");
}

FileBytes::~FileBytes() {
  if (hash_.use_count() > 1) hash_->finish();
}

}  // namespace matchbench
