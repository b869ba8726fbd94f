#include "fusion/ranks.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "base/context.hpp"
#include "dataset/matrix_scores.hpp"

namespace matchbench {

void check_rankable(const SystemSpec& spec, const Pairs& pairs, std::size_t systems, std::uint64_t memory) {
  if (pairs.one_set) {
    throw InputError(
        fmt::format("`{}` ranks each probe's references, but here one set is compared with itself",
                    spec.name),
        spec.where, "set them apart, as with `pairs: {probe: {role: query}, reference: {role: gallery}}`");
  }
  if (pairs.listed && (!pairs.has_sample_ids() || pairs.probes->count >= pairs.columns())) {
    throw InputError(
        fmt::format("`{}` ranks each probe's references, but no probe is known to have several", spec.name),
        spec.where,
        "give the samples' ids, as the columns `probe_id` and `reference_id`, or fuse the scores");
  }
  const std::uint64_t bytes = std::uint64_t{pairs.rows()} * pairs.columns() * systems * sizeof(double);
  if (bytes > memory) {
    throw InputError(fmt::format("the ranks of `{}` need {} MiB", spec.name, (bytes >> 20U) + 1), spec.where,
                     "evaluate fewer probes, or raise --memory");
  }
}

std::shared_ptr<const ScoreSource> ranked(const ScoreSource& source, double sign, const Roster& roster) {
  const Pairs& pairs = roster.pairs();
  std::vector<std::vector<Cell>> entries(pairs.probes->count);
  for (Cell cell{0, 0}; pairs.listed && cell.column < pairs.columns(); ++cell.column)
    entries[pairs.probe_of(cell)].push_back(cell);
  Buffer<double> ranks(std::size_t{pairs.rows()} * pairs.columns());
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(entries.size()), [&](std::uint32_t probe) {
    throw_if_cancelled();
    std::vector<Cell> cells = std::move(entries[probe]);
    for (Cell cell{probe, 0}; !pairs.listed && cell.column < pairs.columns(); ++cell.column)
      cells.push_back(cell);
    Buffer<double> scores(cells.size());
    source.pick(cells, scores);
    std::vector<double> counted;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!std::isnan(scores[i]) && roster.status(cells[i]).role != 0) counted.push_back(sign * scores[i]);
    }
    std::ranges::sort(counted, std::greater());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto tied = std::ranges::equal_range(counted, sign * scores[i], std::greater());
      const double rank =
          static_cast<double>(tied.begin() - counted.begin()) + static_cast<double>(tied.size() + 1) / 2;
      ranks[std::size_t{cells[i].row} * pairs.columns() + cells[i].column] =
          std::isnan(scores[i]) ? undefined : -rank;
    }
  });
  return std::make_shared<MatrixScores>(std::move(ranks), pairs.rows());
}

}  // namespace matchbench
