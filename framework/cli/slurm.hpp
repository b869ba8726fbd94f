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

/// Runs an `sbatch --parsable` command and returns the job's id. Throws an InputError if it is refused.
std::string submit_job(const std::vector<std::string>& command);

/// How many of the jobs' tasks are waiting or running; nothing if the controller does not answer.
std::optional<std::size_t> queued_tasks(const std::vector<std::string>& jobs);

/// Returns whether Slurm took the request.
bool cancel_jobs(const std::vector<std::string>& jobs);

}  // namespace matchbench
