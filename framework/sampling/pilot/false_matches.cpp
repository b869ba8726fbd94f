// How a pilot's false matches and false positives vary between its subjects.
#include <algorithm>
#include <cmath>
#include <map>

#include "sampling/pilot/pilot.hpp"

namespace matchbench::sampling {
namespace {

template <class Counts>
double sum_of_squared_counts(const Counts& counts) {
  double total = 0;
  for (const auto& entry : counts) total += entry.second * entry.second;
  return total;
}

}  // namespace

Stratum fmr_stratum(const Pairs& pairs, const Figure& figure, std::span<const Cell> false_matches) {
  const auto n = static_cast<double>(figure.subjects);
  const auto trials = static_cast<double>(figure.trials);
  const auto events = static_cast<double>(false_matches.size());
  if (events == 0 || events == trials || n < 3) {
    const double rate = (events + 0.5) / (trials + 1);
    return {.share = n, .mean = rate, .variance = 0, .pair_variance = 2 * rate * (1 - rate)};
  }
  std::map<std::pair<std::string_view, std::string_view>, double> of_pair;
  std::map<std::string_view, double> of_subject;
  for (const Cell cell : false_matches) {
    const std::string_view a = pairs.probes->subjects[pairs.probe_of(cell)];
    const std::string_view b = pairs.references->subjects[pairs.reference_of(cell)];
    ++of_pair[{std::min(a, b), std::max(a, b)}];
    ++of_subject[a];
    ++of_subject[b];
  }
  const double subject_pairs = n * (n - 1) / 2;
  const double mean = events / subject_pairs;
  const double rate = events / trials;
  const double scale = std::pow(rate / mean, 2);
  const double squares = sum_of_squared_counts(of_pair);
  const double shared = std::max(
      0.0, (sum_of_squared_counts(of_subject) - 2 * squares) / (n * (n - 1) * (n - 2)) - mean * mean);
  const double own = squares / subject_pairs - mean * mean;
  const double independent = rate * (1 - rate) * subject_pairs / trials;
  return {.share = n,
          .mean = rate,
          .variance = 4 * shared * scale,
          .pair_variance = 2 * std::max((own - 2 * shared) * scale, independent)};
}

double fpir_variance(const SystemOutcome& outcome, const Figure& figure) {
  std::vector<ProbeSearch> searches = outcome.searches;
  std::erase_if(searches, [](const ProbeSearch& one) { return one.search.rank != MB_RANK_NO_MATE; });
  std::ranges::stable_sort(searches, {}, [](const ProbeSearch& one) {
    return std::pair(std::isnan(one.search.non_mate_score), -one.search.non_mate_score);
  });
  std::map<std::uint32_t, double> excess;
  for (std::size_t i = 0; i < searches.size(); ++i) {
    const double alarm = i < events_of(figure) ? 1 : 0;
    excess[outcome.pairs->probes->subjects.codes[searches[i].probe]] += alarm - figure.estimate.value;
  }
  return sum_of_squared_counts(excess) / std::pow(static_cast<double>(searches.size()), 2);
}

}  // namespace matchbench::sampling
