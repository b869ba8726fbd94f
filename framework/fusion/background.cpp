#include "fusion/background.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/context.hpp"
#include "protocol/align.hpp"

namespace matchbench {
namespace {

using SideSummaries = Summaries::value_type;

/// Gathers one side's summaries.
class Summarizer {
 public:
  Summarizer(const Instance& rule, double sign, std::size_t samples)
      : numbers(rule.calls<mb_fusion>().summary_size, std::vector(samples, undefined)),
        rule_(rule),
        sign_(sign) {}

  /// From many threads at once.
  void add(std::size_t sample, std::span<double> scores) {
    for (double& score : scores.first(sign_ < 0 ? scores.size() : 0)) score = -score;
    std::vector<double> summary(numbers.size());
    mb_message message{};
    rule_.check(rule_.calls<mb_fusion>().summarize(rule_.self(), scores.data(), scores.size(), summary.data(),
                                                   &message),
                message);
    for (std::size_t i = 0; i < summary.size(); ++i) numbers[i][sample] = summary[i];
  }

  SideSummaries numbers;

 private:
  const Instance& rule_;
  double sign_;
};

/// Each row of a grid whose columns are the background. Whole tiles are much faster than single pairs.
SideSummaries summarize_rows(const Instance& rule, const BackgroundScores& scores, double sign) {
  const Pairs& grid = *scores.pairs;
  Summarizer summarizer(rule, sign, grid.rows());
  const std::uint32_t height = std::clamp((1U << 21U) / grid.columns(), 1U, 192U);
  tbb::enumerable_thread_specific<Scratch> scratches;
  tbb::parallel_for(0U, grid.rows(), height, [&](std::uint32_t first) {
    throw_if_cancelled();
    const Tile tile{first, std::min(height, grid.rows() - first), 0, grid.columns()};
    const Block block =
        tbb::this_task_arena::isolate([&] { return scores.source->read(tile, scratches.local()); });
    Buffer<double> row(tile.columns);
    for (std::size_t i = 0; i < tile.rows; ++i) {
      if (block.wide != nullptr) {
        std::copy_n(block.wide + i * block.stride, row.size(), row.begin());
      } else {
        std::copy_n(block.narrow + i * block.stride, row.size(), row.begin());
      }
      summarizer.add(first + i, row);
    }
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
  Summarizer summarizer(rule, sign, own.count);
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(own.count), [&](std::uint32_t sample) {
    throw_if_cancelled();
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

SideSummaries carried(const SideSummaries& summaries, const Samples& from, const Samples& to,
                      const Location& where) {
  const auto places = sample_places(from, to, where);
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
  return std::make_shared<Pairs>(Pairs{.probes = std::make_shared<Samples>(table.subset(rows)),
                                       .references = std::make_shared<Samples>(table.subset(columns))});
}

Summaries summarize_background(const Instance& rule, const BackgroundScores& scores, double sign,
                               const Condition& background, const Pairs& pairs) {
  const Location& where = background.front().attribute.where;
  const Pairs& held = *scores.pairs;
  const SideSummaries probes = scores.made_for_it ? summarize_rows(rule, scores, sign)
                                                  : summarize_recorded(rule, scores, sign, background, false);
  return {carried(probes, *held.probes, *pairs.probes, where),
          scores.made_for_it || held.one_set
              ? carried(probes, *held.probes, *pairs.references, where)
              : carried(summarize_recorded(rule, scores, sign, background, true), *held.references,
                        *pairs.references, where)};
}

}  // namespace matchbench
