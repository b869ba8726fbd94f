#include "formats/bytes/file_bytes.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "dataset/parallel.hpp"
#include "dataset/words.hpp"
#include "formats/bytes/unpack.hpp"
#include "formats/limits.hpp"
#include "matchbench/npy.hpp"

namespace matchbench {
namespace {

struct ForeignFormat {
  std::string_view magic, what, remedy;
};

constexpr std::string_view save_as_csv = "open it in a spreadsheet program and save the sheet as CSV UTF-8";
constexpr std::string_view unpickle =
    "load it in Python, then write it with `DataFrame.to_csv` or `numpy.save`; pickles can run code, so they "
    "are never opened";
constexpr std::string_view repack = "unpack it, or compress it with gzip or zstd";
constexpr std::array<ForeignFormat, 11> foreign_formats{{
    {"PK\x03\x04", "a workbook or another zip archive (.xlsx, .ods, .npz)",
     "save the sheet as CSV UTF-8 from a spreadsheet program, or unzip the archive and name one of its "
     "files"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", save_as_csv},
    {"\x80\x02", "a Python pickle", unpickle},
    {"\x80\x03", "a Python pickle", unpickle},
    {"\x80\x04", "a Python pickle", unpickle},
    {"\x80\x05", "a Python pickle", unpickle},
    {"\x89HDF", "an HDF5 file", "load it with h5py, then write it with `numpy.save`"},
    {"MATLAB 5.0 MAT", "a MATLAB file", "write it as CSV with `writematrix` or `writetable`"},
    {"PAR1\x15", "a Parquet file", "convert it with `pandas.read_parquet(...).to_csv(...)`"},
    {"BZh91AY", "compressed with bzip2", repack},
    {"\3757zXZ", "compressed with xz", repack},
}};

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
  std::ranges::copy(*text, content.reserve(text->size()));
  content.extend(text->size());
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
  try {
    mapping_ = read_raw(path_, named_at);
    hash_ = std::make_shared<FileHash>(start_only ? "" : mapping_.bytes());
    if (is_packed(mapping_.bytes())) {
      hash_->finish();
      mapping_ = unpack(mapping_.bytes(), path_, [&](std::string_view plain) {
        return (start_only && plain.size() > 2 * longest_line) || ends_in_endless_line(plain);
      });
    }
  } catch (const std::bad_alloc&) {
    throw InputError("the file's content does not fit in memory", {path_}, "name a plain file on disk");
  }
  if (mapping_.bytes().starts_with("\xFF\xFE") || mapping_.bytes().starts_with("\xFE\xFF")) {
    hash_->finish();
    mapping_ = decoded(mapping_.bytes(), path_);
  }
  bytes_ = mapping_.bytes();
  while (bytes_.starts_with(byte_order_mark)) bytes_.remove_prefix(byte_order_mark.size());
  if (bytes_.empty()) throw InputError("the file is empty", {path_});
  for (const auto& format : foreign_formats) {
    if (bytes_.starts_with(format.magic)) {
      throw InputError(fmt::format("the file is {}", format.what), {path_}, format.remedy);
    }
  }
}

FileBytes::~FileBytes() {
  if (hash_.use_count() > 1) hash_->finish();
}

}  // namespace matchbench
