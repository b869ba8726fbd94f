#include "base/context.hpp"
#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "pipeline/guarded.hpp"
#include "pipeline/run.hpp"

namespace matchbench {
namespace {

int run_file(const Arguments& arguments) {
  const Machine& machine = current_context().machine;
  Registry registry(arguments.all("--plugin-dir"));
  const Experiment experiment = experiment_from(arguments, registry);
  if (!machine.shard) return run_and_write(experiment, registry, arguments);
  bool done = false;
  run_guarded(experiment, [&] { done = run_shard(experiment, registry, machine); });
  return done ? exit_done : exit_system_failed;
}

}  // namespace

Command run_command() {
  return {"run",
          "Run an experiment",
          with_run_flags(
              {experiment_parameter(),
               {"--shard", "I/N", "Do only part I of N, counting from 0; a plain run then merges the parts"},
               {"--extract-only", "", "With --shard: only extract that part of the templates"},
               {"--retry-faults", "",
                "Try again the samples and pairs on which a matcher crashed or hung before"}}),
          {"matchbench run study.yaml --out results",
           "matchbench run study.yaml --set intervals=none --no-report",
           "matchbench run study.yaml --cache shared/cache --shard 0/4"},
          run_file,
          R"(No flag but `--set` changes a figure. The value of `--set` is YAML, and the items of a list count
from 0.

The processors and memory that are granted are the least that the machine, the affinity mask,
`ulimit -v`, a control group and Slurm allow. `--memory` does not count input that is read in
place. The default cache is under `XDG_CACHE_HOME` if that is set.

A run ends with status 2, and writes nothing, if an input, a plugin or a model changes while it is
running. Any change counts, even saving the same content again. Only the experiment file itself
may be edited. A matcher may write in its model folder only to `*.log`, `*.log.1`, `log.txt` and
`__pycache__`.

The `experiment.yaml` of an output folder has absolute paths and every `--set` applied. When you
run it, its inputs and outside matchers are compared with the hashes in the `results.json` beside
it, and a warning names each one that differs. The samples' own files are not compared.

`--save-scores` writes a row for each pair that was evaluated, for any system but raters. `eval`
reads the file back to the same figures, except the rates of failure to enrol and to acquire. With
`development`, `scores-with-development/SYSTEM.csv` also holds the pairs that were set aside, so
that the same experiment can set its thresholds on that file.

`--save-embeddings` writes 32-bit rows, with NaN for a sample that failed or is in no pair, and
their sample table as `embeddings/samples.csv`. These files name people and hold biometric data.)"};
}

}  // namespace matchbench
