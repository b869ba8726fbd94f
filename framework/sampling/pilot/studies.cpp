// What a pilot shows besides its strata's rates: another mix, the best strata, and the harm of wrong labels.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/results/cohort_key.hpp"
#include "comparisons/contrast.hpp"
#include "matchbench/random.hpp"
#include "sampling/pilot/pilot.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench::sampling {
namespace {

bool usable(const Figure* figure) { return figure != nullptr && !std::isnan(figure->estimate.value); }

/// Both people of a non-mated pair come from the mix, so its FMR takes the whole FMR matrix. Cells that the
/// pilot's protocol leaves out stay out.
std::vector<ContrastTerm> matrix_cells(const Pilot& pilot, const std::vector<Stratum>& strata,
                                       const std::string& output) {
  std::vector<ContrastTerm> cells;
  for (const Stratum& probe : strata) {
    for (const Stratum& reference : strata) {
      const CohortKey sides = CohortKey::parse(probe.name)
                                  .on_side("probe.")
                                  .joined(CohortKey::parse(reference.name).on_side("reference."));
      const Figure* cell = pilot.figure(sides.name(), output);
      if (usable(cell)) cells.push_back({cell, probe.share * reference.share});
    }
  }
  return cells;
}

/// A threshold that is set for a target gives that FMR or FPIR in every replicate, but the one that is
/// deployed misses it. This is the relative variance that the replicates lack for that reason.
double variance_hidden_by_target(const Pilot& pilot, const OutputInfo& output) {
  if (output.type != MB_OUTPUT_OF_NON_MATED && output.type != MB_OUTPUT_OF_NON_MATED_SEARCHES) return 0;
  const Figure* all = pilot.figure("all", output.name);
  if (!usable(all) || all->estimate.value == 0 || all->deviations.empty()) return 0;
  const double held_still =
      output.type == MB_OUTPUT_OF_NON_MATED ? all->uncertainty.variance : fpir_variance(pilot.outcome, *all);
  const double lacking = held_still - replicate_variance(all->deviations);
  return std::max(0.0, lacking) / std::pow(all->estimate.value, 2);
}

Estimate predicted_rate(const Pilot& pilot, const std::vector<Stratum>& strata, const OutputInfo& output,
                        double level) {
  const bool of_pairs = output.type == MB_OUTPUT_OF_NON_MATED;
  std::vector<ContrastTerm> parts;
  for (const Stratum& stratum : strata) {
    parts.push_back({pilot.figure(stratum.name, output.name), stratum.share});
    if (!usable(parts.back().figure))
      return {.note = fmt::format("the pilot has none for `{}`", stratum.name)};
  }
  const auto cells = of_pairs ? matrix_cells(pilot, strata, output.name) : std::vector<ContrastTerm>{};
  const bool across = cells.size() > strata.size();
  Estimate estimate =
      weighted_proportion(across ? cells : parts, level, variance_hidden_by_target(pilot, output));
  if (of_pairs && !across && strata.size() > 1) estimate.note = "of pairs within the strata";
  return estimate;
}

/// Each group's events over its trials; NaN for a group that is empty.
std::vector<double> group_rates(const Pilot& pilot, std::span<const std::uint32_t> groups,
                                std::size_t count) {
  std::vector<double> rates(count);
  std::vector<double> trials(count);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    rates[groups[i]] += pilot.subjects[i].events;
    trials[groups[i]] += pilot.subjects[i].trials;
  }
  for (std::size_t group = 0; group < count; ++group) rates[group] /= trials[group];
  return rates;
}

/// The variance of subjects about their groups' rates, over its degrees of freedom: many small groups
/// earn nothing by chance.
double variance_left(const Pilot& pilot, std::span<const std::uint32_t> groups, std::size_t count) {
  const auto rates = group_rates(pilot, groups, count);
  double squares = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    squares += std::pow(pilot.subjects[i].events - rates[groups[i]] * pilot.subjects[i].trials, 2);
  }
  return groups.size() > count ? squares / static_cast<double>(groups.size() - count) : undefined;
}

/// The mean of the draws, between the quantiles that hold `level` of them.
Estimate over_draws(std::vector<double> values, double level) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {.note = "undefined in every draw"};
  std::ranges::sort(values);
  const auto outside = static_cast<std::size_t>((1 - level) / 2 * static_cast<double>(values.size()));
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  return {std::clamp(mean, values.front(), values.back()), values[outside],
          values[values.size() - 1 - outside]};
}

