#include <vector>

#include "matchbench/metric.hpp"

namespace {

using Steps = std::span<const mb_quality_step>;

class ErrorVersusDiscard {
 public:
  static constexpr auto name = "error_versus_discard";
  static constexpr auto help = R"(How fast FNMR falls as samples of low quality are discarded

The threshold stays fixed while mated pairs are discarded from the worst quality up, those of
equal quality together (Schlett et al., "Considerations on the evaluation of biometric quality
assessment algorithms"). No non-mated pairs are needed.

`partial_area` is the area under the steps of FNMR against the share discarded, from 0 to `up_to`.
A measure that knows nothing gives about `up_to` times the FNMR. A cohort discards that share of
its own pairs.

`highest_discarded` is the highest quality that can be discarded without losing more than `up_to`
of all mated pairs, and `discarded` is the share of a cohort's pairs that this one limit takes.
`threshold_from` says on which pairs the limit is set.)";
  static constexpr std::array options{
      mb::number_option("threshold", "the least alike score that is accepted", mb::required),
      mb::number_option("up_to", "the share of the mated pairs to discard", "0.2", 1e-9, 1)};
  static constexpr std::array outputs{
      mb::ratio_output("partial_area", mb::Better::lower),
      mb::proportion_output("discarded", MB_OUTPUT_OF_MATED),
      mb_output{"highest_discarded", MB_OUTPUT_COUNT, 0, -mb::infinity, mb::infinity}};

  explicit ErrorVersusDiscard(const mb::Settings& settings)
      : threshold_(settings.number("threshold")), up_to_(settings.number("up_to")) {}

  mb::Needs needs() const { return {.flags = MB_NEEDS_QUALITY, .thresholds = {&threshold_, 1}}; }

  static void describe(const mb::Describer& about) {
    about.heading("error versus discard");
    about.output({.name = "partial_area",
                  .label = "partial area",
                  .long_label = "area under the error-versus-discard curve",
                  .meaning = "how many false non-matches remain as samples of low quality are discarded"});
    about.output({.name = "discarded",
                  .label = "share discarded",
                  .meaning = "how many of a cohort's mated pairs one limit on quality discards"});
    about.output({.name = "highest_discarded", .label = "highest quality discarded"});
    const char* heading = "Discarding samples of low quality";
    const char* explanation =
        "A pair has the quality of its worse sample. The faster FNMR falls, the better the quality measure. "
        "A cohort above the diagonal loses more of its pairs than others do to the same limit on quality.";
    about.series({.name = "discard",
                  .title = "Error versus discard",
                  .heading = heading,
                  .explanation = explanation,
                  .x = {.label = "Share of mated pairs discarded", .unit = mb::Unit::percent},
                  .y = {.label = "FNMR of the rest", .unit = mb::Unit::percent}});
    about.series({.name = "discarded",
                  .title = "Who is discarded",
                  .heading = heading,
                  .explanation = explanation,
                  .x = {.label = "Share of all mated pairs discarded", .unit = mb::Unit::percent},
                  .y = {.label = "Share of the cohort's discarded", .unit = mb::Unit::percent},
                  .mark = mb::Mark::against_diagonal});
  }

  std::array<mb::Figure, 3> evaluate(const mb::Evidence& seen) const {
    if (seen.qualities.empty() || seen.threshold_qualities.empty()) {
      const auto none = mb::undefined(mb::no_mated_pairs);
      return {none, none, none};
    }
    double area = 0;
    for_each_stair(seen.qualities, [&](double from, double to, double fnmr) { area += (to - from) * fnmr; });
    const double limit = highest_discarded(seen.threshold_qualities, up_to_);
    if (seen.takes_series()) record_curves(seen);
    const char* note = seen.qualities.front().quality == -mb::infinity
                           ? "samples without a quality count as the worst"
                           : nullptr;
    return {
        mb::Figure(area, note), share_up_to(seen.qualities, limit),
        std::isnan(limit) ? mb::undefined("too many pairs share the lowest quality to discard any") : limit};
  }

 private:
  static mb_quality_step total_of(Steps steps) {
    mb_quality_step total{};
    for (const auto& step : steps)
      total.mated += step.mated, total.false_non_matches += step.false_non_matches;
    return total;
  }

  static double share_of(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  }

  /// Calls `visit(from, to, fnmr)` for each stretch of the shares discarded.
  template <class Visit>
  void for_each_stair(Steps steps, const Visit& visit) const {
    mb_quality_step left = total_of(steps);
    const std::uint64_t all = left.mated;
    double from = 0;
    for (auto step = steps.begin(); step != steps.end() && from < up_to_; ++step) {
      const double fnmr = share_of(left.false_non_matches, left.mated);
      left.mated -= step->mated;
      left.false_non_matches -= step->false_non_matches;
      const double to = std::min(share_of(all - left.mated, all), up_to_);
      visit(from, to, fnmr);
      from = to;
    }
  }

  /// The highest quality whose discarding takes no more than `share` of the pairs; NaN if there is none.
  static double highest_discarded(Steps steps, double share) {
    const std::uint64_t all = total_of(steps).mated;
    double limit = mb::nan;
    std::uint64_t gone = 0;
    for (auto step = steps.begin(); step != steps.end() && share_of(gone += step->mated, all) <= share;
         ++step)
      limit = step->quality;
    return limit;
  }

  static double share_up_to(Steps steps, double limit) {
    const auto end =
        std::ranges::partition_point(steps, [&](const auto& step) { return step.quality <= limit; });
    return share_of(total_of({steps.begin(), end}).mated, total_of(steps).mated);
  }

  /// Points closer than a pixel or two are left out.
  void record_curves(const mb::Evidence& seen) const {
    const double finest = up_to_ / 200;
    std::vector<double> x;
    std::vector<double> y;
    for_each_stair(seen.qualities, [&](double from, double to, double fnmr) {
      if (!x.empty() && to - x.back() < finest && to < up_to_) return;
      x.insert(x.end(), {from, to});
      y.insert(y.end(), {fnmr, fnmr});
    });
    seen.series("discard", x, y);
    if (seen.qualities.data() == seen.threshold_qualities.data()) return;
    x = y = {0};
    const std::array totals{total_of(seen.threshold_qualities).mated, total_of(seen.qualities).mated};
    std::array<std::uint64_t, 2> gone{};
    auto own = seen.qualities.begin();
    for (const auto& step : seen.threshold_qualities) {
      for (; own != seen.qualities.end() && own->quality <= step.quality; ++own) gone[1] += own->mated;
      const double share = share_of(gone[0] += step.mated, totals[0]);
      if (share > up_to_) break;
      if (share - x.back() >= finest) x.push_back(share), y.push_back(share_of(gone[1], totals[1]));
    }
    seen.series("discarded", x, y);
  }

  double threshold_, up_to_;
};

}  // namespace

MATCHBENCH_PLUGINS(ErrorVersusDiscard)
