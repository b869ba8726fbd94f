#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/log.hpp"
#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "cli/slurm.hpp"
#include "cli/submission.hpp"
#include "report/output.hpp"
#include "report/results/rerun.hpp"
#include "store/cache.hpp"

namespace matchbench {
namespace {

std::vector<std::string> slurm_options(const Arguments& arguments, const Machine& machine) {
  std::vector<std::string> options;
  for (const std::string flag : {"--partition", "--account", "--time"}) {
    if (arguments.has(flag)) options.push_back(flag + "=" + arguments.text(flag));
  }
  if (arguments.has("--threads")) options.push_back(fmt::format("--cpus-per-task={}", machine.threads));
  // Rounded up, since to Slurm a size of 0 is all of a node.
  if (arguments.has("--memory"))
    options.push_back(fmt::format("--mem={}M", ((machine.memory - 1) >> 20U) + 1));
  for (const auto& option : arguments.all("--sbatch")) options.push_back(option);
  return options;
}

/// Threads and memory are left out, so that each task follows what Slurm grants it.
std::vector<std::string> task_command(const Arguments& arguments, const Machine& machine,
                                      const std::string& file) {
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "run", file, "--cache",
                                   machine.cache};
  for (const std::string flag : {"--out", "--plugin-dir", "--tile"}) {
    for (const auto& value : arguments.all(flag)) command.push_back(fmt::format("{}={}", flag, value));
  }
  for (const std::string flag :
       {"--details", "--no-report", "--quiet", "--save-scores", "--save-embeddings"}) {
    if (arguments.has(flag)) command.push_back(flag);
  }
  return command;
}

std::string submission_name() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> date{};
  std::strftime(date.data(), date.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  return fmt::format("{}-{}", date.data(), getpid());
}

Submission prepare_submission(const Arguments& arguments) {
  const std::uint32_t shards = *arguments.whole("--shards", 1, most_shards);
  const Machine machine = machine_from(arguments);
  Registry registry(arguments.all("--plugin-dir"));
  const Experiment experiment = experiment_from(arguments, registry);
  for (const auto& change : changes_since_stored(experiment)) log(LogLevel::warning, change);
  check_output_folder(output_folder(arguments));

  Submission submission{Cache(machine.cache).jobs_folder() + "/" + submission_name(), experiment.resolved,
                        slurm_options(arguments, machine)};
  const auto command = task_command(arguments, machine, submission.experiment_file());
  const auto is_matcher = [](const SystemSpec& system) {
    return std::holds_alternative<MatcherSpec>(system.source);
  };
  if (std::ranges::any_of(experiment.systems, is_matcher)) {
    auto& extract = submission.stages.emplace_back(JobStage{"extract", shards, command}).command;
    extract.emplace_back("--extract-only");
    // Only this stage, or each later one would try again what the one before has just tried.
    if (machine.retry_faults) extract.emplace_back("--retry-faults");
  }
  submission.stages.push_back({"score", shards, command});
  submission.stages.push_back({"merge", 0, command});
  return submission;
}

int submit_to_slurm(const Arguments& arguments) {
  const Submission submission = prepare_submission(arguments);
  if (arguments.has("--dry-run")) {
    print(describe_submission(submission));
    return exit_done;
  }
  if (!slurm_is_installed()) {
    throw InputError(
        "Slurm is not installed here: there is no `sbatch` on the path", {},
        "with any other launcher, start `matchbench run EXPERIMENT --shard I/N` for each I from 0 "
        "with one `--cache`; a plain `matchbench run` then merges the shards");
  }
  const Jobs jobs = queue_submission(submission);
  log(LogLevel::info,
      fmt::format("submitted jobs {}; their logs go to {}", jobs.text(), submission.folder.string()));
  if (arguments.has("--wait")) return await_submission(submission, jobs);
  print(jobs.text() + '\n');
  return exit_done;
}

}  // namespace

Command submit_command() {
  auto parameters = with_run_flags({
      experiment_parameter(),
      {"--shards", "N", "Tasks in each job array", Parameter::once},
      {"--wait", "", "Show progress, and end with the run's summary and exit status"},
      {"--dry-run", "", "Print the scripts and submit nothing"},
      {"--retry-faults", "", "Try again the samples and pairs on which a matcher crashed or hung before"},
      {"--partition", "NAME", "Slurm's partition"},
      {"--account", "NAME", "Slurm's account"},
      {"--time", "TIME", "Each task's time limit, as Slurm writes it: 4:00:00"},
      {"--sbatch", "OPTION", "Any other option of sbatch: --sbatch=--qos=long", Parameter::any_number},
  });
  std::ranges::find(parameters, "--threads", &Parameter::name)->help =
      "Processors to ask of Slurm for each task";
  std::ranges::find(parameters, "--memory", &Parameter::name)->help =
      "Memory to ask of Slurm for each task, such as 16GiB";
  return {
      "submit",
      "Run an experiment on Slurm",
      std::move(parameters),
      {"matchbench submit study.yaml --shards 64 --cache /scratch/cache --wait",
       "matchbench submit study.yaml --shards 64 --partition cpu --time 4:00:00 --threads 8 --memory 16GiB",
       "matchbench submit study.yaml --shards 64 --dry-run"},
      submit_to_slurm,
      R"(It queues up to three jobs, each of which waits for all of the one before:

- `matchbench-extract` makes each template once. It is absent if no system is a matcher.
- `matchbench-score` scores a share of the pairs into the cache. With only recorded scores or
  embeddings, it counts them.
- `matchbench-merge` adds everything up, and makes the intervals and the output folder.

`--shards` is at most the cluster's `MaxArraySize`. A task uses the processors that it is granted,
and budgets half of its memory. Each submission has a folder under `jobs/` in the cache, with the
scripts, the logs and a copy of the experiment, so later edits do not reach it.

Interrupting `--wait` leaves the jobs running. Without it, the jobs' ids are printed. If `sbatch`
sends the first job to another cluster, the others follow it there, and each id is printed as
`ID;CLUSTER`. Your `SQUEUE_*` and `SCANCEL_*` defaults are ignored, since they could hide the
jobs.)"};
}

}  // namespace matchbench
