#include "fusion/fused_source.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "stats/scan_kernels.hpp"

namespace matchbench {

FusedSource::FusedSource(Instance rule, std::shared_ptr<const Pairs> pairs, std::vector<Input> inputs)
    : rule_(std::move(rule)), pairs_(std::move(pairs)), inputs_(std::move(inputs)) {
  for (const auto& input : inputs_) {
    names_.push_back(input.name.c_str());
    for (std::size_t side = 0; input.summaries && side < 2; ++side) {
      for (const auto& numbers : input.summaries->at(side)) summaries_.push_back({numbers.data(), side == 1});
    }
  }
}

mb_columns FusedSource::columns(const Starts& starts, std::size_t count) const {
  return {sizeof(mb_columns),
          starts.data(),
          names_.data(),
          inputs_.size(),
          count,
          nullptr,
          summaries_.empty() ? nullptr : &starts[inputs_.size()]};
}

FusedSource::Starts FusedSource::pick_columns(std::span<const Cell> cells, Buffer<double>& room) const {
  room.resize(cells.size() * (inputs_.size() + summaries_.size()));
  Starts starts;
  const auto next_column = [&] {
    const auto column = std::span(room).subspan(starts.size() * cells.size(), cells.size());
    starts.push_back(column.data());
    return column;
  };
  for (const auto& input : inputs_) pick_similarities(*input.source, input.sign, cells, next_column());
  for (const Summary& summary : summaries_) {
    std::ranges::transform(cells, next_column().begin(), [&](Cell cell) {
      return summary.by_sample[summary.of_reference ? pairs_->reference_of(cell) : pairs_->probe_of(cell)];
    });
  }
  return starts;
}

void FusedSource::lay_summaries(Cell first, std::size_t count, double* room, Starts& starts) const {
  for (std::size_t k = 0; k < summaries_.size(); ++k) {
    const auto [by_sample, of_reference] = summaries_[k];
    double* column = room + k * count;
    starts[inputs_.size() + k] = column;
    if (pairs_->listed) {
      const std::uint32_t* samples = &(of_reference ? pairs_->reference : pairs_->probe)[first.column];
      for (std::size_t i = 0; i < count; ++i) column[i] = by_sample[samples[i]];
    } else if (of_reference) {
      starts[inputs_.size() + k] = by_sample + first.column;
    } else {
      std::fill_n(column, count, by_sample[first.row]);
    }
  }
}

std::string FusedSource::fit(std::span<const Cell> cells, std::span<const std::uint8_t> mated,
                             std::optional<Replaced> replaced) const {
  Buffer<double> room;
  const auto scores = pick_columns(cells, room);
  if (replaced) {
    const double sign = inputs_[replaced->input].sign;
    std::ranges::replace(std::span(room).subspan(replaced->input * cells.size(), cells.size()),
                         sign * replaced->score, sign * replaced->by);
  }
  mb_columns calibration = columns(scores, cells.size());
  if (!mated.empty()) calibration.mated = mated.data();
  std::string model;
  const mb_sink sink = sink_into(model);
  mb_message message{};
  rule_.check(rule_.calls<mb_fusion>().fit(rule_.self(), &calibration, &sink, &message), message);
  return model;
}

void FusedSource::load(const std::string& model) {
  mb_message message{};
  rule_.check(rule_.calls<mb_fusion>().load(rule_.self(), {model.data(), model.size()}, &message), message);
}

void FusedSource::apply(const mb_columns& columns, double* fused) const {
  mb_message message;
  message.text[0] = 0;
  const mb_status status = rule_.calls<mb_fusion>().apply(rule_.self(), &columns, fused, &message);
  if (status != MB_OK) rule_.check(status, message);
}

Block FusedSource::combine(const Tile& tile, std::span<const Block> blocks, Scratch& scratch) const {
  // Short enough that all inputs' doubles stay in the nearest cache.
  constexpr std::size_t stretch = 512;
  Starts scores(inputs_.size() + summaries_.size());
  scratch.wide.resize(tile.size() + stretch * scores.size());
  for (std::size_t row = 0; row < tile.rows; ++row) {
    for (std::size_t column = 0; column < tile.columns; column += stretch) {
      const std::size_t count = std::min(stretch, tile.columns - column);
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        const Block& block = blocks[i];
        const std::size_t at = row * block.stride + column;
        double* room = scratch.wide.data() + i * stretch;
        scores[i] = room;
        if (block.wide == nullptr) {
          convert_scores(block.narrow + at, count, inputs_[i].sign, room);
        } else if (inputs_[i].sign < 0) {
          convert_scores(block.wide + at, count, inputs_[i].sign, room);
        } else {
          scores[i] = block.wide + at;
        }
      }
      const Cell first{static_cast<std::uint32_t>(tile.row + row),
                       static_cast<std::uint32_t>(tile.column + column)};
      lay_summaries(first, count, scratch.wide.data() + stretch * inputs_.size(), scores);
      apply(columns(scores, count),
            scratch.wide.data() + stretch * scores.size() + row * tile.columns + column);
    }
  }
  return {.wide = scratch.wide.data() + stretch * scores.size(), .stride = tile.columns};
}

