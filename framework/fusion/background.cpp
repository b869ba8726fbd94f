#include "fusion/background.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/context.hpp"
#include "fusion/highest_scores.hpp"
#include "protocol/align.hpp"

namespace matchbench {
namespace {

using SideSummaries = Summaries::value_type;

/// Gathers one side's summaries, from many threads at once.
class Summarizer {
 public:
  Summarizer(const Instance& rule, const ScoreSource& source, double sign, std::size_t samples)
      : numbers(rule.calls<mb_fusion>().summary_size, std::vector(samples, undefined)),
        rule_(rule),
        finders_(std::cref(source), sign, depth_of(rule)) {}

  /// For the samples from `first` on, whose scores are a tile's rows or one row that was picked.
  template <class Scores>
  void add(std::size_t first, const Scores& scores) {
    throw_if_cancelled();
    HighestScores& finder = finders_.local();
    std::vector<double> summary(numbers.size());
    const auto take = [&](std::size_t row, std::span<double> highest) {
      mb_message message{};
      rule_.check(rule_.calls<mb_fusion>().summarize(rule_.self(), highest.data(), highest.size(),
                                                     summary.data(), &message),
                  message);
      for (std::size_t i = 0; i < summary.size(); ++i) numbers[i][first + row] = summary[i];
    };
    tbb::this_task_arena::isolate([&] { finder.find(scores, take); });
  }

  SideSummaries numbers;

 private:
  static std::size_t depth_of(const Instance& rule) {
    const auto depth = rule.calls<mb_fusion>().summary_depth;
    return depth != nullptr ? std::clamp<std::size_t>(depth(rule.self()), 1, UINT32_MAX) : UINT32_MAX;
  }

  const Instance& rule_;
  tbb::enumerable_thread_specific<HighestScores> finders_;
};

/// Each row of a grid whose columns are the background. Whole tiles are much faster than single pairs.
SideSummaries summarize_rows(const Instance& rule, const BackgroundScores& scores, double sign) {
  const Pairs& grid = *scores.pairs;
  Summarizer summarizer(rule, *scores.source, sign, grid.rows());
  const std::uint32_t height =
      std::clamp((1U << 22U) / grid.columns(), 1U, scores.source->screens(sign) ? 96U : 192U);
  tbb::parallel_for(0U, grid.rows(), height, [&](std::uint32_t first) {
    summarizer.add(first, Tile{first, std::min(height, grid.rows() - first), 0, grid.columns()});
  });
  return std::move(summarizer.numbers);
}

/// For each sample of one side of a list, its entries against the `chosen` samples of the other.
std::vector<std::vector<Cell>> background_entries(const Pairs& pairs, const std::vector<bool>& chosen,
                                                  bool of_references) {
  std::vector<std::vector<Cell>> entries((of_references ? pairs.references : pairs.probes)->count);
  for (Cell cell{0, 0}; cell.column < pairs.columns(); ++cell.column) {
    const std::uint32_t probe = pairs.probe_of(cell);
    const std::uint32_t reference = pairs.reference_of(cell);
    if ((!of_references || pairs.one_set) && chosen[reference]) entries[probe].push_back(cell);
    if ((of_references || pairs.one_set) && chosen[probe]) entries[reference].push_back(cell);
  }
  return entries;
}

/// One side of recorded scores, among which some samples of the other side are the background.
SideSummaries summarize_recorded(const Instance& rule, const BackgroundScores& scores, double sign,
                                 const Condition& background, bool of_references) {
  const Pairs& pairs = *scores.pairs;
  const Samples& own = of_references ? *pairs.references : *pairs.probes;
  const std::vector<bool> chosen =
      rows_meeting_if_known(background, of_references ? *pairs.probes : *pairs.references);
  std::vector<std::uint32_t> others;
  for (std::uint32_t row = 0; row < chosen.size(); ++row) {
    if (chosen[row]) others.push_back(row);
  }
  if (others.empty()) {
    throw InputError(std::string("no ") + (of_references ? "probe" : "reference") +
                         " of these scores is a background sample",
                     background.front().attribute.where,
                     "the scores must hold the background samples both as probes and as references");
  }
  const auto entries =
      pairs.listed ? background_entries(pairs, chosen, of_references) : std::vector<std::vector<Cell>>();
  Summarizer summarizer(rule, *scores.source, sign, own.count);
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(own.count), [&](std::uint32_t sample) {
    if (pairs.one_set && chosen[sample]) return;
    std::vector<Cell> cells = pairs.listed ? entries[sample] : std::vector<Cell>();
    for (const std::uint32_t other : std::span(others).first(pairs.listed ? 0 : others.size())) {
      const bool swapped = pairs.one_set ? other < sample : of_references;
      cells.push_back(swapped ? Cell{other, sample} : Cell{sample, other});
    }
    Buffer<double> row(cells.size());
    scores.source->pick(cells, row);
    summarizer.add(sample, row);
  });
  return std::move(summarizer.numbers);
}

/// Each sample's row in `from`, or `no_index`. Both are parts of the sample table.
std::vector<std::uint32_t> places_by_row(const Samples& from, const Samples& to) {
  std::vector<std::uint32_t> place_of(std::ranges::max(from.rows) + std::size_t{1}, no_index);
  for (std::uint32_t place = 0; place < from.count; ++place) place_of[from.rows[place]] = place;
  std::vector<std::uint32_t> places;
  for (const std::uint32_t row : to.rows) places.push_back(row < place_of.size() ? place_of[row] : no_index);
  return places;
}

SideSummaries carried(const SideSummaries& summaries, std::span<const std::uint32_t> places) {
  SideSummaries result;
  for (const auto& numbers : summaries) {
    auto& own = result.emplace_back();
    for (const std::uint32_t place : places) own.push_back(place == no_index ? undefined : numbers[place]);
  }
  return result;
}

}  // namespace

