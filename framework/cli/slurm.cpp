#include "cli/slurm.hpp"

#include <algorithm>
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

}  // namespace

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

bool slurm_is_installed() { return !mb::find_program("sbatch").empty(); }

std::string submit_job(const std::vector<std::string>& command) {
  const std::string output = output_of(command).value_or("");
  std::string id = output.substr(0, output.find_first_not_of("0123456789"));
  if (id.empty()) {
    throw InputError(
        "Slurm did not take the job; its reason is above", {},
        "check `--partition`, `--account`, `--time` and `--memory`, and that `--shards` is within "
        "the cluster's MaxArraySize");
  }
  return id;
}

std::optional<std::size_t> queued_tasks(const std::vector<std::string>& jobs) {
  const auto lines =
      output_of({"squeue", "--all", "--array", "--noheader", "--format=%i", "--jobs=" + join(jobs, ",")});
  if (!lines) return std::nullopt;
  return std::ranges::count(*lines, '\n');
}

bool cancel_jobs(const std::vector<std::string>& jobs) {
  std::vector<std::string> command{"scancel"};
  command.insert(command.end(), jobs.begin(), jobs.end());
  return output_of(command).has_value();
}

}  // namespace matchbench
