#include "sampling/estimates.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "matchbench/random.hpp"
#include "stats/intervals.hpp"

namespace matchbench::survey {
namespace {

/// For each unit, how many clusters stand beside its own at `stage`, its own included.
std::vector<double> stage_counts(const Units& units, std::size_t stage) {
  return siblings(stage == 0 ? units.strata : units.clusters[stage - 1], units.clusters[stage]);
}

/// Kish's effective number of first-stage clusters in the domain.
double effective_clusters(const Units& units) {
  std::unordered_map<std::uint32_t, std::size_t> places;
  std::vector<double> weights;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (!units.domain.empty() && units.domain[unit] == 0) continue;
    const auto [place, fresh] = places.try_emplace(units.clusters[0][unit], weights.size());
    if (fresh) weights.push_back(0);
    weights[place->second] += units.weights[unit];
  }
  return std::pow(std::accumulate(weights.begin(), weights.end(), 0.0), 2) /
         std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
}

bool is_census(const Units& units) {
  for (std::size_t stage = 0; stage < units.clusters.size(); ++stage) {
    if (units.drawn_from[stage] != stage_counts(units, stage)) return false;
  }
  return true;
}

/// Student's interval for a mean, and Korn and Graubard's for an outcome of 0 or 1, both as in R's survey.
/// Where a rate's sample shows no variance, its interval rests on the number of clusters.
Estimate with_survey_interval(const mb_estimate& found, const Population& sample, double level) {
  const auto [value, error, freedom] = found;
  const Units& units = sample.units;
  if (!std::isfinite(value) || !std::isfinite(error))
    return {.value = value, .note = "the design gave no finite estimate"};
  if (error == 0 && is_census(units)) return {.value = value, .note = "exact: every unit was observed"};
  if (freedom < 1) return {.value = value, .note = "too few clusters for an interval"};
  const double t = student_quantile(level, freedom);
  const bool varies = error > 1e-12 * std::abs(value);
  if (!std::ranges::all_of(units.values, [](double outcome) { return outcome == 0 || outcome == 1; })) {
    if (!varies) return {.value = value, .note = "the sample does not vary, so it gives no interval"};
    return {value, value - t * error, value + t * error};
  }
  const auto rows = static_cast<double>(units.domain.empty() ? std::ssize(units.values)
                                                             : std::ranges::count(units.domain, 1));
  const double count = varies ? value * (1 - value) / (error * error) : effective_clusters(units);
  const auto [low, high] =
      beta_interval(value, count * std::pow(student_quantile(level, rows - 1) / t, 2), level);
  return {value, low, high};
}

void report_estimate(const Design& design, const Population& sample, const std::string& group,
                     const Output& output) {
  const mb_estimate found = design.estimate(sample, group == "all" ? &output : nullptr);
  output.row(group, "estimate", with_survey_interval(found, sample, output.level));
  output.row(group, "standard_error", found.standard_error);
}

/// The whole frame as if it had been collected in the way that `design` draws.
Population as_collected(const Design& design, const Population& frame) {
  Population all{frame.is_rate, frame.strata, frame.units};
  Units& units = all.units;
  if (!design.has_flag(MB_DESIGN_STRATIFIED)) {
    all.strata = {{"all"}};
    std::ranges::fill(units.strata, 0);
  }
  if (!design.has_flag(MB_DESIGN_STAGED))
    units.clusters.erase(units.clusters.begin(), units.clusters.end() - 1);
  for (std::size_t stage = 0; stage < units.clusters.size(); ++stage) {
    units.drawn_from.push_back(stage_counts(units, stage));
  }
  return all;
}

Population drawn_sample(const Population& all, std::span<const mb_pick> picks) {
  std::vector<std::uint32_t> rows(picks.size());
  std::ranges::transform(picks, rows.begin(), &mb_pick::unit);
  Population sample{all.is_rate, all.strata, all.units.subset(rows)};
  for (const mb_pick& pick : picks) sample.units.weights.push_back(pick.weight);
  return sample;
}

/// With a column of outcomes added, this is a table for `collected`.
std::string draw_csv(const Frame& frame, const Population& population, const Units& all,
                     std::span<const mb_pick> picks) {
  std::string text = "stratum";
  for (const auto& stage : frame.stages) text += ',' + csv_text(stage);
  for (const auto& stage : std::span(frame.stages).last(all.drawn_from.size()))
    text += ',' + csv_text(stage + "_of");
  text += ",weight\n";
  for (const mb_pick& pick : picks) {
    text += csv_text(population.strata[population.units.strata[pick.unit]].name);
    for (const Labels& ids : frame.ids) text += ',' + csv_text(ids[pick.unit]);
    for (const auto& counts : all.drawn_from) text += ',' + csv_number(counts[pick.unit]);
    text += ',' + csv_number(pick.weight) + '\n';
  }
  return text;
}

/// Samples are often numbered afresh for each subject, but sites and subjects seldom are.
void warn_of_shared_names(const Frame& frame, const Output& output) {
  for (std::size_t stage = 0; stage < std::min<std::size_t>(frame.stages.size(), 2); ++stage) {
    if (std::ranges::max(frame.population.units.clusters[stage]) < frame.ids[stage].names.size()) continue;
    output.warn(
        fmt::format("the same `{}` stands in more than one {}. Each part is drawn as if it were another.",
                    frame.stages[stage], stage == 0 ? "stratum" : '`' + frame.stages[0] + '`'));
  }
}

/// Reports how often estimates lie within the planned bound of `truth`, and their intervals cover it.
void report_repeats(std::span<const Estimate> estimates, double truth, const Output& output) {
  const auto count = static_cast<double>(estimates.size());
  const double slack = 1e-12 * std::abs(truth);
  const auto share = [&](const auto& test) {
    const double rate = static_cast<double>(std::ranges::count_if(estimates, test)) / count;
    const auto [low, high] = beta_interval(rate, count, output.level);
    return Estimate{rate, low, high, fmt::format("of {} draws", with_commas(estimates.size()))};
  };
  if (const Estimate* planned = output.total("bound"); planned != nullptr && !std::isnan(planned->value)) {
    const double bound = planned->value;
    output.row("all", "within_bound",
               share([&](const Estimate& e) { return std::abs(e.value - truth) <= bound + slack; }));
  }
  output.row("all", "interval_coverage", share([&](const Estimate& e) {
               return std::abs(e.value - truth) <= slack || (e.low <= truth && truth <= e.high);
             }));
  double bias = 0;
  double squares = 0;
  for (const Estimate& estimate : estimates) {
    bias += (estimate.value - truth) / count;
    squares += std::pow(estimate.value - truth, 2) / count;
  }
  output.row("all", "bias", bias);
  output.row("all", "root_mean_square_error", std::sqrt(squares));
}

}  // namespace

