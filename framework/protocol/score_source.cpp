#include "protocol/score_source.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace matchbench {

void pick_similarities(const ScoreSource& source, double sign, std::span<const Cell> cells,
                       std::span<double> scores) {
  constexpr std::size_t batch = 2048;
  tbb::parallel_for(std::size_t{0}, cells.size(), batch, [&](std::size_t first) {
    const std::size_t count = std::min(batch, cells.size() - first);
    source.pick(cells.subspan(first, count), scores.subspan(first, count));
    for (double& score : scores.subspan(first, count)) score *= sign;
  });
}

Buffer<double> pick_similarities(const ScoreSource& source, double sign, std::span<const Cell> cells) {
  Buffer<double> scores(cells.size());
  pick_similarities(source, sign, cells, scores);
  return scores;
}

}  // namespace matchbench
