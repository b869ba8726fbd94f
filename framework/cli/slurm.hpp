// Slurm's own commands, and text on its way into shell scripts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace matchbench {

/// The words as a shell reads them back, whatever they hold.
std::string shell_words(const std::vector<std::string>& words);

bool slurm_is_installed();

/// Jobs of one cluster.
struct Jobs {
  std::vector<std::string> ids;
  std::string cluster;  ///< Empty for the default one.

  /// As sbatch prints them: `ID` or `ID;CLUSTER`.
  std::string text() const;
};

/// Runs an `sbatch --parsable` command and adds its job to `jobs`. Throws an InputError if it is refused.
void submit_job(const std::vector<std::string>& command, Jobs& jobs);

/// How many of the jobs' tasks are waiting or running; nothing if the controller does not answer.
std::optional<std::size_t> queued_tasks(const Jobs& jobs);

/// Returns whether Slurm took the request.
bool cancel_jobs(const Jobs& jobs);

}  // namespace matchbench
