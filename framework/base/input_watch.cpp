#include "base/input_watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/input_path.hpp"

namespace matchbench {
namespace {

bool is_by_product(const std::filesystem::path& file) {
  return file.extension() == ".log" || file.stem().extension() == ".log" || file.filename() == "log.txt" ||
         file.parent_path().filename() == "__pycache__";
}

std::int64_t in_nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

}  // namespace

std::vector<std::filesystem::path> files_of_input(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file() && !is_by_product(entry.path())) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

class InputWatch::Lease {
 public:
  Lease(std::string path, int descriptor)
      : path_(std::move(path)), descriptor_(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) {
    // A writer is announced by a signal: first make that a harmless one, then have it sent to no one.
    if (::fcntl(descriptor_, F_SETSIG, SIGURG) == 0 && ::fcntl(descriptor_, F_SETLEASE, F_RDLCK) == 0)
      ::fcntl(descriptor_, F_SETOWN, 0);
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() {
    ::fcntl(descriptor_, F_SETLEASE, F_UNLCK);
    ::close(descriptor_);
  }

  const std::string& path() const { return path_; }
  bool holds() const { return ::fcntl(descriptor_, F_GETLEASE) == F_RDLCK; }

 private:
  std::string path_;
  int descriptor_;
};

InputWatch::Stamps InputWatch::stamps_of(const std::string& path) {
  Stamps stamps;
  const auto note = [&](const std::string& name, const struct stat& status) {
    stamps[name] = {status.st_ino, static_cast<std::uint64_t>(status.st_size), status.st_nlink,
                    in_nanoseconds(status.st_mtim), in_nanoseconds(status.st_ctim)};
  };
  std::vector<std::filesystem::path> files;
  try {
    if (std::filesystem::is_directory(path)) files = files_of_input(path);
  } catch (const std::system_error&) {
    return stamps;  // Its reader reports a folder that is unreadable from the start.
  }
  files.emplace_back(path);
  for (const auto& file : files) {
    struct stat status {};
    if (::lstat(file.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) note(file.string() + '\0', status);
    if (::stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode)) note(file, status);
  }
  return stamps;
}

void InputWatch::add(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (!inputs_.contains(path)) inputs_[path] = stamps_of(path);
}

std::shared_ptr<const void> InputWatch::lease(const std::string& path, int descriptor) {
  auto taken = std::make_shared<const Lease>(path, descriptor);
  if (!taken->holds()) return nullptr;
  const std::scoped_lock lock(mutex_);
  leases_.push_back(taken);
  return taken;
}

std::string InputWatch::first_changed() {
  for (const auto& weak : leases_) {
    if (const auto held = weak.lock(); held && !held->holds()) return held->path();
  }
  for (auto& [path, before] : inputs_) {
    const Stamps now = stamps_of(path);
    for (const auto& [name, stamp] : now) {
      // A new hard link moves the time of change, and conda makes them to the files of other environments.
      if (const auto known = before.find(name); known != before.end() && known->second.links != stamp.links) {
        known->second.links = stamp.links;
        known->second.changed = stamp.changed;
      }
    }
    const auto [was, is] = std::ranges::mismatch(before, now);
    if (was == before.end() && is == now.end()) continue;
    const std::string& name =
        is == now.end() || (was != before.end() && was->first < is->first) ? was->first : is->first;
    return name.substr(0, name.find('\0'));
  }
  return {};
}

void InputWatch::check() {
  const std::scoped_lock lock(mutex_);
  if (changed_.empty()) changed_ = first_changed();
  if (changed_.empty()) return;
  due_ = std::chrono::steady_clock::time_point();
  const auto* help = inputs_.contains(changed_)
                         ? "run it again once nothing is writing to the file"
                         : "run it again; a matcher may write in its folder only to files named `*.log`";
  throw InputError(fmt::format("`{}` changed during the run, so there are no results", changed_), {}, help);
}

void InputWatch::poll() {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration shortest_pause = std::chrono::milliseconds(20);
  const auto start = Clock::now();
  auto due = due_.load();
  if (start < due || !due_.compare_exchange_strong(due, Clock::time_point::max())) return;
  check();
  const auto end = Clock::now();
  due_ = end + std::max(shortest_pause, 50 * (end - start));
}

void watch_input(const std::string& path) {
  if (InputWatch* watch = current_context().watch; watch != nullptr && input_in_memory(path) == nullptr)
    watch->add(InputPath(path).file);
}

void require_unchanged_inputs() {
  if (InputWatch* watch = current_context().watch) watch->check();
}

}  // namespace matchbench
