#include "embeddings/score_kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "embeddings/score_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace matchbench::embeddings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Real, bool euclidean>
struct Scorer {
  using Tag = hn::CappedTag<Real, partial_sums>;
  using Vector = hn::Vec<Tag>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag());
  static constexpr std::size_t line = 64 / sizeof(Real);

  static constexpr std::size_t rows = 6;
  /// With `rows`, as many sums as the registers hold.
  static constexpr std::size_t vectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 4 : 2;
  static constexpr std::size_t width = vectors * lanes;
  /// Between a panel's partial sums, which would otherwise share cache sets and evict each other.
  static constexpr std::size_t gap = line;

  static const Real* values(Embedding of) { return static_cast<const Real*>(of.values); }

  static HWY_INLINE Vector add_term(Vector x, Vector y, Vector sum) {
    if constexpr (euclidean) return hn::MulAdd(hn::Sub(x, y), hn::Sub(x, y), sum);
    return hn::MulAdd(x, y, sum);
  }

  static HWY_INLINE double score_from(double sum, double factor, double other_factor) {
    return (euclidean ? std::sqrt(sum) : sum) * (factor * other_factor);
  }

  /// Writes each pair's partial sums. Several go at once, as one alone would wait for each of its additions.
  template <std::size_t count>
  static HWY_INLINE void write_partials(const std::array<const Real*, count>& x,
                                        const std::array<const Real*, count>& y, std::size_t dimensions,
                                        Real* partials) {
    constexpr std::size_t each = partial_sums / lanes;
    Vector sums[count * each];  // Kept in registers.
#pragma GCC unroll 16
    for (auto& sum : sums) sum = hn::Zero(Tag());
    for (std::size_t k = 0; k < dimensions; k += partial_sums) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < count * each; ++i) {
        const std::size_t at = k + i % each * lanes;
        sums[i] = add_term(hn::LoadU(Tag(), x[i / each] + at), hn::LoadU(Tag(), y[i / each] + at), sums[i]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < count * each; ++i) hn::StoreU(sums[i], Tag(), partials + i * lanes);
  }

  /// The totals of a vector of pairs. Four rounds of parting even from odd put each partial sum of all of
  /// them in one vector.
  static HWY_INLINE Vector totals_of(const Real* partials) {
    Vector rows[partial_sums];  // Kept in registers.
#pragma GCC unroll 16
    for (std::size_t i = 0; i < partial_sums; ++i) rows[i] = hn::Load(Tag(), partials + i * lanes);
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (std::size_t round = 1; round < partial_sums; round *= 2) {
      Vector parted[partial_sums];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < partial_sums / 2; ++i) {
        parted[i] = hn::ConcatEven(Tag(), rows[2 * i + 1], rows[2 * i]);
        parted[i + partial_sums / 2] = hn::ConcatOdd(Tag(), rows[2 * i + 1], rows[2 * i]);
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < partial_sums; ++i) rows[i] = parted[i];
    }
#endif
    Vector total = hn::Zero(Tag());
