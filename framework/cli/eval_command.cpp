#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "engine/eval.hpp"
#include "engine/eval_flags.hpp"
#include "report/output.hpp"
#include "report/results/piped_inputs.hpp"

namespace matchbench {
namespace {

int evaluate_files(const Arguments& typed) {
  const std::string folder = output_folder(typed);
  check_output_folder(folder, !typed.has("--no-report"));
  PipedInputs piped(folder);
  const auto request = eval_request(typed, [&](const std::string& path) { return piped.lasting(path); });
  Registry registry(typed.all("--plugin-dir"));
  const Experiment experiment = eval_experiment(request, typed.all("--set"), registry);
  const int status = run_and_write(experiment, registry, typed);
  piped.keep();
  return status;
}

}  // namespace

Command eval_command() {
  return {
      "eval",
      "Evaluate files of scores or embeddings, with no experiment to write",
      with_run_flags(with_reading_flags({
          {"FILE", "", "Scores or embeddings in any known format; `-` is standard input",
           Parameter::any_number},
          {"--by", "COLUMN", "Report each cohort of this attribute; `race,sex` crosses two",
           Parameter::any_number},
          {"--fmr", "F", "Report FNMR at this FMR (default: 0.1, 0.01 and so on, as the pairs allow)",
           Parameter::any_number},
          {"--require", "LIMIT", "A limit that every cohort must meet, such as 'fnmr_at_1e-3.fnmr<=0.03'",
           Parameter::any_number},
          {"--embeddings", "", "Each row is an embedding; needed only where the shape leaves doubt"},
          {"--samples", "FILE", "A table of samples or of subjects, with their attributes"},
          {"--truth", "FILE", "The trials, labels, mask or true pairs that go with the scores"},
          {"--mated", "FILE", "A plain list of mated scores"},
          {"--non-mated", "FILE", "A plain list of non-mated scores"},
          {"--probes", "FILE", "The samples of a matrix's rows, or the probes' embeddings"},
          {"--references", "FILE", "The samples of a matrix's columns, or the references' embeddings"},
          {"--templates", "FILE", "IJB's list of each embedding's template and medium"},
          {"--detector-scores", "FILE", "With --templates: each image's weight, last on its line"},
          {"--flipped", "",
           "With --templates: add each row's second half, of the mirrored image, to its first"},
          {"--not-flipped", "", "With --templates: compare whole rows, however alike their halves are"},
      })),
      {"matchbench eval scores.csv --by race --by sex",
       "matchbench eval a.csv b.csv.gz --samples samples.csv --fmr 1e-4",
       "matchbench eval embeddings.npy --samples labels.npy", "matchbench eval scores.txt --truth trials.txt",
       "matchbench eval --mated genuine.txt --non-mated impostor.txt"},
      evaluate_files,
      R"(Each file is a system, named after its stem. A table with several columns of scores gives a system
for each. Beside a column called `score`, only columns with a word such as `score` or `distance`
in their names count. Without one, every numeric column does, except attributes, row numbers and
bookkeeping such as `age`. But if some have such a word, the others are passed over where they
hold whole numbers or do no better than chance. `--column` overrules all of this.

A column called `model`, `algorithm`, `matcher` or the like, with up to 40 values, makes a system
of each value. If only some columns are called `distance` or `dist`, `--distance` applies to those.

A list of trials, a list of true pairs or an OpenBR mask among the files is the truth for the
others. Two plain lists of scores are one system if their names tell them apart, as `genuine.txt`
and `impostor.txt` do.

The metrics are named `auc`, `eer`, `fnmr_at_1e-3`, `fnmr_at_2.5e-2` and so on. With `--by`, each
FMR also gets `fnmr_at_1e-3_per_cohort`, in which each cohort has its own threshold. `--by
probe.race` looks at the probe alone. For any other metric, such as the rates at a threshold of
your own, add it to the `experiment.yaml` in the output folder, and give that file to `run`.

A copy of standard input stays in the output folder, so that the run can be repeated. Only you can
read it, and it is deleted when other results replace those.)"};
}

}  // namespace matchbench
