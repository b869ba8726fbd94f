#include "sampling/estimates.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "matchbench/random.hpp"
#include "model/evaluation.hpp"
#include "sampling/draw_file.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench::sampling {
namespace {

SurveyEstimate estimate_of(const Design& design, const Population& sample, Output* output = nullptr) {
  return {design.estimate(sample, output), sample.units};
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
    units.drawn_from.push_back(units.siblings(stage));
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

/// Samples are often numbered afresh for each subject, but sites and subjects seldom are.
void warn_of_shared_names(const Frame& frame, Output& output) {
  for (std::size_t stage = 0; stage < std::min<std::size_t>(frame.stages.size(), 2); ++stage) {
    if (std::ranges::max(frame.population.units.clusters[stage]) < frame.ids[stage].names.size()) continue;
    output.warn(
        fmt::format("the same `{}` stands in more than one {}. Each part is drawn as if it were another.",
                    frame.stages[stage], stage == 0 ? "stratum" : '`' + frame.stages[0] + '`'));
  }
}

/// Reports how often estimates lie within the planned bound of `truth`, and their intervals cover it.
void report_repeats(std::span<const Estimate> estimates, double truth, Output& output) {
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

GroupEstimates report_estimates(const Design& design, const Collected& collected, Output& output) {
  const Population& sample = collected.sample;
  GroupEstimates estimates;
  const auto report = [&](const std::string& group, const Population& part, const std::string& covers) {
    const SurveyEstimate found = estimate_of(design, part, group == "all" ? &output : nullptr);
    Estimate estimate = found.at_level(output.level);
    add_note(estimate, covers);
    output.row(group, "estimate", estimate);
    output.row(group, "standard_error", found.standard_error());
    output.row(group, "units", found.rows());
    estimates.emplace_back(group, found);
  };
  report("all", sample, output.info.covers);
  std::vector<std::vector<std::uint32_t>> members(sample.strata.size());
  for (std::uint32_t unit = 0; unit < sample.units.size(); ++unit)
    members[sample.units.strata[unit]].push_back(unit);
  for (std::size_t k = 0; members.size() > 1 && k < members.size(); ++k) {
    if (members[k].empty()) continue;
    Population part{sample.is_rate, {sample.strata[k]}, sample.units.subset(members[k])};
    std::ranges::fill(part.units.strata, 0);
    report(sample.strata[k].name, part, "");
  }
  for (const Labels& groups : collected.domains) {
    Population part = sample;
    part.units.domain.resize(groups.codes.size());
    for (std::uint32_t group = 0; group < groups.names.size(); ++group) {
      if (std::ranges::count(estimates, groups.names[group], &GroupEstimates::value_type::first) > 0)
        continue;
      std::ranges::transform(groups.codes, part.units.domain.begin(),
                             [&](auto code) { return code == group; });
      if (std::ranges::count(part.units.domain, 1) > 0) report(groups.names[group], part, output.info.covers);
    }
  }
  return estimates;
}

void report_draws(const Design& design, const DesignSpec& spec, const Frame& frame,
                  const Population& population, std::uint64_t seed, std::uint32_t repeats, Output& output) {
  warn_of_shared_names(frame, output);
  const Population all = as_collected(design, population);
  const auto picks = design.select(population, mb::subseed(seed, std::uint64_t{0}));
  output.results.attachments.push_back(
      {"draws/" + file_name(spec.name) + ".csv", draw_csv(frame, population, all.units.drawn_from, picks)});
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
    estimates[draw] = estimate_of(design, sample).at_level(output.level);
  });
  report_repeats(estimates, truth, output);
}

}  // namespace matchbench::sampling