#pragma GCC unroll 16
    for (const Vector row : rows) total = hn::Add(total, row);
    return total;
  }

  static void cells(const Layout& layout, const Embedding* probes, const Embedding* references,
                    std::span<const Cell> cells, double* scores) {
    constexpr std::size_t count = 4;
    constexpr std::size_t batch = 32;
    alignas(64) std::array<Real, batch * partial_sums> partials{};
    alignas(64) std::array<Real, batch> totals{};
    const auto cell_at = [cells](std::size_t i) { return cells[std::min(i, cells.size() - 1)]; };
    for (std::size_t first = 0; first < cells.size(); first += batch) {
      const std::size_t size = std::min(batch, cells.size() - first);
      for (std::size_t at = 0; at < size; at += count) {
        std::array<const Real*, count> x{};
        std::array<const Real*, count> y{};
        for (std::size_t i = 0; i < count; ++i) {
          x[i] = values(probes[cell_at(first + at + i).row]);
          y[i] = values(references[cell_at(first + at + i).column]);
          // The processor fetches a row ahead by itself only once it has missed its start.
          const Cell next = cell_at(first + at + i + 2 * count);
          __builtin_prefetch(probes[next.row].values);
          __builtin_prefetch(references[next.column].values);
        }
        write_partials(x, y, layout.dimensions, &partials[at * partial_sums]);
      }
      for (std::size_t at = 0; at < size; at += lanes)
        hn::Store(totals_of(&partials[at * partial_sums]), Tag(), &totals[at]);
      for (std::size_t i = 0; i < size; ++i) {
        const Cell cell = cells[first + i];
        scores[first + i] = score_from(totals[i], probes[cell.row].factor, references[cell.column].factor);
      }
    }
  }

  /// A panel holds `width` references, one dimension after another in the order in which they are summed.
  static void pack(std::span<const Embedding> references, std::size_t dimensions, Real* panel) {
    const std::size_t run = dimensions / partial_sums;
    for (std::size_t first = 0; first < dimensions; first += partial_sums) {
      for (std::size_t column = 0; column < width; ++column) {
        const Real* from = values(references[std::min(column, references.size() - 1)]) + first;
        for (std::size_t p = 0; p < partial_sums; ++p)
          panel[p * (run * width + gap) + first / partial_sums * width + column] = from[p];
      }
    }
  }

  /// `probes` go on to those of the next call, which are fetched meanwhile.
  static void multiply(const std::array<const Real*, 2 * rows>& probes, const Real* panel,
                       std::size_t dimensions, Real* totals) {
    const Tag d;
    std::fill_n(totals, rows * width, Real{0});
    for (std::size_t first = 0; first < partial_sums; ++first, panel += gap) {
      const std::size_t share = dimensions / partial_sums;
      for (std::size_t k = first * share; k < (first + 1) * share; k += line) {
        for (std::size_t i = rows; i < 2 * rows; ++i) __builtin_prefetch(probes[i] + k);
      }
      Vector sums[rows * vectors];  // Kept in registers.
#pragma GCC unroll 24
      for (auto& sum : sums) sum = hn::Zero(d);
      for (std::size_t k = first; k < dimensions; k += partial_sums, panel += width) {
#pragma GCC unroll 24
        for (std::size_t i = 0; i < rows * vectors; ++i)
          sums[i] =
              add_term(hn::Set(d, probes[i / vectors][k]), hn::Load(d, panel + i % vectors * lanes), sums[i]);
      }
#pragma GCC unroll 24
      for (std::size_t i = 0; i < rows * vectors; ++i)
        hn::StoreU(hn::Add(hn::LoadU(d, totals + i * lanes), sums[i]), d, totals + i * lanes);
    }
  }

  HWY_INLINE static void fetch_for_writing(double* scores, std::size_t count, std::size_t columns,
                                           std::size_t stride) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < columns; j += 8) __builtin_prefetch(scores + i * stride + j, 1);
    }
  }

  static void block(const Layout& layout, std::span<const Embedding> probes,
                    std::span<const Embedding> references, double* scores, std::size_t stride) {
    Buffer<Real> panel(width * layout.dimensions + partial_sums * gap);
    alignas(64) std::array<Real, rows * width> totals{};
    std::array<double, width> factors{};
    for (std::size_t column = 0; column < references.size(); column += width) {
      const auto packed = references.subspan(column, std::min(width, references.size() - column));
      pack(packed, layout.dimensions, panel.data());
      std::ranges::transform(packed, factors.begin(), &Embedding::factor);
      for (std::size_t row = 0; row < probes.size(); row += rows) {
        std::array<const Real*, 2 * rows> starts{};
        for (std::size_t i = 0; i < starts.size(); ++i)
          starts[i] = values(probes[std::min(row + i, probes.size() - 1)]);
        fetch_for_writing(scores + row * stride + column, std::min(rows, probes.size() - row), packed.size(),
                          stride);
        if (const std::size_t next = column + width + row / rows;
            row / rows < width && next < references.size()) {
          for (std::size_t k = 0; k < layout.dimensions; k += line)
            __builtin_prefetch(values(references[next]) + k, 0, 2);
        }
        multiply(starts, panel.data(), layout.dimensions, totals.data());
        for (std::size_t i = 0; i < std::min(rows, probes.size() - row); ++i) {
          const double factor = probes[row + i].factor;
          double* out = scores + (row + i) * stride + column;
          for (std::size_t j = 0; j < packed.size(); ++j)
            out[j] = score_from(totals[i * width + j], factor, factors[j]);
        }
      }
    }
  }
};

template <class Use>
HWY_INLINE void with_scorer(const Layout& layout, const Use& use) {
  if (layout.measure == Measure::euclidean)
    return layout.wide ? use(Scorer<double, true>()) : use(Scorer<float, true>());
  return layout.wide ? use(Scorer<double, false>()) : use(Scorer<float, false>());
}

void scored_cells(const Layout& layout, const Side& probes, const Side& references,
                  std::span<const Cell> cells, double* scores) {
  with_scorer(layout,
              [&](auto scorer) { scorer.cells(layout, probes.data(), references.data(), cells, scores); });
}

void scored_block(const Layout& layout, std::span<const Embedding> probes,
                  std::span<const Embedding> references, double* scores, std::size_t stride) {
  with_scorer(layout, [&](auto scorer) { scorer.block(layout, probes, references, scores, stride); });
}

Scale normalised(std::span<double> values) {
  const hn::CappedTag<double, partial_sums> d;
  auto sizes = hn::Zero(d);
  for (std::size_t k = 0; k < values.size(); k += hn::Lanes(d))
    sizes = hn::Max(sizes, hn::Abs(hn::LoadU(d, &values[k])));
  const double largest = hn::GetLane(hn::MaxOfLanes(d, sizes));
  if (!std::isnormal(largest)) return {1, std::numeric_limits<double>::quiet_NaN()};
  const double unit = std::ldexp(1.0, std::ilogb(largest));
  const double per_unit = 1 / unit;
  for (double& value : values) value *= per_unit;
  std::array<double, partial_sums> partials{};
  Scorer<double, false>::write_partials<1>({values.data()}, {values.data()}, values.size(), partials.data());
  return {unit, std::sqrt(std::accumulate(partials.begin(), partials.end(), 0.0))};
}

}  // namespace matchbench::embeddings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench::embeddings {

HWY_EXPORT(normalised);
HWY_EXPORT(scored_cells);
HWY_EXPORT(scored_block);

Scale normalise(std::span<double> values) { return HWY_DYNAMIC_DISPATCH(normalised)(values); }

void score_cells(const Layout& layout, const Side& probes, const Side& references,
                 std::span<const Cell> cells, double* scores) {
  HWY_DYNAMIC_DISPATCH(scored_cells)(layout, probes, references, cells, scores);
}

void score_block(const Layout& layout, std::span<const Embedding> probes,
                 std::span<const Embedding> references, double* scores, std::size_t stride) {
  HWY_DYNAMIC_DISPATCH(scored_block)(layout, probes, references, scores, stride);
}

}  // namespace matchbench::embeddings
#endif
