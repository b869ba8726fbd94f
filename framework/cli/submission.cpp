#include "cli/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/slurm.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

/// One failed system must not stop the later stages, in which the others finish. A verdict is a result too.
bool task_finished(int status) {
  return status == exit_done || status == exit_system_failed || status == exit_not_passed;
}

std::string job_script(const Submission& submission, const JobStage& stage) {
  const bool array = stage.tasks != 0;
  return fmt::format("#!/bin/sh\ncd {} &&\n  {}{}\nstatus=$?\necho $status > {}-{}.status\n{}exit $status\n",
                     shell_words({std::filesystem::current_path()}), shell_words(stage.command),
                     array ? fmt::format(" --shard \"$SLURM_ARRAY_TASK_ID/{}\"", stage.tasks)
                           : " > " + shell_words({submission.summary_file()}),
                     shell_words({submission.folder / stage.name}), array ? "\"$SLURM_ARRAY_TASK_ID\"" : "0",
                     array ? fmt::format("[ $status = {} ] && exit 0\n", int{exit_system_failed}) : "");
}

std::filesystem::path script_file(const Submission& submission, const JobStage& stage) {
  return submission.folder / (stage.name + ".sh");
}

/// To Slurm, `%` in a file name starts a placeholder, and a backslash turns all of them off.
std::string log_pattern(const Submission& submission, const JobStage& stage) {
  std::string pattern;
  for (const char letter : (submission.folder / stage.name).string()) {
    if (letter == '\\') {
      throw InputError("Slurm cannot write logs to a path with a backslash", {submission.folder},
                       "name another `--cache`");
    }
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern + (stage.tasks == 0 ? "-0.log" : "-%a.log");
}

std::vector<std::string> sbatch_command(const Submission& submission, const JobStage& stage,
                                        const Jobs& earlier) {
  std::vector<std::string> command{"sbatch",
                                   "--parsable",
                                   "--job-name=matchbench-" + stage.name,
                                   "--output=" + log_pattern(submission, stage),
                                   "--open-mode=append",
                                   "--requeue"};
  if (stage.tasks != 0) command.push_back(fmt::format("--array=0-{}", stage.tasks - 1));
  // After a lost task, the next stage would otherwise wait for ever.
  if (!earlier.ids.empty())
    command.insert(command.end(),
                   {"--dependency=afterok:" + earlier.ids.back(), "--kill-on-invalid-dep=yes"});
  command.insert(command.end(), submission.sbatch_options.begin(), submission.sbatch_options.end());
  // Given a choice of clusters, sbatch would choose anew for each stage.
  if (!earlier.cluster.empty()) command.push_back("--clusters=" + earlier.cluster);
  command.push_back(script_file(submission, stage));
  return command;
}

/// By `STAGE-TASK`. Listing the folder, unlike asking for a name, is not answered from a stale NFS cache.
std::map<std::string, int> task_statuses(const Submission& submission) {
  std::map<std::string, int> statuses;
  for (const auto& entry : std::filesystem::directory_iterator(submission.folder)) {
    int status = 0;
    if (entry.path().extension() == ".status" && std::ifstream(entry.path()) >> status) {
      statuses[entry.path().stem()] = status;
    }
  }
  return statuses;
}

std::string progress_line(const Submission& submission) {
  const auto statuses = task_statuses(submission);
  std::string line;
  for (const JobStage& stage : submission.stages) {
    const auto done = std::ranges::count_if(statuses, [&](const auto& task) {
      return task.first.starts_with(stage.name) && task_finished(task.second);
    });
    line += fmt::format("{}{} {}/{}", line.empty() ? "" : ", ", stage.name, done, std::max(stage.tasks, 1U));
  }
  return line;
}

void wait_for_empty_queue(const Submission& submission, const Jobs& jobs) {
  constexpr int most_silences = 20;
  std::chrono::milliseconds pause{250};
  std::string shown;
  for (int silences = 0; silences < most_silences;) {
    const auto queued = queued_tasks(jobs);
    if (const std::string line = progress_line(submission); line != shown) log(LogLevel::info, shown = line);
    if (queued == 0U) return;
    silences = queued ? 0 : silences + 1;
    std::this_thread::sleep_for(pause);
    pause = std::min(pause * 11 / 10, std::chrono::milliseconds{30'000});
  }
  throw std::runtime_error("squeue keeps failing; the jobs go on, with their logs in " +
                           submission.folder.string());
}

/// Shows why a task did not finish. Only bad input keeps its own status: no results were written.
int report_unfinished(const Submission& submission, const std::string& task, int status) {
  const auto file = submission.folder / (task + ".log");
  const bool started = std::filesystem::exists(file);
  if (started) std::cerr << read_whole_file(file);
  std::cerr << fmt::format("error: task {} did not {}, so no results were written\n", task,
                           started ? "finish" : "start");
  if (started) std::cerr << "  --> " << file.string() << '\n';
  std::cerr << "  help: submit again; finished work is kept in the cache\n";
  return status == exit_bad_input ? exit_bad_input : exit_fault;
}

}  // namespace

std::string describe_submission(const Submission& submission) {
  std::string text;
  Jobs earlier;
  for (const JobStage& stage : submission.stages) {
    text += shell_words(sbatch_command(submission, stage, earlier)) + "\n\n" + job_script(submission, stage) +
            '\n';
    earlier.ids.push_back("ID_OF_" + stage.name);
  }
  return text;
}

Jobs queue_submission(const Submission& submission) {
  std::filesystem::create_directories(submission.folder);
  std::filesystem::permissions(submission.folder, std::filesystem::perms::owner_all);
  write_atomically(submission.experiment_file(), {submission.experiment});
  Jobs jobs;
  try {
    for (const JobStage& stage : submission.stages) {
      write_atomically(script_file(submission, stage), {job_script(submission, stage)});
      submit_job(sbatch_command(submission, stage, jobs), jobs);
    }
  } catch (const std::exception&) {
    if (!jobs.ids.empty() && !cancel_jobs(jobs)) log(LogLevel::warning, "still queued: " + jobs.text());
    throw;
  }
  return jobs;
}

int await_submission(const Submission& submission, const Jobs& jobs) {
  wait_for_empty_queue(submission, jobs);
  const auto statuses = task_statuses(submission);
  const auto status_of = [&](const std::string& task) {
    return statuses.contains(task) ? statuses.at(task) : exit_fault;
  };
  for (const JobStage& stage : submission.stages) {
    for (std::uint32_t index = 0; index < stage.tasks; ++index) {
      const std::string task = fmt::format("{}-{}", stage.name, index);
      if (!task_finished(status_of(task))) return report_unfinished(submission, task, status_of(task));
    }
  }
  const std::string merge = submission.stages.back().name + "-0";
  const int status = status_of(merge);
  if (!task_finished(status)) return report_unfinished(submission, merge, status);
  std::cerr << read_whole_file(submission.folder / (merge + ".log"));
  print(read_whole_file(submission.summary_file()));
  return status;
}

}  // namespace matchbench
