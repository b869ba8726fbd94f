// Scores and screens of embeddings against plain sums, for each instruction set.
#include "embeddings/source.hpp"

#include <hwy/targets.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "matchbench/random.hpp"

namespace matchbench::embeddings {
namespace {

constexpr std::uint32_t row_count = 70;

/// Rows of several lengths. Some are constant or have one large value, which are the worst for a sum's
/// range; some repeat or negate their neighbour; and two fail.
std::vector<std::vector<double>> drawn_rows(std::size_t dimensions, bool wide) {
  mb::Random random(dimensions);
  std::vector rows(row_count, std::vector<double>(dimensions));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double scale = std::exp(random.normal());
    for (std::size_t k = 0; k < dimensions; ++k) {
      double value = scale * (row % 7 == 0 ? 1 : random.normal()) * (row % 7 == 2 && k == 1 ? 300 : 1);
      if (row % 7 == 1 || row % 7 == 3) value = rows[row - 1][k] * (row % 2 == 0 ? 1 : -1);
      rows[row][k] = wide ? value : static_cast<float>(value);
    }
  }
  std::ranges::fill(rows[40], 0);
  rows[53].back() = HUGE_VAL;
  return rows;
}

double naive_score(const std::vector<double>& x, const std::vector<double>& y, Measure measure) {
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  if (!std::isnormal(dot(x, x)) || !std::isnormal(dot(y, y))) return std::nan("");
  if (measure != Measure::euclidean)
    return dot(x, y) / (measure == Measure::dot ? 1 : std::sqrt(dot(x, x) * dot(y, y)));
  std::vector<double> difference(x.size());
  std::ranges::transform(x, y, difference.begin(), std::minus());
  return std::sqrt(dot(difference, difference));
}

struct Fixture {
  Fixture(std::size_t dimensions, bool wide, Measure measure, bool one_set)
      : rows(drawn_rows(dimensions, wide)) {
    Samples samples{.count = row_count};
    samples.rows.resize(row_count);
    std::iota(samples.rows.begin(), samples.rows.end(), 0);
    pairs.probes = pairs.references = std::make_shared<const Samples>(samples);
    pairs.one_set = one_set;
    const Vectors vectors{row_count, dimensions, wide,
                          [&](std::size_t row, double* values) { std::ranges::copy(rows[row], values); }};
    embeddings = std::make_shared<const Embeddings>(vectors, measure, samples.rows);
    source = source_of(embeddings, pairs, true);
    for (Cell cell{tile.row, 0}; cell.row < tile.row + tile.rows; ++cell.row) {
      for (cell.column = tile.column; cell.column < tile.column + tile.columns; ++cell.column) {
        if (!one_set || cell.row < cell.column) cells.push_back(cell);
      }
    }
    scores.resize(cells.size());
    source->pick(cells, scores);
  }

  double at(const Block& block, std::size_t i) const {
    return block.at(cells[i].row - tile.row, cells[i].column - tile.column);
  }

  std::vector<std::vector<double>> rows;
  Pairs pairs;
  std::shared_ptr<const Embeddings> embeddings;
  std::shared_ptr<const ScoreSource> source;
  Tile tile{3, 60, 5, 64};
  std::vector<Cell> cells;
  std::vector<double> scores;
};

bool same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void check_exact(const Fixture& fixture, Measure measure) {
  Scratch scratch;
  const Block block = fixture.source->read(fixture.tile, scratch);
  Pairs list = fixture.pairs;
  list.listed = true;
  for (const Cell cell : fixture.cells) {
    list.probe.push_back(cell.row);
    list.reference.push_back(cell.column);
  }
  const auto listed = source_of(fixture.embeddings, list, true);
  const Block entries = listed->read({0, 1, 0, list.columns()}, scratch);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < fixture.cells.size(); ++i) {
    const double score = fixture.scores[i];
    wrong += same(fixture.at(block, i), score) && same(entries.at(0, i), score) ? 0 : 1;
    if (i % 13 != 0) continue;
    const auto& x = fixture.rows[fixture.cells[i].row];
    const auto& y = fixture.rows[fixture.cells[i].column];
    const double size = measure == Measure::dot ? naive_score(x, x, measure) + naive_score(y, y, measure) : 1;
    const double expected = naive_score(x, y, measure);
    wrong +=
        same(score, expected) || std::abs(score - expected) <= 2e-6 * (size + std::abs(expected)) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

/// Every row's floor is one of its own scores, so a bound that is at all too low loses a pair.
void check_screen(const Fixture& fixture, double sign) {
  std::vector<double> row_floors(fixture.tile.rows, HUGE_VAL);
  std::vector<double> column_floors(fixture.tile.columns, HUGE_VAL);
  for (std::size_t i = 0; i < fixture.cells.size(); ++i) {
    const Cell cell = fixture.cells[i];
    double& floor = cell.column % 9 == 0 ? column_floors[cell.column - fixture.tile.column]
                                         : row_floors[cell.row - fixture.tile.row];
    if (!std::isnan(fixture.scores[i]))
      floor = std::isinf(floor) ? sign * fixture.scores[i] : std::max(floor, sign * fixture.scores[i]);
  }
  std::vector<ScoredCell> hits;
  fixture.source->read_above(fixture.tile, {sign, HUGE_VAL, row_floors, column_floors}, hits);
  std::map<Cell, double> found;
  for (const auto& hit : hits) found[hit.cell] = hit.score;
  CHECK(found.size() == hits.size());
  CHECK(hits.size() < fixture.cells.size() * 3 / 4);
  std::size_t lost = 0;
  for (std::size_t i = 0; i < fixture.cells.size(); ++i) {
    const Cell cell = fixture.cells[i];
    const double floor =
        std::min(row_floors[cell.row - fixture.tile.row], column_floors[cell.column - fixture.tile.column]);
    if (!(sign * fixture.scores[i] < floor))
      lost += found.contains(cell) && same(found[cell], fixture.scores[i]) ? 0 : 1;
  }
  CHECK(lost == 0);
}

}  // namespace

TEST_CASE("a pair has one score however it is read, and sketches bound it") {
  const auto measure = GENERATE(Measure::cosine, Measure::dot, Measure::euclidean);
  const std::size_t dimensions = GENERATE(5, 100, 512, 1100);
  const bool one_set = GENERATE(false, true);
  std::vector<double> first;
  // Every set up to the widest, then up to AVX2.
  for (const std::int64_t disabled : {std::int64_t{0}, std::int64_t{HWY_AVX2 - 1}}) {
    CAPTURE(measure, dimensions, one_set, disabled);
    hwy::DisableTargets(disabled);
    const Fixture fixture(dimensions, dimensions == 100, measure, one_set);
    if (first.empty()) first = fixture.scores;
    CHECK(std::ranges::equal(first, fixture.scores, same));
    check_exact(fixture, measure);
    const double sign = measure == Measure::euclidean ? -1 : 1;
    if (fixture.source->screens(sign)) check_screen(fixture, sign);
  }
  hwy::DisableTargets(0);
}

}  // namespace matchbench::embeddings
