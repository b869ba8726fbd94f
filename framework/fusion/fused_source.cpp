#include "fusion/fused_source.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "stats/scan_kernels.hpp"

namespace matchbench {

FusedSource::FusedSource(Instance rule, std::vector<Input> inputs)
    : rule_(std::move(rule)), inputs_(std::move(inputs)) {
  for (const auto& input : inputs_) names_.push_back(input.name.c_str());
}

mb_columns FusedSource::columns(const std::vector<const double*>& scores, std::size_t count) const {
  return {sizeof(mb_columns), scores.data(), names_.data(), inputs_.size(), count, nullptr};
}

std::vector<const double*> FusedSource::pick_inputs(std::span<const Cell> cells, Buffer<double>& room) const {
  room.resize(cells.size() * inputs_.size());
  std::vector<const double*> starts;
  for (const auto& input : inputs_) {
    const auto scores = std::span(room).subspan(starts.size() * cells.size(), cells.size());
    pick_similarities(*input.source, input.sign, cells, scores);
    starts.push_back(scores.data());
  }
  return starts;
}

std::string FusedSource::fit(std::span<const Cell> cells, std::span<const std::uint8_t> mated) const {
  Buffer<double> room;
  const auto scores = pick_inputs(cells, room);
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
  scratch.wide.resize(tile.size() + stretch * inputs_.size());
  std::vector<const double*> scores(inputs_.size());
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
      apply(columns(scores, count),
            scratch.wide.data() + stretch * inputs_.size() + row * tile.columns + column);
    }
  }
  return {.wide = scratch.wide.data() + stretch * inputs_.size(), .stride = tile.columns};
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
  apply(columns(pick_inputs(cells, room), cells.size()), scores.data());
}

std::uint32_t FusedSource::square() const {
  std::uint32_t side = 0;
  for (const auto& input : inputs_) side = std::max(side, input.source->square());
  return side;
}

}  // namespace matchbench
