// The keys at the top of an experiment.
#include "experiment/sections/scores_section.hpp"
#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

/// Lets every entry of a section have a title and a description, whichever sort of record it is.
Shape with_captions(Shape section) {
  for (Shape& part : section.parts) part = with_captions(std::move(part));
  if (section.type == Shape::Type::record) {
    section.keys.push_back({"title", shape::text(), "What the report calls it"});
    section.keys.push_back({"description", shape::text(), "A sentence or two about it, for the report"});
  }
  return section;
}

}  // namespace

Shape experiment_shape() {
  using namespace shape;
  return record({
      {"title", text(), "The report's title"},
      {"simulated", flag(),
       "The scores or outcomes that it reads are made up, and the results are to say so"},
      {"seed", integer(), "Seeds everything that is drawn at random; 0 by default"},
      {"samples", samples_shape(),
       "The samples, with their subjects and attributes\n"
       "A path names a table with the columns `id` and `subject`, an optional `path` relative to the table, "
       "and any attributes. It must hold every id that the scores name. `subject` may be left out if the "
       "scores or `pairs.list` state the truth."},
      {"subjects", subjects_shape(),
       "A table of attributes, joined on `subject`\n"
       "Its ids may be in any column that has the subjects' ids, but never in one that only numbers the "
       "rows. A subject that it lacks gets empty labels and a warning."},
      {"placeholders", choice({"distinct", "same"}),
       "Whether the samples of a subject such as -1 or `unknown` are of one person\n"
       "Unless this is stated, such a subject stops the run."},
      {"instances", choice({"distinct", "same"}),
       "Whether a person's eyes or fingers are one subject\n"
       "Unless this is stated, mated pairs that differ in `eye`, `finger` or `hand` stop the run."},
      {"allow_chance", flag(), "Go on if files that are joined by position give figures at chance"},
      {"bands", bands_shape(),
       "New attributes that cut numeric ones into bands\n"
       "`age_band: {of: age, edges: [18, 30, 50]}` gives the labels `<18`, `18-30`, `30-50` and `50+`."},
      {"pairs", pairs_shape(),
       "The pairs to evaluate; by default those that the scores hold, or all\n"
       "A condition gives each attribute a value, a list of values, or an inclusive `min` and `max`, as in "
       "`{lighting: [dim, outdoor], age: {min: 18}}`. All of its parts must hold."},
      {"development", development_shape(),
       "Pairs kept out of the evaluation, to set thresholds and fit fusions on\n"
       "A pair with only one side in this split is used by neither."},
      {"systems", with_captions(systems_shape()),
       "Recorded scores, matchers, fusions and raters, by name\n"
       "Each system is evaluated on the pairs that it holds, with a warning if their numbers differ. A "
       "matcher scores `pairs.list`, or else the pairs of the first recorded system, or else all pairs of "
       "samples. A fusion covers every pair that any input holds.\n"
       "Pairs are joined by sample ids, by `pair_id` or by a matrix's labels. Files with no ids are joined "
       "only if they list the same pairs in the same order. A file that has (b, a) but not (a, b) gives that "
       "score for (a, b), unless (b, a) is wanted too. A list or a fusion takes the subjects and attributes "
       "that it lacks from the score files."},
      {"cohorts", groupings_shape(),
       "Groupings: each an attribute or a list of them\n"
       "`[race, [race, sex], probe.age]` makes three groupings, of which the second crosses two attributes. "
       "There may be 64, each of up to 8 attributes and 10,000 cohorts. An attribute with another value for "
       "nearly every sample is refused as a column of ids.\n"
       "A pair is in `race=x` if both sides are, and `probe.` or `reference.` looks at one side. An empty "
       "label is a cohort of its own, and a cohort with no pair is left out. A grouping of up to 32 cohorts "
       "also gets the FMR between each two of them, which is called the FMR matrix."},
      {"transactions", transactions_shape(),
       "Groups of attempts, for metrics with `over: transactions`\n"
       "A transaction is all the attempts of one subject that share a value of `id`. Attempts follow the "
       "numbers in a column `attempt`, or else the rows of the table that holds `id`. A transaction is "
       "accepted against a reference if any allowed attempt is, and is in the cohorts of its first attempt.\n"
       "A matcher or a matrix needs probes and references apart, by `pairs.probe` and `pairs.reference`."},
      {"fmrs", list(rate(), 1, 100),
       "The FMRs of the default metrics, in place of the powers of ten\n"
       "`[1e-3, 0.025]` gives `fnmr_at_1e-3` and `fnmr_at_2.5e-2`. Any `metrics` are then added to the "
       "default ones, and replace those of the same name."},
      {"metrics", metrics_shape(),
       "The figures to compute, by name\n"
       "The default metrics are `auc`, `eer`, and `fnmr_at_1e-1`, `fnmr_at_1e-2` and so on, as far as the "
       "non-mated pairs allow a false match. With cohorts, each FMR also gets `fnmr_at_1e-2_per_cohort`, in "
       "which each cohort has its own threshold. Pairs in folds, as LFW's are, also get `fold_accuracy`.\n"
       "The names `counts`, `counts_completed` and `counts_transactions` are taken by the numbers of trials, "
       "and `enrolment` and `acquisition` by a matcher's failures."},
      {"intervals", intervals_shape(), "The bootstrap of subjects, or `none`"},
      {"comparisons", with_captions(comparisons_shape()),
       "Tests of differences, by name\n"
       "The key that names the kind holds the figure that is compared: a metric's name, a dot and an output. "
       "Its cohorts need not be listed under `cohorts`. In `comparisons.csv`, `p_holm` is Holm's correction "
       "over every `p` in the table."},
      {"requirements", requirements_shape(),
       "Limits on figures or comparisons, by name\n"
       "The verdict is `pass` if the one-sided bound meets the limit, `fail` if even the opposite bound does "
       "not, and otherwise `undecided`. It is also `undecided` without subject ids, without intervals, or if "
       "the figure is undefined. All cohorts must pass, so no correction for their number is needed. A "
       "count, such as `counts.failed_mated`, is its own bound."},
      {"designs", with_captions(designs_shape()),
       "Sampling plans and estimates from collected samples, by name\n"
       "The strata's sizes are counted in the frame if there is one. Otherwise they come from `strata`, and "
       "failing that from the pilot's own mix. Rates that you type come first, then the pilot's, and then "
       "those of the frame's outcomes. Without costs, a unit costs 1."},
      {"report",
       record(
           {{"identities", flag(), "Name people, and show cohorts of fewer than five"},
            {"thumbnails", flag(),
             "Show the faces of the worst errors, and store them in `results.json`; implies `identities`"}}),
       "What the report shows"},
  });
}

}  // namespace matchbench
