// Scores that a cheap matcher computes as they are read.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "matching/kinds.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// One side's templates, with the usable ones packed together so that a range of them goes out in one call.
struct PackedSide {
  std::vector<mb_bytes> templates;
  std::vector<std::uint32_t> owners;     ///< Each one's position on the side.
  std::vector<std::uint32_t> before{0};  ///< For each position and the end, how many come before it.

  PackedSide(const TemplateTable& table, const Samples& side, std::uint32_t role) {
    for (std::uint32_t i = 0; i < side.count; ++i) {
      if (const Template* usable = table.usable({role, side.rows[i]})) {
        templates.push_back(usable->bytes);
        owners.push_back(i);
      }
      before.push_back(static_cast<std::uint32_t>(templates.size()));
    }
  }

  bool has(std::uint32_t position) const { return before[position + 1] != before[position]; }
  mb_bytes at(std::uint32_t position) const { return templates[before[position]]; }

  struct Range {
    std::span<const mb_bytes> templates;
    std::span<const std::uint32_t> owners;
  };
  Range range(std::uint32_t first, std::uint32_t count) const {
    const std::size_t size = before[first + count] - before[first];
    return {std::span(templates).subspan(before[first], size),
            std::span(owners).subspan(before[first], size)};
  }
};

class DirectSource : public ScoreSource {
 public:
  DirectSource(std::shared_ptr<const Instance> matcher, std::shared_ptr<const TemplateTable> table,
               std::shared_ptr<const Pairs> pairs)
      : matcher_(std::move(matcher)),
        table_(std::move(table)),
        pairs_(std::move(pairs)),
        probes_(*table_, *pairs_->probes, MB_ROLE_PROBE),
        references_(*table_, *pairs_->references, MB_ROLE_REFERENCE) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    if (scratch.wide.size() < tile.size()) scratch.wide.resize(tile.size());
    const std::span scores(scratch.wide.data(), tile.size());
    if (pairs_->listed || !read_block(tile, scores)) pick(cells_of(tile), scores);
    return {nullptr, scores.data(), tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    constexpr std::size_t batch = 4096;
    for (std::size_t first = 0; first < cells.size(); first += batch) {
      const std::size_t count = std::min(batch, cells.size() - first);
      pick_batch(cells.subspan(first, count), scores.subspan(first, count));
    }
  }

  std::uint32_t square() const override { return pairs_->listed ? 0 : 1024; }
  bool screens(double /*sign*/) const override { return !pairs_->listed && calls().compare_above != nullptr; }

  void read_above(const Tile& tile, const Floors& floors, std::vector<ScoredCell>& hits) const override {
    // The ABI takes one floor, so it gets the most lenient.
    double floor = floors.all;
    for (const auto side : {floors.rows, floors.columns}) {
      for (const double own : side) floor = std::min(floor, own);
    }
    const auto probes = probes_.range(tile.row, tile.rows);
    const auto references = references_.range(tile.column, tile.columns);
    if (probes.owners.size() * references.owners.size() != tile.size()) add_unusable(tile, hits);
    if (probes.owners.empty() || references.owners.empty()) return;
    std::string written;
    const mb_sink sink = sink_into(written);
    mb_message message{};
    matcher_->check(calls().compare_above(matcher_->self(), probes.templates.data(), probes.templates.size(),
                                          references.templates.data(), references.templates.size(),
                                          floors.sign * floor, &sink, &message),
                    message);
    for (const mb_hit& hit : unpack_array<mb_hit>(written)) {
      if (hit.probe >= probes.owners.size() || hit.reference >= references.owners.size()) {
        throw std::runtime_error("a matcher's compare_above named a pair outside its block");
      }
      hits.push_back({hit.score, {probes.owners[hit.probe], references.owners[hit.reference]}});
    }
  }

 private:
  const mb_matcher& calls() const { return matcher_->calls<mb_matcher>(); }