void report_estimates(const Design& design, const Collected& collected, const Output& output) {
  const Population& sample = collected.sample;
  report_estimate(design, sample, "all", output);
  std::vector<std::vector<std::uint32_t>> members(sample.strata.size());
  for (std::uint32_t unit = 0; unit < sample.units.size(); ++unit)
    members[sample.units.strata[unit]].push_back(unit);
  std::vector<std::string> reported;
  for (std::size_t k = 0; members.size() > 1 && k < members.size(); ++k) {
    Population part{sample.is_rate, {sample.strata[k]}, sample.units.subset(members[k])};
    std::ranges::fill(part.units.strata, 0);
    report_estimate(design, part, reported.emplace_back(sample.strata[k].name), output);
  }
  for (const Labels& groups : collected.domains) {
    Population part = sample;
    part.units.domain.resize(groups.codes.size());
    for (std::uint32_t group = 0; group < groups.names.size(); ++group) {
      if (std::ranges::count(reported, groups.names[group]) > 0) continue;
      std::ranges::transform(groups.codes, part.units.domain.begin(),
                             [&](auto code) { return code == group; });
      report_estimate(design, part, groups.names[group], output);
    }
  }
}

void report_draws(const Design& design, const DesignSpec& spec, const Frame& frame,
                  const Population& population, std::uint64_t seed, std::uint32_t repeats,
                  const Output& output) {
  warn_of_shared_names(frame, output);
  const Population all = as_collected(design, population);
  const auto picks = design.select(population, mb::subseed(seed, std::uint64_t{0}));
  output.results.attachments.push_back(
      {"draws/" + file_name(spec.name) + ".csv", draw_csv(frame, population, all.units, picks)});
  std::vector<double> drawn(population.strata.size());
  for (const mb_pick& pick : picks) ++drawn[population.units.strata[pick.unit]];
  output.row("all", "drawn", static_cast<double>(picks.size()));
  for (std::size_t k = 0; drawn.size() > 1 && k < drawn.size(); ++k)
    output.row(population.strata[k].name, "drawn", drawn[k]);

  const auto& values = population.units.values;
  if (values.empty() || (!design.estimates() && repeats == 0)) return;
  const double truth =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  output.row("all", "frame_mean", truth);
  if (!spec.collected) report_estimates(design, {drawn_sample(all, picks)}, output);
  if (repeats == 0) return;
  std::vector<Estimate> estimates(repeats);
  tbb::parallel_for(std::size_t{0}, estimates.size(), [&](std::size_t draw) {
    const Population sample =
        drawn_sample(all, design.select(population, mb::subseed(seed, std::uint64_t{draw})));
    estimates[draw] = with_survey_interval(design.estimate(sample, nullptr), sample, output.level);
  });
  report_repeats(estimates, truth, output);
}

}  // namespace matchbench::survey
