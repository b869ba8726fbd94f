#include "dataset/mirrors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/notes.hpp"
#include "dataset/subjects/disjoint_sets.hpp"
#include "dataset/subjects/subjects.hpp"

namespace matchbench {
namespace {

/// Whether two scores differ by no more than single precision and a printed digit or so explain.
class Rounding {
 public:
  /// The spread of `count` scores sets the tolerance near zero.
  Rounding(std::size_t count, const std::function<double(std::size_t)>& score) {
    constexpr std::size_t most = 1024;
    std::vector<double> some;
    for (std::size_t i = 0; i < std::min(count, most); ++i) {
      const double value = score(count <= most ? i : i * 0x9E3779B97F4A7C15 % count);
      if (std::isfinite(value)) some.push_back(value);
    }
    std::ranges::sort(some);
    // Half the scores may be one sentinel far from the rest, so take the nearer quartile.
    const auto quartile = [&](std::size_t k) { return some[(some.size() - 1) * k / 4]; };
    if (!some.empty()) floor_ = 4e-4 * std::min(quartile(2) - quartile(1), quartile(3) - quartile(2));
  }

  bool operator()(double a, double b) const {
    if (a == b || (std::isnan(a) && std::isnan(b))) return true;
    return std::abs(a - b) <= std::max(floor_, 1e-5 * std::min(std::abs(a), std::abs(b))) &&
           std::isfinite(a - b);
  }

