#include "report/results/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <system_error>

#include "base/error.hpp"
#include "base/log.hpp"
#include "store/files.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

namespace fs = std::filesystem;

constexpr auto manifest_name = "matchbench-files.txt";
constexpr std::string_view manifest_header = "# Files that matchbench wrote and may replace, format 1\n";

/// Paths with hashes. While a run replaces a file, both of its hashes are listed.
using Manifest = std::set<std::pair<std::string, std::string>>;

/// Empty if nothing is there. A link or a folder gets a hash that no content has.
std::string hash_on_disk(const fs::path& path) {
  const auto status = fs::symlink_status(path);
  if (!fs::exists(status)) return "";
  return fs::is_regular_file(status) ? hash_bytes(read_whole_file(path)).hex() : "not a file";
}

[[noreturn]] void refuse_to_replace(const fs::path& path, bool input = false) {
  throw InputError(input ? "the results would replace this input"
                         : "the results would replace this file, which is not as matchbench wrote it",
                   {.file = path}, "move it, or choose another folder with --out");
}

Manifest read_manifest(const fs::path& folder) {
  const auto path = folder / manifest_name;
  if (!fs::exists(fs::symlink_status(path))) return {};
  std::ifstream lines(path);
  std::string path_text;
  if (!std::getline(lines, path_text) || path_text + '\n' != manifest_header) refuse_to_replace(path);
  Manifest manifest;
  for (std::string hash; std::getline(lines >> hash >> std::ws, path_text);) {
    const auto listed = fs::path(path_text).lexically_normal();
    if (listed.is_relative() && *listed.begin() != "..") manifest.emplace(path_text, hash);
  }
  return manifest;
}

std::string manifest_text(const Manifest& manifest) {
  std::string text(manifest_header);
  for (const auto& [path, hash] : manifest) text += fmt::format("{}  {}\n", hash, path);
  return text;
}

/// Files written under temporary names, with the folder locked against other runs.
class StagedFiles {
 public:
  explicit StagedFiles(const fs::path& folder) : lock_(::open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    ::flock(lock_.get(), LOCK_EX);  // Some network file systems have no locks; carry on without.
  }
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles() {
    for (const auto& path : paths_) ::unlink(temporary(path).c_str());
  }

  void add(const fs::path& path, const std::string& content) {
    fs::create_directories(path.parent_path());
    paths_.push_back(path);
    write_whole_file(temporary(path), content);
  }

  /// Puts the files in place, the last added first.
  void commit() {
    for (; !paths_.empty(); paths_.pop_back()) fs::rename(temporary(paths_.back()), paths_.back());
  }

 private:
  static fs::path temporary(const fs::path& path) {
    return path.parent_path() / fmt::format(".matchbench-{}", hash_bytes(path.filename().string()).hex());
  }

  Descriptor lock_;
  std::vector<fs::path> paths_;
};

class Replacement {
 public:
  Replacement(const fs::path& folder, const std::vector<std::string>& inputs)
      : folder_(folder), inputs_(inputs), staged_(folder), earlier_(read_manifest(folder)) {}

  void add(const OutputFile& file) {
    if (place(file.path, file.content)) return;
    const auto path = folder_ / file.path;
    if (file.spare.empty()) refuse_to_replace(path, is_input(path));
    const auto outcome = place(file.spare, file.content)
                             ? fmt::format("this run's is {}", (folder_ / file.spare).string())
                             : fmt::format("so is {}, and this run's is not written", file.spare);
    log(is_input(path) ? LogLevel::info : LogLevel::warning,
        fmt::format("{} is left as it is; {}", path.string(), outcome));
  }

  void finish(const std::string& stale_prefix) {
    // Both generations are listed first, so that a run killed part-way leaves no file unclaimed.
    auto both = earlier_;
    both.insert(current_.begin(), current_.end());
    if (both != earlier_) staged_.add(folder_ / manifest_name, manifest_text(both));
    staged_.commit();
    for (const auto& entry : earlier_) {
      const auto path = folder_ / entry.first;
      if (current_.contains(entry) || hash_on_disk(path) != entry.second) continue;
      if (is_input(path) || !entry.first.starts_with(stale_prefix)) {
        current_.insert(entry);
      } else {
        fs::remove(path);
        if (fs::path(entry.first).has_parent_path()) ::rmdir(path.parent_path().c_str());  // If empty.
      }
    }
    if (both != current_) staged_.add(folder_ / manifest_name, manifest_text(current_));
    staged_.commit();
  }

 private:
  [[nodiscard]] bool is_input(const fs::path& path) const {
    std::error_code absent;
    return std::ranges::any_of(inputs_,
                               [&](const auto& input) { return fs::equivalent(input, path, absent); });
  }

  bool place(const std::string& name, const std::string& content) {
    const auto path = folder_ / name;
    const auto found = hash_on_disk(path);
    const auto wanted = hash_bytes(content).hex();
    const bool ours = found.empty() || earlier_.contains({name, found});
    if (found != wanted) {
      if (!ours || is_input(path)) return false;
      staged_.add(path, content);
    }
    if (ours) current_.emplace(name, wanted);
    return true;
  }

  fs::path folder_;
  const std::vector<std::string>& inputs_;
  StagedFiles staged_;
  Manifest earlier_, current_;
};

}  // namespace

OutputFile movable_file(const std::string& path, std::string content) {
  fs::path spare = path;
  spare.replace_extension(".new" + spare.extension().string());
  return {path, std::move(content), spare};
}

void check_replaceable(const std::string& folder, const std::vector<std::string>& paths) {
  auto nearest = fs::current_path() / folder;
  for (std::error_code absent; !fs::exists(nearest, absent);) nearest = nearest.parent_path();
  if (folder.empty() || !fs::is_directory(nearest) || ::access(nearest.c_str(), W_OK | X_OK) != 0) {
    throw InputError(
        fmt::format("cannot write results to `{}`: it is not a folder that you may write to", folder), {},
        "choose another folder with --out");
  }
  const auto manifest = read_manifest(folder);
  for (const auto& name : paths) {
    const auto path = fs::path(folder) / name;
    const auto found = hash_on_disk(path);
    if (!found.empty() && !manifest.contains({name, found})) refuse_to_replace(path);
  }
}

void replace_files(const std::string& folder, const std::vector<OutputFile>& files,
                   const std::vector<std::string>& inputs, const std::string& stale_prefix) {
  fs::create_directories(folder);
  Replacement replacement(folder, inputs);
  for (const auto& file : files) replacement.add(file);
  replacement.finish(stale_prefix);
}

void write_whole_file(const std::string& path, const std::string& content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace matchbench
