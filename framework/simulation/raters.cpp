#include "simulation/raters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "matchbench/simulated.hpp"
#include "protocol/align.hpp"

namespace matchbench {
namespace {

class SimulatedRatings : public ScoreSource {
 public:
  Block read(const Tile& tile, Scratch& /*scratch*/) const override {
    return {.wide = &ratings[tile.column], .stride = tile.columns};
  }
  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::ranges::transform(cells, scores.begin(), [&](Cell cell) { return ratings[cell.column]; });
  }

  std::vector<double> ratings;
};

/// A rater spreads the scale over the likenesses that they see, with a leaning of their own.
void add_ratings_of_one(const SimulatedRaterGroup& group, const Pairs& trials, const Samples& population,
                        mb::Random& random, std::vector<double>& ratings) {
  constexpr double spread_of_raters = 0.15;
  constexpr std::array cuts{1.0, 0.15, -0.15, -1.0};  // In standard deviations from the mean likeness.
  const mb::simulated::Observer observer{
      random.bits(), group.noise * std::exp(spread_of_raters * random.normal()), group.familiar};
  const double leaning = spread_of_raters * random.normal();
  const auto seen = [&](const Samples& side, std::uint32_t row) {
    return mb::simulated::perceive(population.contents[side.rows[row]], observer);
  };
  std::vector<double> likenesses;
  for (std::uint32_t entry = 0; entry < trials.columns(); ++entry) {
    likenesses.push_back(mb::simulated::likeness(seen(*trials.probes, trials.probe[entry]),
                                                 seen(*trials.references, trials.reference[entry])));
  }
  const auto count = static_cast<double>(likenesses.size());
  const double mean = std::accumulate(likenesses.begin(), likenesses.end(), 0.0) / count;
  for (double& likeness : likenesses) likeness -= mean;
  const double deviation =
      std::sqrt(std::inner_product(likenesses.begin(), likenesses.end(), likenesses.begin(), 0.0) / count);
  for (const double likeness : likenesses) {
    const auto missed =
        std::ranges::count_if(cuts, [&](double cut) { return likeness < (cut + leaning) * deviation; });
    ratings.push_back(static_cast<double>(1 + missed));
  }
}

/// `trials` once for each rater. `columns` holds the raters' attributes.
std::shared_ptr<const Pairs> rated_pairs(const Pairs& trials,
                                         std::map<std::string, std::vector<std::string>> columns) {
  const std::size_t raters = columns["rater"].size();
  std::vector<Cell> cells;
  std::vector<std::uint32_t> rater_of;
  std::vector<std::uint32_t> kind_of;
  for (std::uint32_t rater = 0; rater < raters; ++rater) {
    for (std::uint32_t entry = 0; entry < trials.columns(); ++entry) cells.push_back({0, entry});
    for (std::uint32_t kind = 0; kind < trials.kinds.count; ++kind) {
      rater_of.push_back(rater);
      kind_of.push_back(kind);
    }
  }
  auto pairs = std::make_shared<Pairs>(*narrowed(trials, cells).pairs);
  pairs->kind.clear();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    pairs->kind.push_back(
        static_cast<std::uint32_t>(i / trials.columns() * trials.kinds.count + trials.kind_of(cells[i])));
  }
  PairKinds& kinds = pairs->kinds = {.count = kind_of.size()};
  for (const std::uint32_t kind : kind_of) {
    if (!trials.kinds.mated.empty()) kinds.mated.push_back(trials.kinds.mated[kind]);
  }
  for (const auto& [name, labels] : trials.kinds.attributes) kinds.attributes[name] = labels.subset(kind_of);
  for (const auto& [name, labels] : columns) kinds.attributes[name] = Labels::of(labels).subset(rater_of);
  return pairs;
}

}  // namespace

System simulate_raters(const std::string& name, const SimulatedRatersSpec& spec, const Pairs& trials,
                       const Samples& population, std::uint64_t seed) {
  mb::Random random(mb::subseed(mb::subseed(seed, "raters"), name));
  auto source = std::make_shared<SimulatedRatings>();
  std::map<std::string, std::vector<std::string>> columns;
  std::size_t count = 0;
  for (const SimulatedRaterGroup& group : spec.groups) {
    for (std::uint64_t rater = 0; rater < group.raters; ++rater) {
      columns["rater"].push_back(fmt::format("sim{:03}", ++count));
      for (const auto& [attribute, label] : group.labels) columns["rater_" + attribute].push_back(label);
      try {
        add_ratings_of_one(group, trials, population, random, source->ratings);
      } catch (const mb::Refusal& refusal) {
        throw InputError(refusal.what(), group.where);
      }
    }
  }
  return {.name = name,
          .pairs = rated_pairs(trials, std::move(columns)),
          .source = std::move(source),
          .sign = -1,
          .direction_stated = true,
          .decision_threshold = 2};
}

}  // namespace matchbench