 private:
  double floor_ = 0;
};

/// Each reference's row in a table of the probes followed by the other references.
std::vector<std::uint32_t> rows_in_union(std::span<const std::uint32_t> twins, std::size_t probes) {
  std::vector<std::uint32_t> rows(twins.begin(), twins.end());
  for (auto& row : rows) row = row == Dictionary::absent ? static_cast<std::uint32_t>(probes++) : row;
  return rows;
}

/// `first`, with `second` at `rows`. Where a row has neither, its label is empty.
Labels merged_labels(Labels first, const Labels& second, std::span<const std::uint32_t> rows,
                     std::size_t count) {
  if (first.names.shares(second.names)) {
    first.codes.resize(count);
    for (std::size_t row = 0; row < second.codes.size(); ++row) first.codes[rows[row]] = second.codes[row];
    return first;
  }
  std::vector<std::string_view> texts(count);
  for (std::size_t row = 0; row < first.codes.size(); ++row) texts[row] = first[row];
  for (std::size_t row = 0; row < second.codes.size(); ++row) texts[rows[row]] = second[row];
  return labels_of(count, [&](std::size_t row) { return texts[row]; });
}

/// The probes, followed by the other references, whose rows among them are `rows`.
Samples union_of(Samples all, const Samples& references, std::span<const std::uint32_t> rows) {
  const std::size_t probes = all.count;
  all.count = std::max<std::size_t>(probes, std::ranges::max(rows) + 1);
  all.unnamed = false;
  all.stacked = {};
  const auto merge = [&]<class T>(std::vector<T>& column, const std::vector<T>& more) {
    auto both = large_vector<T>(column.empty() || more.empty() ? 0 : all.count);
    if (!both.empty()) std::ranges::move(column, both.begin());
    for (std::size_t row = 0; !both.empty() && row < more.size(); ++row) {
      if (rows[row] >= probes) both[rows[row]] = more[row];
    }
    column = std::move(both);
  };
  for_each_index(2, [&](std::size_t task) {
    if (task == 0) return merge(all.ids, references.ids);
    merge(all.paths, references.paths);
    merge(all.contents, references.contents);
    merge(all.rows, references.rows);
    all.subjects = all.subjects.empty() || references.subjects.empty()
                       ? Labels()
                       : merged_labels(std::move(all.subjects), references.subjects, rows, all.count);
    Attributes others = references.attributes;
    for (const auto& [name, labels] : others) all.attributes[name];
    for (auto& [name, labels] : all.attributes)
      labels = merged_labels(std::move(labels), others[name], rows, all.count);
  });
  return all;
}

/// The cells where the samples on both sides of a grid meet themselves, in order of rows.
std::vector<Cell> diagonal_of(std::span<const std::uint32_t> twins) {
  std::vector<Cell> diagonal;
  for (std::uint32_t column = 0; column < twins.size(); ++column) {
    if (twins[column] != Dictionary::absent) diagonal.push_back({twins[column], column});
  }
  std::ranges::sort(diagonal);
  return diagonal;
}

/// Whether `test(upper, lower)` holds for every mirrored pair. It goes by squares that fit the cache.
template <class Test>
bool all_mirrors(const MatrixScores& scores, std::span<const Cell> diagonal, const Test& test) {
  constexpr std::size_t side = 64;
  std::atomic<bool> holds = true;
  for_each_index((diagonal.size() + side - 1) / side, [&](std::size_t band) {
    std::vector<Cell> cells;
    std::vector<double> values;
    for (std::size_t start = band * side; start < diagonal.size() && holds; start += side) {
      cells.clear();
      for (std::size_t i = band * side; i < std::min((band + 1) * side, diagonal.size()); ++i) {
        for (std::size_t j = std::max(start, i + 1); j < std::min(start + side, diagonal.size()); ++j) {
          cells.push_back({diagonal[i].row, diagonal[j].column});
          cells.push_back({diagonal[j].row, diagonal[i].column});
        }
      }
      values.resize(cells.size());
      scores.pick(cells, values);
      for (std::size_t k = 0; k < values.size(); k += 2) {
        if (!test(values[k], values[k + 1])) holds = false;
      }
    }
  });
  return holds;
}

bool is_symmetric(const MatrixScores& scores, std::span<const Cell> diagonal) {
  const mb::Matrix& matrix = scores.matrix();
  return all_mirrors(scores, diagonal, Rounding(matrix.rows * matrix.columns, [&](std::size_t cell) {
                       double value = 0;
                       scores.read_row(cell / matrix.columns, cell % matrix.columns, {&value, 1});
                       return value;
                     }));
}

/// `rows` are those of the references in the union of the two sides.
Mirrors mirrored_entries(const Listing& listing, std::span<const std::uint32_t> rows) {
  const Pairs& pairs = listing.pairs;
  Buffer<std::uint32_t> low(listing.size());
  Buffer<std::uint32_t> high(listing.size());
  for_each_range(listing.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      std::tie(low[i], high[i]) = std::minmax(pairs.probe[i], rows[pairs.reference[i]]);
  });
  const std::size_t samples = pairs.probes->count + pairs.references->count;
  const auto found = find_repeats(low, samples, high, samples);
  Mirrors mirrors{found.size(), true, std::vector<bool>(listing.size())};
  for (const auto [first, later] : found) {
    mirrors.later[later] = true;
    mirrors.agree = mirrors.agree && pairs.kind_of({0, first}) == pairs.kind_of({0, later});
  }
  for (const auto& column : listing.scores) {
    const Rounding close(column.size(), [&](std::size_t i) { return column[i]; });
    mirrors.agree = mirrors.agree && std::ranges::all_of(found, [&](Repeat each) {
                      return close(column[each.first], column[each.later]);
                    });
  }
  return mirrors;
}

bool is_triangle(const Listing& listing, std::span<const std::uint32_t> rows) {
  const Pairs& pairs = listing.pairs;
  const std::size_t samples = std::max<std::size_t>(pairs.probes->count, std::ranges::max(rows) + 1);
  const std::size_t shared = pairs.probes->count + pairs.references->count - samples;
  if (2 * shared <= samples) return false;
  DisjointSets connected(samples);
  std::uint64_t possible = 0;
  for (std::size_t i = 0; i < listing.size() && possible < 2 * listing.size(); ++i) {
    const auto a = connected.root(pairs.probe[i]);
    const auto b = connected.root(rows[pairs.reference[i]]);
    if (a != b) possible += std::uint64_t{connected.size(a)} * connected.size(b);
    connected.join(a, b);
  }
  return possible < 2 * listing.size();
}

}  // namespace

Mirrors mirrors_in(const Listing& listing, std::span<const std::uint32_t> twins) {
  if (twins.empty()) return {};
  const auto rows = rows_in_union(twins, listing.pairs.probes->count);
  Mirrors mirrors;
  bool triangle = false;
  for_each_index(2, [&](std::size_t task) {
    if (task == 0) mirrors = mirrored_entries(listing, rows);
    if (task == 1) triangle = is_triangle(listing, rows);
  });
  mirrors.triangle = triangle;
  return mirrors;
}