std::vector<const ScoreSource*> FusedSource::inputs() const {
  std::vector<const ScoreSource*> sources;
  for (const auto& input : inputs_) sources.push_back(input.source.get());
  return sources;
}

Block FusedSource::read(const Tile& tile, Scratch& scratch) const {
  scratch.inputs.resize(inputs_.size());
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    blocks.push_back(inputs_[i].source->read(tile, scratch.inputs[i]));
  return combine(tile, blocks, scratch);
}

void FusedSource::pick(std::span<const Cell> cells, std::span<double> scores) const {
  if (cells.empty()) return;
  Buffer<double> room;
  apply(columns(pick_columns(cells, room), cells.size()), scores.data());
}

std::uint32_t FusedSource::square() const {
  std::uint32_t side = 0;
  for (const auto& input : inputs_) side = std::max(side, input.source->square());
  return side;
}

bool FusedSource::screens(double sign) const {
  const auto rises = rule_.calls<mb_fusion>().rises;
  return sign > 0 && rises != nullptr && rises(rule_.self()) != 0 &&
         std::ranges::any_of(inputs_, [](const Input& input) { return input.source->screens(input.sign); });
}

Block FusedSource::read_bounds(const Tile& tile, double sign, Scratch& scratch) const {
  if (!screens(sign)) return read(tile, scratch);
  scratch.inputs.resize(inputs_.size());
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < inputs_.size(); ++i)
    blocks.push_back(inputs_[i].source->read_bounds(tile, inputs_[i].sign, scratch.inputs[i]));
  return combine(tile, blocks, scratch);
}

void FusedSource::read_above(const Tile& tile, const Floors& floors, std::vector<ScoredCell>& hits) const {
  // So few rows' bounds stay in the cache.
  constexpr std::uint32_t band = 48;
  std::vector<double> column_floors(tile.columns, floors.all);
  for (std::size_t j = 0; j < floors.columns.size(); ++j)
    column_floors[j] = std::min(floors.all, floors.columns[j]);
  Scratch scratch;
  std::vector<Cell> cells;
  for (std::uint32_t first = 0; first < tile.rows; first += band) {
    const Tile part{tile.row + first, std::min(band, tile.rows - first), tile.column, tile.columns};
    const Block bounds = read_bounds(part, floors.sign, scratch);
    for (std::uint32_t i = 0; i < part.rows; ++i) {
      const std::uint32_t row = part.row + i;
      const double floor = floors.rows.empty() ? floors.all : floors.rows[first + i];
      const double* own = bounds.wide + i * bounds.stride;
      for (auto j = pairs_->one_set ? std::max(row + 1, tile.column) - tile.column : 0; j < tile.columns;
           ++j) {
        if (!(own[j] < std::min(floor, column_floors[j]))) cells.push_back({row, tile.column + j});
      }
    }
  }
  std::vector<double> scores(cells.size());
  pick(cells, scores);
  for (std::size_t i = 0; i < cells.size(); ++i) hits.push_back({scores[i], cells[i]});
}

}  // namespace matchbench
