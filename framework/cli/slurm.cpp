#include "cli/slurm.hpp"

#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <system_error>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "matchbench/process.hpp"

namespace matchbench {
namespace {

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

/// A command's standard output, if it succeeds. Its own messages reach the user directly.
std::optional<std::string> output_of(const std::vector<std::string>& command) {
  try {
    const mb::Finished finished =
        mb::run_program({.words = command, .descriptors = {{STDERR_FILENO, STDERR_FILENO}}});
    return finished.ending.succeeded() ? std::optional(finished.output) : std::nullopt;
  } catch (const std::system_error& error) {
    log(LogLevel::warning, error.what());
    return std::nullopt;
  }
}

/// The same, without the environment's variables that start with one of `prefixes`.
std::optional<std::string> output_without(std::initializer_list<std::string_view> prefixes,
                                          const std::vector<std::string>& command) {
  std::vector<std::string> words{"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return variable.starts_with(prefix); }))
      words.insert(words.end(), {"-u", variable.substr(0, variable.find('='))});
  }
  words.insert(words.end(), command.begin(), command.end());
  return output_of(words);
}

/// A user's defaults for these commands would hide some of the jobs, or list those that have ended.
std::optional<std::string> ask_about(const Jobs& jobs, std::vector<std::string> command) {
  if (!jobs.cluster.empty()) command.insert(command.begin() + 1, "--clusters=" + jobs.cluster);
  return output_without({"SQUEUE_", "SCANCEL_"}, command);
}

}  // namespace

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

bool slurm_is_installed() { return !mb::find_program("sbatch").empty(); }

std::string Jobs::text() const {
  const std::string suffix = cluster.empty() ? "" : ";" + cluster;
  return join(ids, suffix + " ") + suffix;
}

void submit_job(const std::vector<std::string>& command, Jobs& jobs) {
  // Either variable would change what kind of job a stage is.
  std::istringstream lines(output_without({"SBATCH_ARRAY_INX", "SBATCH_WAIT="}, command).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    const std::string id = line.substr(0, line.find(';'));
    if (id.empty() || id.find_first_not_of("0123456789") != std::string::npos) continue;  // A site's notice.
    jobs.ids.push_back(id);
    jobs.cluster = line.substr(std::min(id.size() + 1, line.size()));
    return;
  }
  throw InputError("Slurm did not take the job; its reason is above", {},
                   "check `--partition`, `--account`, `--time` and `--memory`, and that `--shards` is within "
                   "the cluster's MaxArraySize");
}

std::optional<std::size_t> queued_tasks(const Jobs& jobs) {
  const auto output = ask_about(
      jobs, {"squeue", "--all", "--array", "--noheader", "--format=%i", "--jobs=" + join(jobs.ids, ",")});
  if (!output) return std::nullopt;
  std::size_t count = 0;
  std::istringstream lines(*output);
  for (std::string line; std::getline(lines >> std::ws, line);) count += line.starts_with("CLUSTER:") ? 0 : 1;
  return count;
}

bool cancel_jobs(const Jobs& jobs) {
  std::vector<std::string> command{"scancel"};
  command.insert(command.end(), jobs.ids.begin(), jobs.ids.end());
  return ask_about(jobs, command).has_value();
}

}  // namespace matchbench
