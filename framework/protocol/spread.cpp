#include "protocol/spread.hpp"

#include <algorithm>
#include <ranges>

#include "base/buffer.hpp"
#include "matchbench/rate.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

std::vector<Cell> spread_cells(const Roster& roster, Role role, Truth truth, std::uint64_t total,
                               std::uint64_t count) {
  const Pairs& pairs = roster.pairs();
  const auto wanted = [&](Cell cell) {
    const auto status = roster.status(cell);
    return (status.role & role) != 0 && (truth == Truth::any || status.mated == (truth == Truth::mated));
  };
  count = std::min(count, total);
  std::vector<Cell> cells;
  cells.reserve(count);
  if (count >= total / 4) {
    std::uint64_t seen = 0;
    for (Cell cell{0, 0}; cell.row < pairs.rows(); ++cell.row) {
      for (cell.column = 0; cell.column < pairs.columns() && cells.size() < count; ++cell.column) {
        if (wanted(cell) && seen++ == mb::Wide{cells.size()} * total / count) cells.push_back(cell);
      }
    }
    return cells;
  }
  // Steps of 1/p and 1/p^2, p being the plastic number, leave no large gap in a square.
  constexpr std::uint64_t row_step = 0xC13FA9A902A6328FU;
  constexpr std::uint64_t column_step = 0x91E10DA5C79E7B1DU;
  const auto scaled = [](std::uint64_t fraction, std::uint32_t size) {
    return static_cast<std::uint32_t>((mb::Wide{fraction} * size) >> 64U);
  };
  Buffer<std::uint64_t> chosen;
  chosen.reserve(count);
  for (std::uint64_t step = 1; chosen.size() < count;) {
    for (; chosen.size() < count; ++step) {
      const Cell cell{scaled(step * row_step, pairs.rows()), scaled(step * column_step, pairs.columns())};
      if (wanted(cell)) chosen.push_back(std::uint64_t{cell.row} << 32U | cell.column);
    }
    sort_falling(chosen);
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  }
  for (const std::uint64_t packed : std::views::reverse(chosen))
    cells.push_back({static_cast<std::uint32_t>(packed >> 32U), static_cast<std::uint32_t>(packed)});
  return cells;
}

}  // namespace matchbench
