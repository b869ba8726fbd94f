#include "report/results/piped_inputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "base/error.hpp"
#include "formats/bytes/file_bytes.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

constexpr std::string_view unfinished_copy = ".matchbench-stdin-";

std::string copy_name(const std::filesystem::path& file) {
  return fmt::format("stdin-{}.txt", hash_file_content(file).hex().substr(0, 16));
}

}  // namespace

PipedInputs::~PipedInputs() {
  std::error_code ignored;
  for (; !made_.empty(); made_.pop_back()) std::filesystem::remove(made_.back(), ignored);
}

void PipedInputs::hold(int descriptor) { ::flock(held_.emplace_back(descriptor).get(), LOCK_SH); }

std::string PipedInputs::lasting(const std::string& path) {
  std::error_code absent;
  const bool descriptor = path == "-" || path == "/dev/stdin" || path.starts_with("/dev/fd/");
  if (!descriptor && !std::filesystem::is_fifo(path, absent)) return path;
  if (create_directories(folder_)) made_.push_back(folder_);
  std::string draft = folder_ / fmt::format("{}XXXXXX", unfinished_copy);
  const int file = ::mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) throw_file_fault("write in", folder_);
  hold(file);
  made_.emplace_back(draft);
  read_stream(path, [&](std::string_view part) {
    if (!write_all(file, part)) throw_file_fault("copy the piped input to", folder_);
  });
  if (std::filesystem::is_empty(draft))
    throw InputError("the input is empty", {path == "-" ? "standard input" : path});

  const auto copy = folder_ / copy_name(draft);
  if (!exists(copy)) {
    std::filesystem::rename(draft, copy);
    return made_.back() = copy;
  }
  hold(::open(copy.c_str(), O_RDONLY | O_CLOEXEC));
  if (!is_regular_file(copy) || copy_name(copy) != copy.filename()) {
    throw InputError("the copy of the piped input would replace this file", {copy},
                     "move it, or choose another folder with --out");
  }
  if (status(copy).permissions() != std::filesystem::status(draft).permissions()) ::chmod(copy.c_str(), 0600);
  std::filesystem::remove(draft);
  return copy;
}

void delete_piped_copies(const std::filesystem::path& folder,
                         const std::function<bool(const std::filesystem::path&)>& stale) {
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    const bool unfinished = name.starts_with(unfinished_copy);
    if (!(unfinished || name.starts_with("stdin-")) || !entry.is_regular_file() || !stale(entry)) continue;
    const Descriptor file(::open(entry.path().c_str(), O_RDWR | O_CLOEXEC));
    if (file.get() < 0 || (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) continue;
    if (unfinished || name == copy_name(entry)) std::filesystem::remove(entry);
  }
}

}  // namespace matchbench
