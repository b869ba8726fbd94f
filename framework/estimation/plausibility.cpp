#include "estimation/plausibility.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "dataset/markers.hpp"
#include "dataset/notes.hpp"
#include "protocol/cohorts.hpp"

namespace matchbench {
namespace {

/// eval's `--distance` is for every system.
std::string advice_among_others(const System& system, const Experiment& experiment) {
  if (experiment.systems.size() < 2) return "";
  const auto flag = [&](const char* change) { return as_flag("set", "systems." + system.name + change); };
  return fmt::format("; for this system alone, {}; if it is no system, remove it (`{}`)",
                     both_ways("distance: true", flag(".distance=true")), flag("=null"));
}

void refuse_reversed(const System& system, double auc, const Experiment& experiment) {
  const Location& where = experiment.system(system.name).where;
  const TruthOrigin& truth = system.assumptions.truth;
  const std::string& distances = system.assumptions.distance_column;
  const bool may_flip = !truth.stated && !truth.non_mated_value.empty();
  const std::string flip =
      may_flip ? fmt::format("if {} in {} means the same person, state {}", shown(truth.non_mated_value),
                             shown(truth.column), setting("mated_if", truth.column, truth.non_mated_value))
               : "";
  const std::string start =
      fmt::format("`{}` has an AUC of about {:.2f}, far below one half: ", system.name, auc);
  if (!distances.empty() && (may_flip || !system.direction_stated)) {
    throw InputError(
        start + fmt::format("its column {} is called a distance, but mated pairs have the larger values",
                            shown(distances)),
        where,
        flip + (may_flip ? "; " : "") +
            "if higher does mean more alike, state `distance: false` (`--similarity`)");
  }
  if (!system.direction_stated) {
    throw InputError(start + "its scores are probably distances", where,
                     "state `distance: true` (`--distance`)" + advice_among_others(system, experiment) +
                         (may_flip ? "; or, " + flip : "") +
                         "; if the figures are as meant, `distance: false` (`--similarity`)");
  }
  if (may_flip && !truth.named && system.sign < 0) {
    throw InputError(start + "its labels or its scores run the other way", where,
                     flip + "; if higher scores mean more alike, state `distance: false` (`--similarity`)");
  }
}

bool is_at_chance_by_position(const System& system, const KnownScores& known) {
  // Scores that are nearly all one value are at chance in any order.
  const auto& sample = known.non_mated_sample;
  if (!known.auc || sample[sample.size() / 10] == sample[sample.size() * 9 / 10]) return false;
  const RoughAuc& auc = *known.auc;
  // With fewer pairs, a matcher of middling skill could not be told from chance.
  constexpr double largest_error = 0.08;
  return system.assumptions.by_position && auc.error <= largest_error &&
         std::abs(auc.value - 0.5) <= std::max(0.03, 2.6 * auc.error);
}

std::string chance_question(const System& system, const RoughAuc& auc) {
  return fmt::format(
      "`{}` has an AUC of about {:.2f}, which is chance: are the rows of its files in the same order?",
      system.name, auc.value);
}

/// `tail` holds the most alike non-mated pairs, if they have been counted.
void refuse_marker(const System& system, const KnownScores& known, std::span<const KeyedPair> tail,
                   const Experiment& experiment) {
  if (!system.assumptions.no_markers) return;
  const auto score = [&](ScoreKey key) {
    return key == failed_key ? undefined : system.sign * score_of(key);
  };
  const std::span<const KeyedPair> mated = known.mated[Cohorts::all];
  const auto& sample = known.non_mated_sample;
  const auto leads = [&](std::span<const KeyedPair> pairs) {
    return !pairs.empty() && may_be_marker(score(pairs[0].key));
  };
  const bool sample_leads =
      !sample.empty() && (may_be_marker(score(sample[0])) || (sample.size() > 2 && sample[0] == sample[2]));
  if (!leads(mated) && !leads(tail) && !sample_leads) return;
  std::vector<double> non_mated;
  for (const ScoreKey key : sample) non_mated.push_back(score(key));
  std::vector<double> scores = non_mated;
  for (const auto& pairs : {mated, tail}) {
    for (const auto& pair : pairs) scores.push_back(score(pair.key));
  }
  std::vector<double> markers;
  while (const auto marker = stray_marker(scores, system.sign > 0))
    std::erase(scores, markers.emplace_back(*marker));
  if (const auto marker = shared_marker(scores, non_mated, system.sign > 0)) markers.push_back(*marker);
  if (!markers.empty())
    throw marker_error(system.name, markers, "would be the best match of all",
                       experiment.system(system.name).where);
}

}  // namespace

void refuse_implausible(const System& system, const KnownScores& known, const Experiment& experiment) {
  if (!known.auc) return;
  const Location& where = experiment.system(system.name).where;
  if (known.auc->is_reversed()) {
    // Many markers turn the figures round.
    refuse_marker(system, known, {}, experiment);
    refuse_reversed(system, known.auc->value, experiment);
  }
  if (!is_at_chance_by_position(system, known) || experiment.samples.allow_chance) return;
  throw InputError(chance_question(system, *known.auc), where,
                   "list the samples or pairs in the order in which the numbers were saved; if chance is "
                   "what is meant, state `allow_chance: true` (`--allow-chance`)");
}

std::optional<std::string> implausibility_warning(const System& system, const KnownScores& known) {
  if (known.auc && known.auc->is_reversed()) {
    return fmt::format(
        "`{}` has an AUC of about {:.2f}: it takes non-mated pairs for more alike than mated ones.",
        system.name, known.auc->value);
  }
  if (is_at_chance_by_position(system, known)) return chance_question(system, *known.auc);
  return std::nullopt;
}

void refuse_marker_at_top(const System& system, const KnownScores& known, const ExactRoc& all,
                          const Experiment& experiment) {
  refuse_marker(system, known, all.subsamples().front().pairs, experiment);
}

}  // namespace matchbench
