// A run as Slurm jobs, each waiting for the one before it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/slurm.hpp"

namespace matchbench {

struct JobStage {
  std::string name;
  std::uint32_t tasks = 0;  ///< The size of its job array; 0 for the single job that merges.
  std::vector<std::string> command;
};

/// Each task leaves `STAGE-TASK.log` in the folder and, if it ends by itself, its exit status in
/// `STAGE-TASK.status`, so that following a run needs no accounting database.
struct Submission {
  std::filesystem::path folder;
  std::string experiment;  ///< Resolved, and kept in the folder, so that later edits do not reach the jobs.
  std::vector<std::string> sbatch_options;
  std::vector<JobStage> stages;

  std::filesystem::path experiment_file() const { return folder / "experiment.yaml"; }
  std::filesystem::path summary_file() const { return folder / "summary.txt"; }
};

/// The scripts, each after the command that would submit it.
std::string describe_submission(const Submission& submission);

/// Writes the folder and queues all of the jobs or none.
Jobs queue_submission(const Submission& submission);

/// Logs progress until the jobs have left the queue, and returns the run's exit status.
int await_submission(const Submission& submission, const Jobs& jobs);

}  // namespace matchbench