Mirrors mirrors_in(const Grid& grid) {
  const auto diagonal = diagonal_of(grid.twins);
  if (diagonal.size() < 2) return {};
  return {diagonal.size() * (diagonal.size() - 1) / 2, is_symmetric(*grid.scores, diagonal)};
}

bool is_one_set(const Grid& grid) {
  return grid.twins.size() == grid.pairs->probes->count &&
         std::ranges::count(grid.twins, Dictionary::absent) == 0;
}

void fold(Listing& listing, const Mirrors& mirrors, std::vector<std::uint32_t> twins) {
  Pairs& pairs = listing.pairs;
  if (mirrors.count != 0) listing.drop(mirrors.later);
  if (mirrors.count != 0 || twins.empty()) twins = Dictionary(pairs.probes->ids).find(pairs.references->ids);
  const auto rows = rows_in_union(twins, pairs.probes->count);
  Samples probes = std::move(own_side(pairs, 0));
  pairs.probes = pairs.references =
      std::make_shared<Samples>(union_of(std::move(probes), *pairs.references, rows));
  recode(pairs.reference, rows);
  pairs.one_set = true;
}

void fold(Grid& grid) {
  const Pairs& pairs = *grid.pairs;
  const auto samples =
      pairs.probes == pairs.references
          ? pairs.probes
          : std::make_shared<Samples>(union_of(*pairs.probes, *pairs.references, grid.twins));
  if (!std::ranges::is_sorted(grid.twins)) {
    std::vector<std::uint32_t> columns;
    for (const Cell cell : diagonal_of(grid.twins)) columns.push_back(cell.column);
    grid.scores->reorder(std::move(columns));
  }
  grid.pairs = std::make_shared<const Pairs>(Pairs{samples, samples, false, true});
}

void check_square(Grid& grid, bool labels_stated) {
  // In a smaller matrix, either could come about by chance.
  constexpr std::size_t smallest = 6;
  const Samples& probes = *grid.pairs->probes;
  const Samples& references = *grid.pairs->references;
  if (probes.count != references.count || probes.count < smallest) return;
  const bool by_subject = !grid.pairs->has_sample_ids();
  if (by_subject ? probes.subjects.codes != references.subjects.codes ||
                       probes.subjects.names != references.subjects.names
                 : !is_one_set(grid))
    return;
  std::vector<std::uint32_t> in_order(probes.count);
  std::iota(in_order.begin(), in_order.end(), 0);
  const auto diagonal = diagonal_of(by_subject ? in_order : grid.twins);
  const auto blank = [](double score) { return score == 0 || std::isnan(score); };
  const bool no_upper =
      all_mirrors(*grid.scores, diagonal, [&](double upper, double /*lower*/) { return blank(upper); });
  const bool no_lower =
      all_mirrors(*grid.scores, diagonal, [&](double /*upper*/, double lower) { return blank(lower); });
  if (no_upper != no_lower && all_mirrors(*grid.scores, diagonal, [](double upper, double lower) {
        return upper != lower || upper != 0;
      })) {
    throw InputError(fmt::format("the matrix is empty or zero {} its diagonal", no_upper ? "above" : "below"),
                     {grid.file}, "fill in that half with the mirrored scores, which then count once");
  }
  if (!by_subject || labels_stated || no_upper || !is_symmetric(*grid.scores, diagonal)) return;
  if (probes.subjects.names.size() == probes.count) {
    throw InputError(
        "the matrix is symmetric and has each label once, so its only mated pairs would be samples against "
        "themselves",
        {grid.file},
        either({pattern_advice(probes.subjects.names),
                "give a sample table with each label's subject (`--samples FILE`)",
                "if rows and columns are different samples of these subjects, state " +
                    setting("labels", "subjects")}));
  }
  const auto samples = std::make_shared<Samples>(probes);
  for (const auto row : in_order) samples->ids.push_back(fmt::format("row {}", row + 1));
  grid.pairs = std::make_shared<const Pairs>(Pairs{samples, samples});
  grid.twins = std::move(in_order);
}

}  // namespace matchbench