/// For each group, its rate in each draw in which `share` of every group's subjects get another's label.
std::vector<std::vector<double>> mislabelled_rates(const Pilot& pilot, const Labels& groups, double share,
                                                   std::uint32_t draws, mb::Random random) {
  const std::size_t count = groups.names.size();
  std::vector<std::vector<std::uint32_t>> members(count);
  for (std::uint32_t i = 0; i < groups.codes.size(); ++i) members[groups.codes[i]].push_back(i);
  std::vector<std::vector<double>> rates(count);
  for (std::uint32_t draw = 0; draw < draws; ++draw) {
    std::vector<std::uint32_t> labels = groups.codes;
    for (std::size_t group = 0; group < count; ++group) {
      auto& own = members[group];
      // Rounding at random keeps the share right in a small group.
      const auto moved = static_cast<std::size_t>(share * static_cast<double>(own.size()) + random.uniform());
      for (std::size_t i = 0; i < std::min(moved, own.size()); ++i) {
        std::swap(own[i], own[i + random.below(own.size() - i)]);
        labels[own[i]] = static_cast<std::uint32_t>((group + 1 + random.below(count - 1)) % count);
      }
    }
    const auto found = group_rates(pilot, labels, count);
    for (std::size_t group = 0; group < count; ++group) rates[group].push_back(found[group]);
  }
  return rates;
}

}  // namespace

void predict_rates(const Pilot& pilot, const std::vector<Stratum>& strata, Output& output) {
  for (const OutputInfo& rate : pilot.value.metric.outputs) {
    if (rate.type < MB_OUTPUT_OF_MATED || rate.type == MB_OUTPUT_OF_CURVE) continue;
    const std::string name = "predicted_" + rate.name;
    const bool leads = rate.name == pilot.spec.output || rate.role == OutputRole::error_rate;
    output.describe(
        {name.c_str(), ("predicted " + rate.label).c_str(), MB_DESIGN_UNIT_PERCENT, leads ? 1U : 0U});
    output.row("all", name, predicted_rate(pilot, strata, rate, output.level));
  }
}

void rank_candidates(const Pilot& pilot, Output& output) {
  std::vector<std::pair<std::string, double>> ranking;
  const double total = variance_left(pilot, std::vector<std::uint32_t>(pilot.subjects.size()), 1);
  for (const auto& candidate : pilot.spec.candidates) {
    const auto [groups, name] = pilot.groups(candidate);
    if (std::ranges::count(ranking, name, &decltype(ranking)::value_type::first) > 0) continue;
    ranking.emplace_back(name, 1 - variance_left(pilot, groups.codes, groups.names.size()) / total);
  }
  std::ranges::stable_sort(ranking, std::greater{}, [](const auto& entry) {
    return std::isfinite(entry.second) ? entry.second : std::numeric_limits<double>::lowest();
  });
  for (std::size_t place = 0; place < ranking.size(); ++place) {
    const auto& [name, removed] = ranking[place];
    if (!std::isfinite(removed)) {
      output.row(name, "variance_removed", undefined,
                 total > 0 ? "every subject is a group alone" : "the pilot's subjects do not vary");
      continue;
    }
    output.row(name, "variance_removed", removed);
    output.row(name, "rank", static_cast<double>(place + 1));
  }
}

void simulate_label_errors(const Pilot& pilot, const LabelErrorSpec& spec, std::uint64_t seed,
                           Output& output) {
  const auto [groups, grouping] = pilot.groups({spec.of});
  if (groups.names.size() < 2) return output.row(grouping, "gap", undefined, "the pilot has only one label");
  const auto truth = group_rates(pilot, groups.codes, groups.names.size());
  const auto highest = static_cast<std::size_t>(std::ranges::max_element(truth) - truth.begin());
  const auto lowest = static_cast<std::size_t>(std::ranges::min_element(truth) - truth.begin());
  const double gap = truth[highest] - truth[lowest];

  Dataset table{"label_errors", {{"design", output.info.name}}};
  std::vector<double> shares = spec.swapped;
  if (shares.front() > 0) shares.insert(shares.begin(), 0);
  for (const double share : shares) {
    const std::string at = fmt::format("_at_{}", share);
    const std::string wrong = fmt::format(" with {:g}% wrong labels", 100 * share);
    output.describe({("rate" + at).c_str(), ("rate" + wrong).c_str(), MB_DESIGN_UNIT_PERCENT});
    output.describe({("gap_hidden" + at).c_str(), ("gap hidden" + wrong).c_str(), MB_DESIGN_UNIT_PERCENT});
    const mb::Random random(mb::subseed(seed, "label errors" + at));
    const auto rates = mislabelled_rates(pilot, groups, share, share > 0 ? spec.draws : 1, random);
    for (std::size_t group = 0; group < rates.size(); ++group) {
      const Estimate rate = over_draws(rates[group], output.level);
      output.row(groups.names[group], "rate" + at, share > 0 ? rate : Estimate{rate.value});
      table.texts["cohort"].push_back(groups.names[group]);
      table.numbers["swapped"].push_back(share);
      add_estimate(table, "value", rate);
    }
    if (share == 0) {
      output.row(grouping, "gap", gap,
                 fmt::format("`{}` less `{}`", groups.names[highest], groups.names[lowest]));
      continue;
    }
    std::vector<double> hidden(spec.draws);
    for (std::size_t draw = 0; draw < hidden.size(); ++draw)
      hidden[draw] = 1 - (rates[highest][draw] - rates[lowest][draw]) / gap;
    output.row(grouping, "gap_hidden" + at,
               gap > 0 ? over_draws(hidden, output.level) : Estimate{.note = "there is no gap"});
  }
  output.results.datasets.push_back(std::move(table));
}

}  // namespace matchbench::sampling
