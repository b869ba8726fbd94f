// A fusion's scores, made from its inputs' as they are read.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fusion/background.hpp"
#include "host/plugins.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

class FusedSource : public ScoreSource {
 public:
  struct Input {
    std::string name;
    std::shared_ptr<const ScoreSource> source;
    double sign;
    std::shared_ptr<const Summaries> summaries;  ///< Null unless the rule uses background samples.
  };

  FusedSource(Instance rule, std::shared_ptr<const Pairs> pairs, std::vector<Input> inputs);

  /// One score of one input, and what stands in for it, both in the input's own units.
  struct Replaced {
    std::size_t input;
    double score, by;
  };
  /// `mated` is empty unless the rule learns from labels.
  std::string fit(std::span<const Cell> cells, std::span<const std::uint8_t> mated,
                  std::optional<Replaced> replaced = {}) const;
  void load(const std::string& model);

  std::vector<const ScoreSource*> inputs() const override;
  Block combine(const Tile& tile, std::span<const Block> blocks, Scratch& scratch) const override;
  Block read(const Tile& tile, Scratch& scratch) const override;
  void pick(std::span<const Cell> cells, std::span<double> scores) const override;
  std::uint32_t square() const override;
  /// A rule that rises with its inputs turns their bounds into its own.
  bool screens(double sign) const override;
  void read_above(const Tile& tile, const Floors& floors, std::vector<ScoredCell>& hits) const override;
  Block read_bounds(const Tile& tile, double sign, Scratch& scratch) const override;

 private:
  /// The columns of an mb_columns: the inputs' similarities, and then their summaries.
  using Starts = std::vector<const double*>;

  /// Fills `room` with the columns of `cells`.
  Starts pick_columns(std::span<const Cell> cells, Buffer<double>& room) const;
  /// Sets the summaries' columns for `count` cells of a row from `first` on. `room` has `count` for each.
  void lay_summaries(Cell first, std::size_t count, double* room, Starts& starts) const;
  mb_columns columns(const Starts& starts, std::size_t count) const;
  void apply(const mb_columns& columns, double* fused) const;

  Instance rule_;
  std::shared_ptr<const Pairs> pairs_;
  std::vector<Input> inputs_;
  struct Summary {
    const double* by_sample;
    bool of_reference;
  };
  std::vector<Summary> summaries_;
  std::vector<const char*> names_;
};

}  // namespace matchbench