  /// False for a refusal, which is then narrowed down to its pairs.
  bool accepted(mb_status status, const mb_message& message) const {
    if (status == MB_REFUSED) return false;
    matcher_->check(status, message);
    return true;
  }

  static std::vector<Cell> cells_of(const Tile& tile) {
    std::vector<Cell> cells;
    cells.reserve(tile.size());
    for (std::uint32_t i = 0; i < tile.rows; ++i) {
      for (std::uint32_t j = 0; j < tile.columns; ++j) cells.push_back({tile.row + i, tile.column + j});
    }
    return cells;
  }

  bool read_block(const Tile& tile, std::span<double> scores) const {
    const auto probes = probes_.range(tile.row, tile.rows);
    const auto references = references_.range(tile.column, tile.columns);
    std::size_t count = probes.owners.size() * references.owners.size();
    mb_message message{};
    if (count > 0 && !accepted(calls().compare(matcher_->self(), probes.templates.data(),
                                               probes.templates.size(), references.templates.data(),
                                               references.templates.size(), scores.data(), &message),
                               message)) {
      return false;
    }
    if (count == tile.size()) return true;
    // Spread the packed scores out in place, from the last.
    std::size_t place = tile.size();
    for (std::uint32_t i = tile.rows; i-- > 0;) {
      for (std::uint32_t j = tile.columns; j-- > 0;) {
        scores[--place] =
            probes_.has(tile.row + i) && references_.has(tile.column + j) ? scores[--count] : undefined;
      }
    }
    return true;
  }

  void add_unusable(const Tile& tile, std::vector<ScoredCell>& hits) const {
    std::vector<std::uint32_t> columns;
    for (std::uint32_t column = tile.column; column < tile.column + tile.columns; ++column) {
      if (!references_.has(column)) columns.push_back(column);
    }
    for (std::uint32_t row = tile.row; row < tile.row + tile.rows; ++row) {
      if (probes_.has(row)) {
        for (const auto column : columns) hits.push_back({undefined, {row, column}});
      } else {
        for (std::uint32_t j = 0; j < tile.columns; ++j) hits.push_back({undefined, {row, tile.column + j}});
      }
    }
  }

  void pick_batch(std::span<const Cell> cells, std::span<double> scores) const {
    const auto usable = [&](Cell cell) {
      return probes_.has(pairs_->probe_of(cell)) && references_.has(pairs_->reference_of(cell));
    };
    std::vector<mb_bytes> probes;
    std::vector<mb_bytes> references;
    probes.reserve(cells.size());
    references.reserve(cells.size());
    for (const Cell cell : cells) {
      if (!usable(cell)) continue;
      probes.push_back(probes_.at(pairs_->probe_of(cell)));
      references.push_back(references_.at(pairs_->reference_of(cell)));
    }
    std::size_t count = probes.size();
    mb_message message{};
    if (count > 0 &&
        !accepted(compare_listed(*matcher_, probes, references, scores.data(), message), message)) {
      for (std::size_t i = 0; i < count; ++i) {
        const auto status =
            compare_listed(*matcher_, {&probes[i], 1}, {&references[i], 1}, &scores[i], message);
        if (!accepted(status, message)) scores[i] = undefined;
      }
    }
    for (std::size_t i = cells.size(); i > count; --i) {
      scores[i - 1] = usable(cells[i - 1]) ? scores[--count] : undefined;
    }
  }

  std::shared_ptr<const Instance> matcher_;
  std::shared_ptr<const TemplateTable> table_;
  std::shared_ptr<const Pairs> pairs_;
  PackedSide probes_, references_;
};

}  // namespace

std::shared_ptr<const ScoreSource> direct_source(std::shared_ptr<const Instance> matcher,
                                                 std::shared_ptr<const TemplateTable> table,
                                                 std::shared_ptr<const Pairs> pairs) {
  return std::make_shared<DirectSource>(std::move(matcher), std::move(table), std::move(pairs));
}

}  // namespace matchbench::matching
