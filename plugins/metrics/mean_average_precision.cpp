#include <vector>

#include "searches.hpp"

namespace identification {

class MeanAveragePrecision {
 public:
  static constexpr auto name = "mean_average_precision";
  static constexpr auto help = R"(How well searches put all of their mated references first

Each probe ranks the references, not their subjects. At each of its mated references, the
precision is the share of mated ones among those that rank as well or better. `map` is the mean
over probes of their mean precision. `minp` is the mean of the precision at the last mate (Ye et
al., "Deep learning for person re-identification: a survey and outlook").

A mate whose comparison failed has a precision of 0, and a probe with no mate is skipped. The
interval resamples the gallery's people as well as the probes'.)";
  static constexpr std::array outputs{
      mb::proportion_output("map", MB_OUTPUT_OF_MATED_SEARCHES, mb::Better::higher),
      mb::proportion_output("minp", MB_OUTPUT_OF_MATED_SEARCHES), mb::count_output("searches"),
      mb::count_output("searches_without_mate")};

  static mb::Needs needs() { return {.flags = MB_NEEDS_SEARCHES | MB_NEEDS_RANKINGS}; }

  static void describe(const mb::Describer& about) {
    about.heading("retrieval");
    about.output(
        {.name = "map",
         .label = "mAP",
         .long_label = "mean average precision",
         .meaning = "how well a search puts every sample of the right person before those of others"});
    about.output({.name = "minp",
                  .label = "mINP",
                  .long_label = "mean inverse negative penalty",
                  .meaning = "the share of right samples among those looked at until the last one is found"});
    about.series({.name = "precision",
                  .title = "Precision and recall",
                  .explanation =
                      "Going down a search's list until this share of the right person's samples is "
                      "found, the share of the list so far that is right, averaged over searches. "
                      "The area under a curve is its mAP.",
                  .x = {.label = "Recall", .unit = mb::Unit::percent},
                  .y = {.label = "Precision", .unit = mb::Unit::percent}});
  }

  static std::array<mb::Figure, 4> evaluate(const mb::Evidence& seen) {
    const Searches searches(seen.searches);
    const auto total = static_cast<double>(count(searches.mated));
    const auto without_mate = static_cast<double>(count(searches.non_mated));
    if (total == 0)
      return {mb::undefined(no_mated_searches), mb::undefined(no_mated_searches), 0, without_mate};
    double precisions = 0;
    double last_precisions = 0;
    for (std::size_t search = 0; search < searches.mated.size(); ++search) {
      const double weight = searches.mated[search].weight;
      if (weight == 0) continue;
      const auto ranks = seen.ranks(search);
      double sum = 0;
      for (std::size_t mate = 0; mate < ranks.size(); ++mate) sum += precision_at(ranks, mate);
      precisions += weight * (sum / static_cast<double>(ranks.size()));
      last_precisions += weight * precision_at(ranks, ranks.size() - 1);
    }
    if (seen.takes_series()) record_curve(seen, searches.mated.size());
    return {precisions / total, last_precisions / total, total, without_mate};
  }

 private:
  static double precision_at(std::span<const std::uint32_t> ranks, std::size_t mate) {
    return ranks[mate] == MB_RANK_MISSED ? 0 : static_cast<double>(mate + 1) / ranks[mate];
  }

  static void record_curve(const mb::Evidence& seen, std::size_t searches) {
    constexpr std::size_t points = 100;
    std::vector<double> recalls(points);
    std::vector<double> precisions(points);
    for (std::size_t search = 0; search < searches; ++search) {
      const auto ranks = seen.ranks(search);
      for (std::size_t point = 0; point < points; ++point)
        precisions[point] += precision_at(ranks, ((point + 1) * ranks.size() - 1) / points);
    }
    for (std::size_t point = 0; point < points; ++point) {
      recalls[point] = static_cast<double>(point + 1) / points;
      precisions[point] /= static_cast<double>(searches);
    }
    seen.series("precision", recalls, precisions);
  }
};

}  // namespace identification

MATCHBENCH_PLUGINS(identification::MeanAveragePrecision)