std::shared_ptr<const Pairs> pairs_against_background(const Samples& table, const Pairs& pairs,
                                                      const Condition& background) {
  const std::vector<bool> chosen = rows_meeting(background, table);
  std::vector<bool> used(table.count);
  for (const auto& side : {pairs.probes, pairs.references}) {
    for (const std::uint32_t row : side->rows) used[row] = true;
  }
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> columns;
  for (std::uint32_t row = 0; row < table.count; ++row) {
    if (chosen[row] || used[row]) (chosen[row] ? columns : rows).push_back(row);
  }
  if (rows.empty() || columns.size() < 2) {
    throw InputError("`background` must hold at least two samples, and leave some to evaluate",
                     background.front().attribute.where);
  }
  // Backgrounds are often listed by sex or language, and their first samples are to stand for all.
  std::ranges::sort(columns, {}, [](std::uint32_t row) { return row * 0x9E3779B9U; });
  return std::make_shared<Pairs>(Pairs{.probes = std::make_shared<Samples>(table.subset(rows)),
                                       .references = std::make_shared<Samples>(table.subset(columns))});
}

Summaries summarize_background(const Instance& rule, const BackgroundScores& scores, double sign,
                               const Condition& background, const Pairs& pairs) {
  const Location& where = background.front().attribute.where;
  const Pairs& held = *scores.pairs;
  if (scores.made_for_it) {
    const SideSummaries rows = summarize_rows(rule, scores, sign);
    const auto places = [&](const Samples& side) {
      return side.rows.empty() ? sample_places(*held.probes, side, where) : places_by_row(*held.probes, side);
    };
    return {carried(rows, places(*pairs.probes)), carried(rows, places(*pairs.references))};
  }
  const SideSummaries probes = summarize_recorded(rule, scores, sign, background, false);
  return {carried(probes, sample_places(*held.probes, *pairs.probes, where)),
          carried(held.one_set ? probes : summarize_recorded(rule, scores, sign, background, true),
                  sample_places(*held.references, *pairs.references, where))};
}

}  // namespace matchbench
