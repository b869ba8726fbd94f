#include "trials/trials.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "matchbench/random.hpp"
#include "protocol/align.hpp"
#include "sampling/plugin.hpp"
#include "trials/trial_frame.hpp"

namespace matchbench {
namespace {

std::vector<mb_pick> pick_trials(const TrialSpec& spec, const TrialFrame& frame, std::uint64_t seed) {
  sampling::Population population{.is_rate = true, .units = frame.units, .holds_trials = true};
  for (const TrialStratum& stratum : frame.strata) {
    population.strata.push_back(
        {stratum.cohort + (stratum.mated ? ", mated" : ", non-mated"), stratum.share, stratum.size});
  }
  const sampling::Design design(spec.use, seed);
  if (!design.selects() || design.allocates()) {
    throw InputError(fmt::format("`{}` is not a design for picking trials", spec.use.plugin.name),
                     spec.use.where, "name one that only selects, such as `medium_difficulty`");
  }
  auto picks = design.select(population, mb::subseed(seed, "trials"));
  if (picks.empty()) throw std::runtime_error(fmt::format("`{}` picked no pair", spec.use.plugin.name));
  return picks;
}

/// A CSV file whose header comes from its first row.
class TrialSheet {
 public:
  void add(std::string_view column, std::string_view text) {
    if (rows_ == 0) header_ += fmt::format("{},", column);
    body_ += csv_text(text) + ',';
  }
  /// Whatever the input has to find the pair by.
  void add_names(const Pairs& pairs, Cell cell, bool with_subjects) {
    if (!pairs.pair_ids.empty()) add("pair_id", pairs.pair_ids[cell.column]);
    const auto add_side = [&](const std::string& side, const Samples& samples, std::uint32_t row) {
      if (!samples.ids.empty()) add(side + "_id", samples.ids[row]);
      if (!samples.paths.empty()) add(side + "_path", samples.paths[row]);
      if (!samples.subjects.empty() && (with_subjects || samples.ids.empty()))
        add(side + "_subject", samples.subjects[row]);
    };
    add_side("probe", *pairs.probes, pairs.probe_of(cell));
    add_side("reference", *pairs.references, pairs.reference_of(cell));
  }
  void end_row() {
    header_.back() = body_.back() = '\n';
    ++rows_;
  }
  std::size_t rows() const { return rows_; }
  std::string text() const { return header_ + body_; }

 private:
  std::string header_, body_;
  std::size_t rows_ = 0;
};

/// The lists say what to show; the truth is only in the key.
void attach_trial_lists(const TrialSpec& spec, const TrialFrame& frame, const std::vector<mb_pick>& picks,
                        const std::vector<std::uint32_t>& units, Results& results) {
  std::map<std::uint32_t, TrialSheet> lists;
  for (const mb_pick& pick : picks) {
    TrialSheet& list = lists[pick.list];
    list.add("trial", std::to_string(list.rows() + 1));
    if (!spec.blocks.attribute.name.empty())
      list.add("block", spec.blocks.labels[frame.strata[frame.units.strata[pick.unit]].block]);
    list.add_names(*frame.pairs, frame.cells[pick.unit], false);
    list.end_row();
  }
  for (const auto& [number, list] : lists) {
    results.attachments.push_back({fmt::format("trials/list_{}.csv", number + 1), list.text()});
  }
  TrialSheet key;
  for (const std::uint32_t unit : units) {
    const TrialStratum& stratum = frame.strata[frame.units.strata[unit]];
    key.add_names(*frame.pairs, frame.cells[unit], true);
    key.add("mated", stratum.mated ? "1" : "0");
    key.add("stratum", stratum.cohort);
    key.add("judges_right", csv_number(frame.units.values[unit]));
    key.end_row();
  }
  results.attachments.push_back({"trials/key.csv", key.text()});
}

}  // namespace

std::shared_ptr<const Pairs> narrow_to_trials(const TrialSpec& spec, const Experiment& experiment,
                                              Study& study, Results& results) {
  const TrialFrame frame = trial_frame(spec, experiment, study);
  const std::vector<mb_pick> picks = pick_trials(spec, frame, experiment.seed);
  std::vector<std::uint32_t> units(picks.size());
  std::ranges::transform(picks, units.begin(), &mb_pick::unit);
  std::ranges::sort(units);
  units.erase(std::unique(units.begin(), units.end()), units.end());
  attach_trial_lists(spec, frame, picks, units, results);

  std::vector<Cell> cells(units.size());
  std::ranges::transform(units, cells.begin(), [&](std::uint32_t unit) { return frame.cells[unit]; });
  const Alignment trials = narrowed(*frame.pairs, std::move(cells));
  for (System& system : study.systems) {
    const SystemSpec& declared = experiment.system(system.name);
    const auto alignment = std::make_shared<Alignment>(
        declared.is_ratings()         ? within(system.pairs, *trials.pairs, declared.where)
        : system.pairs == frame.pairs ? trials
                                      : matched(*system.pairs, trials.pairs, declared.where));
    if (alignment->absent() == alignment->cells.size()) {
      throw InputError(fmt::format("`{}` holds none of the pairs that `trials` picked", system.name),
                       declared.where,
                       "to evaluate the pairs of an earlier run, use `pairs: {list: trials/key.csv}`");
    }
    if (alignment->absent() > 0) {
      results.warnings.push_back(
          fmt::format("`{}` has no score for {} of the trials, which count as failed comparisons.",
                      system.name, alignment->absent()));
    }
    system.pairs = alignment->pairs;
    system.source = aligned(system.source, alignment);
    // On pairs that were picked for being hard, an AUC below one half is no sign of a distance.
    system.direction_stated = true;
    system.cached = false;
  }
  results.warnings.push_back(fmt::format(
      "Every figure is on {} pairs that were picked by the algorithms' errors. They are not a "
      "random sample: they understate accuracy, most of all that of the algorithms that judged them.",
      units.size()));
  return trials.pairs;
}

}  // namespace matchbench
