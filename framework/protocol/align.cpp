// Subsets of a set of pairs. Joins of two sets are in join.cpp and merge.cpp.
#include "protocol/align.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include "base/text.hpp"

namespace matchbench {
namespace {

class AlignedSource : public ScoreSource {
 public:
  AlignedSource(std::shared_ptr<const ScoreSource> source, std::shared_ptr<const Alignment> alignment)
      : source_(std::move(source)), alignment_(std::move(alignment)) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.wide.resize(tile.size());
    Buffer<Cell> cells(tile.columns);
    for (std::uint32_t row = 0; row < tile.rows; ++row) {
      for (std::uint32_t column = 0; column < tile.columns; ++column)
        cells[column] = {tile.row + row, tile.column + column};
      pick(cells, std::span(scratch.wide).subspan(std::size_t{row} * tile.columns, tile.columns));
    }
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    Buffer<Cell> present(cells.size());
    std::size_t count = 0;
    for (const Cell cell : cells) {
      present[count] = origin(cell);
      count += present[count].column != no_index ? 1 : 0;
    }
    source_->pick(std::span(present).first(count), scores.first(count));
    for (std::size_t i = cells.size(); i > count; --i) {
      scores[i - 1] = origin(cells[i - 1]).column != no_index ? scores[--count]
                                                              : std::numeric_limits<double>::quiet_NaN();
    }
  }

 private:
  Cell origin(Cell cell) const {
    const Alignment& alignment = *alignment_;
    if (alignment.pairs->listed) return alignment.cells[cell.column];
    const std::uint32_t row = alignment.rows[cell.row];
    const std::uint32_t column = alignment.columns[cell.column];
    if (row == no_index || (alignment.folded && row == column)) return {no_index, no_index};
    return alignment.folded ? Cell{std::min(row, column), std::max(row, column)} : Cell{row, column};
  }

  std::shared_ptr<const ScoreSource> source_;
  std::shared_ptr<const Alignment> alignment_;
};

std::vector<std::uint32_t> chosen_rows(const std::vector<bool>& chosen) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < chosen.size(); ++row) {
    if (chosen[row]) rows.push_back(row);
  }
  return rows;
}

Alignment restricted_grid(const Pairs& pairs, const std::vector<bool>& probes,
                          const std::vector<bool>& references) {
  Alignment alignment{
      .rows = chosen_rows(probes), .columns = chosen_rows(references), .folded = pairs.one_set};
  auto grid = std::make_shared<Pairs>();
  grid->one_set = pairs.one_set && probes == references;
  grid->probes = std::make_shared<Samples>(pairs.probes->subset(alignment.rows));
  grid->references =
      grid->one_set ? grid->probes : std::make_shared<Samples>(pairs.references->subset(alignment.columns));
  alignment.pairs = std::move(grid);
  return alignment;
}

std::shared_ptr<Pairs> list_of(const Pairs& pairs, std::span<const Cell> cells) {
  auto list = std::make_shared<Pairs>(Pairs{.probes = pairs.probes,
                                            .references = pairs.references,
                                            .listed = true,
                                            .one_set = pairs.one_set,
                                            .kinds = pairs.kinds});
  for (const Cell cell : cells) {
    list->probe.push_back(pairs.probe_of(cell));
    list->reference.push_back(pairs.reference_of(cell));
    if (!pairs.kind.empty()) list->kind.push_back(pairs.kind_of(cell));
    if (!pairs.pair_ids.empty()) list->pair_ids.push_back(pairs.pair_ids[cell.column]);
  }
  return list;
}

}  // namespace

std::uint64_t Alignment::absent() const {
  if (pairs->listed) return std::ranges::count(cells, no_index, &Cell::column);
  const auto present = [](const auto& side) -> std::uint64_t {
    return side.size() - std::ranges::count(side, no_index);
  };
  const auto count = [&](std::uint64_t r, std::uint64_t c) {
    return pairs->one_set ? r * (r - 1) / 2 : r * c;
  };
  return count(rows.size(), columns.size()) - count(present(rows), present(columns));
}

std::shared_ptr<const ScoreSource> aligned(std::shared_ptr<const ScoreSource> source,
                                           std::shared_ptr<const Alignment> alignment) {
  return std::make_shared<AlignedSource>(std::move(source), std::move(alignment));
}

Alignment narrowed(const Pairs& pairs, std::vector<Cell> cells) {
  auto list = list_of(pairs, cells);
  return {.pairs = std::move(list), .cells = std::move(cells)};
}

Alignment restricted(const Pairs& pairs, const Condition& probe, const Condition& reference,
                     const Condition& whole) {
  // A test on whole pairs of an attribute of samples must hold on both sides.
  std::array conditions{probe, reference};
  Condition of_kinds;
  for (const auto& test : whole) {
    if (pairs.kinds.attributes.contains(test.attribute.name)) {
      of_kinds.push_back(test);
    } else {
      for (auto& condition : conditions) condition.push_back(test);
    }
  }
  const auto probes = rows_meeting(conditions[0], *pairs.probes);
  const auto references = rows_meeting(conditions[1], *pairs.references);
  if (!pairs.listed) return restricted_grid(pairs, probes, references);

  const auto kinds =
      rows_meeting(of_kinds, {.count = pairs.kinds.count, .attributes = pairs.kinds.attributes});
  // Sides that differ unfold one set against itself: a pair stands for each way round that it qualifies.
  const bool unfolds = pairs.one_set && probes != references;
  std::vector<Cell> cells;
  std::vector<std::size_t> swapped;
  for (Cell cell{0, 0}; cell.column < pairs.columns(); ++cell.column) {
    if (!kinds[pairs.kind_of(cell)]) continue;
    if (probes[pairs.probe_of(cell)] && references[pairs.reference_of(cell)]) cells.push_back(cell);
    if (unfolds && probes[pairs.reference_of(cell)] && references[pairs.probe_of(cell)]) {
      swapped.push_back(cells.size());
      cells.push_back(cell);
    }
  }
  auto list = list_of(pairs, cells);
  list->one_set = pairs.one_set && !unfolds;
  for (const auto entry : swapped) std::swap(list->probe[entry], list->reference[entry]);
  return {.pairs = std::move(list), .cells = std::move(cells)};
}

std::string mirror_remark(const std::string& system, const Alignment& alignment, const std::string& other) {
  return fmt::format(
      "`{}` has {} pairs only with probe and reference the other way round than {} has them; those scores "
      "are used.",
      system, with_commas(alignment.mirrored), other);
}

}  // namespace matchbench
