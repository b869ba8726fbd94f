// A fusion's scores, made from its inputs' as they are read.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/plugins.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

class FusedSource : public ScoreSource {
 public:
  struct Input {
    std::string name;
    std::shared_ptr<const ScoreSource> source;
    double sign;
  };

  FusedSource(Instance rule, std::vector<Input> inputs);

  /// `mated` is empty unless the rule learns from labels.
  std::string fit(std::span<const Cell> cells, std::span<const std::uint8_t> mated) const;
  void load(const std::string& model);

  std::vector<const ScoreSource*> inputs() const override;
  Block combine(const Tile& tile, std::span<const Block> blocks, Scratch& scratch) const override;
  Block read(const Tile& tile, Scratch& scratch) const override;
  void pick(std::span<const Cell> cells, std::span<double> scores) const override;
  std::uint32_t square() const override;

 private:
  /// Fills `room` with the inputs' similarities, and gives where each input's start.
  std::vector<const double*> pick_inputs(std::span<const Cell> cells, Buffer<double>& room) const;
  mb_columns columns(const std::vector<const double*>& scores, std::size_t count) const;
  void apply(const mb_columns& columns, double* fused) const;

  Instance rule_;
  std::vector<Input> inputs_;
  std::vector<const char*> names_;
};

}  // namespace matchbench
