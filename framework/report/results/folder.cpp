#include "report/results/folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "base/error.hpp"
#include "base/input_path.hpp"
#include "base/log.hpp"
#include "report/results/earlier.hpp"
#include "report/results/manifest.hpp"
#include "report/results/piped_inputs.hpp"
#include "store/files.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

namespace fs = std::filesystem;

constexpr auto results_name = "results.json";
constexpr auto incomplete_name = "matchbench-INCOMPLETE.txt";
constexpr auto staged_prefix = ".matchbench-";

/// Writes `file` at `path`. A fault is blamed on `shown`.
void write_output(const fs::path& path, const OutputFile& file, const fs::path& shown) {
  std::ofstream stream(path, std::ios::binary);
  stream << file.content;
  if (file.write) file.write(stream);
  stream.close();
  if (!stream) throw_file_fault("write", shown);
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

  /// Returns the hash of what was written.
  std::string add(const fs::path& path, const OutputFile& file) {
    fs::create_directories(path.parent_path());
    if (swept_.insert(path.parent_path()).second) sweep(path.parent_path());
    paths_.insert(path.filename() == results_name ? paths_.begin() : paths_.end(), path);
    write_output(temporary(path), file, path);
    return (file.write ? hash_file_content(temporary(path)) : hash_bytes(file.content)).hex();
  }

  /// Puts the files in place, results.json last.
  void commit() {
    for (; !paths_.empty(); paths_.pop_back()) fs::rename(temporary(paths_.back()), paths_.back());
  }

  /// Puts one file in place at once.
  static void put(const fs::path& path, std::string content) {
    write_output(temporary(path), {.content = std::move(content)}, path);
    fs::rename(temporary(path), path);
  }

 private:
  static fs::path temporary(const fs::path& path) {
    return path.parent_path() / (staged_prefix + hash_bytes(path.filename().string()).hex());
  }

  /// Deletes what a killed run had staged.
  static void sweep(const fs::path& folder) {
    const std::size_t length = temporary("").string().size();
    for (const auto& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (name.starts_with(staged_prefix) && name.size() == length) ::unlink(entry.path().c_str());
    }
  }

  Descriptor lock_;
  std::vector<fs::path> paths_;
  std::set<fs::path> swept_;
};

class Replacement {
 public:
  Replacement(const fs::path& folder, const std::vector<OutputFile>& files, std::vector<std::string> inputs)
      : folder_(folder), inputs_(std::move(inputs)), staged_(folder), earlier_(read_manifest(folder)) {
    for (const auto& file : files) add(file);
  }

  /// Old files go before new ones come, so a kill leaves part of one set and never some of each.
  void finish_results() {
    const auto outgoing = list_outgoing("");
    StagedFiles::put(folder_ / incomplete_name,
                     "These results are incomplete: a run is replacing them, or was stopped while it did.\n"
                     "Run it again.\n");
    keep_earlier_records(folder_, outgoing);
    exchange(outgoing);
    delete_piped_copies(folder_, [&](const fs::path& copy) { return !is_input(copy); });
    fs::remove(folder_ / incomplete_name);
  }

  void finish_report() { exchange(list_outgoing("figures/")); }

 private:
  bool is_input(const fs::path& path) const {
    std::error_code absent;
    return std::ranges::any_of(
        inputs_, [&](const auto& input) { return fs::equivalent(InputPath(input).file, path, absent); });
  }

  void add(const OutputFile& file) {
    if (place(file.path, file)) return;
    const auto path = folder_ / file.path;
    if (file.spare.empty()) refuse_to_replace(path, is_input(path));
    const auto outcome = place(file.spare, file)
                             ? fmt::format("this run's is {}", (folder_ / file.spare).string())
                             : fmt::format("so is {}, and this run's is not written", file.spare);
    log(is_input(path) ? LogLevel::info : LogLevel::warning,
        fmt::format("{} is left as it is; {}", path.string(), outcome));
  }

  bool place(const std::string& name, const OutputFile& file) {
    const auto path = folder_ / name;
    const auto found = hash_on_disk(path);
    const bool ours = found.empty() || earlier_.contains({name, found});
    const bool same = !file.write && found == hash_bytes(file.content).hex();
    if (!same && (!ours || is_input(path))) return false;
    if (ours) current_.emplace(name, same ? found : staged_.add(path, file));
    return true;
  }

  /// Our files that are replaced, or stale and under `stale_prefix`; results.json first. Others stay listed.
  std::vector<std::string> list_outgoing(std::string_view stale_prefix) {
    std::vector<std::string> outgoing;
    for (const auto& entry : earlier_) {
      const std::string& name = entry.first;
      if (current_.contains(entry) || hash_on_disk(folder_ / name) != entry.second) continue;
      const auto next = current_.lower_bound({name, ""});
      const bool replaced = next != current_.end() && next->first == name;
      if (replaced || (name.starts_with(stale_prefix) && !is_input(folder_ / name))) {
        outgoing.insert(name == results_name ? outgoing.begin() : outgoing.end(), name);
      } else {
        current_.insert(entry);
      }
    }
    return outgoing;
  }

  void exchange(const std::vector<std::string>& outgoing) {
    // Both generations are listed first, so that a run killed part-way leaves no file unclaimed.
    auto both = earlier_;
    both.insert(current_.begin(), current_.end());
    if (both != earlier_) StagedFiles::put(folder_ / manifest_name, manifest_text(both));
    for (const auto& name : outgoing) {
      fs::remove(folder_ / name);
      if (fs::path(name).has_parent_path()) ::rmdir((folder_ / name).parent_path().c_str());  // If empty.
    }
    staged_.commit();
    if (both != current_) StagedFiles::put(folder_ / manifest_name, manifest_text(current_));
  }

  fs::path folder_;
  std::vector<std::string> inputs_;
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

void check_complete(const std::string& folder) {
  if (std::error_code absent; !fs::exists(fs::path(folder) / incomplete_name, absent)) return;
  throw InputError(
      fmt::format("the results in `{}` are incomplete: a run was stopped while it replaced them", folder), {},
      "run it again");
}

void replace_results(const std::string& folder, const std::vector<OutputFile>& files,
                     const std::vector<std::string>& inputs) {
  fs::create_directories(folder);
  Replacement(folder, files, inputs).finish_results();
}

void replace_report(const std::string& folder, const std::vector<OutputFile>& files) {
  Replacement(folder, files, {}).finish_report();
}

}  // namespace matchbench
