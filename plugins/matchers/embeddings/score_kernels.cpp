#include "score_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "score_kernels.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace embeddings::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
using Tag = hn::CappedTag<Real, partial_sums>;

template <bool euclidean, class V>
HWY_INLINE V add_term(V x, V y, V sum) {
  if constexpr (euclidean) return hn::MulAdd(hn::Sub(x, y), hn::Sub(x, y), sum);
  return hn::MulAdd(x, y, sum);
}

template <bool euclidean>
HWY_INLINE double score_from(double sum, double factor, double other_factor) {
  return euclidean ? std::sqrt(sum) : sum * (factor * other_factor);
}

template <class Real, bool euclidean>
HWY_INLINE Real sum_of_terms(const Real* x, const Real* y, std::size_t dimensions) {
  const Tag<Real> d;
  std::array<Real, partial_sums> partials{};
  for (std::size_t first = 0; first < partial_sums; first += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (std::size_t k = first; k < dimensions; k += partial_sums)
      sum = add_term<euclidean>(hn::LoadU(d, x + k), hn::LoadU(d, y + k), sum);
    hn::StoreU(sum, d, &partials[first]);
  }
  Real total = 0;
  for (const Real partial : partials) total += partial;
  return total;
}

template <class Real, bool euclidean>
struct Scorer {
  static constexpr std::size_t rows = 6;
  /// With `rows`, as many sums as the registers hold.
  static constexpr std::size_t vectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 4 : 2;
  static constexpr std::size_t width = vectors * hn::MaxLanes(Tag<Real>());

  /// Between a panel's partial sums, which would otherwise share cache sets and evict each other.
  static constexpr std::size_t gap = 64 / sizeof(Real);

  static double pair(const Layout& layout, mb::Template probe, mb::Template reference) {
    const Real sum = sum_of_terms<Real, euclidean>(Layout::values<Real>(probe),
                                                   Layout::values<Real>(reference), layout.dimensions);
    return score_from<euclidean>(sum, Layout::header(probe).factor, Layout::header(reference).factor);
  }

  /// A panel holds `width` references, one dimension after another in the order in which they are summed.
  static void pack(mb::Templates references, std::size_t dimensions, Real* panel) {
    const std::size_t run = dimensions / partial_sums;
    for (std::size_t first = 0; first < dimensions; first += partial_sums) {
      for (std::size_t column = 0; column < width; ++column) {
        const Real* values =
            Layout::values<Real>(references[std::min(column, references.size() - 1)]) + first;
        for (std::size_t p = 0; p < partial_sums; ++p)
          panel[p * (run * width + gap) + first / partial_sums * width + column] = values[p];
      }
    }
  }

  /// `probes` go on to those of the next call, which are fetched meanwhile.
  static void multiply(const std::array<const Real*, 2 * rows>& probes, const Real* panel,
                       std::size_t dimensions, Real* totals) {
    const Tag<Real> d;
    constexpr std::size_t lanes = width / vectors;
    std::fill_n(totals, rows * width, Real{0});
    for (std::size_t first = 0; first < partial_sums; ++first, panel += gap) {
      const std::size_t share = dimensions / partial_sums;
      for (std::size_t k = first * share; k < (first + 1) * share; k += 64 / sizeof(Real)) {
        for (std::size_t i = rows; i < 2 * rows; ++i) __builtin_prefetch(probes[i] + k);
      }
      hn::Vec<Tag<Real>> sums[rows * vectors];  // Kept in registers.
#pragma GCC unroll 24
      for (auto& sum : sums) sum = hn::Zero(d);
      for (std::size_t k = first; k < dimensions; k += partial_sums, panel += width) {
#pragma GCC unroll 24
        for (std::size_t i = 0; i < rows * vectors; ++i) {
          sums[i] = add_term<euclidean>(hn::Set(d, probes[i / vectors][k]),
                                        hn::Load(d, panel + i % vectors * lanes), sums[i]);
        }
      }
#pragma GCC unroll 24
      for (std::size_t i = 0; i < rows * vectors; ++i)
        hn::StoreU(hn::Add(hn::LoadU(d, totals + i * lanes), sums[i]), d, totals + i * lanes);
    }
  }

  static void block(const Layout& layout, mb::Templates probes, mb::Templates references, double* scores) {
    const auto panel = hwy::AllocateAligned<Real>(width * layout.dimensions + partial_sums * gap);
    alignas(64) std::array<Real, rows * width> totals{};
    std::array<double, width> factors{};
    for (std::size_t column = 0; column < references.size(); column += width) {
      const auto packed = references.subspan(column, std::min(width, references.size() - column));
      pack(packed, layout.dimensions, panel.get());
      std::ranges::transform(packed, factors.begin(),
                             [](mb::Template one) { return Layout::header(one).factor; });
      for (std::size_t row = 0; row < probes.size(); row += rows) {
        std::array<const Real*, 2 * rows> values{};
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] = Layout::values<Real>(probes[std::min(row + i, probes.size() - 1)]);
        for (std::size_t i = row; i < std::min(row + rows, probes.size()); ++i) {
          for (std::size_t j = 0; j < packed.size(); j += 8)
            __builtin_prefetch(scores + i * references.size() + column + j, 1);
        }
        if (const std::size_t next = column + width + row / rows;
            row / rows < width && next < references.size()) {
          prefetch(references[next].data, layout.sketch_offset());
        }
        multiply(values, panel.get(), layout.dimensions, totals.data());
        for (std::size_t i = 0; i < std::min(rows, probes.size() - row); ++i) {
          const double factor = Layout::header(probes[row + i]).factor;
          double* out = scores + (row + i) * references.size() + column;
          for (std::size_t j = 0; j < packed.size(); ++j)
            out[j] = score_from<euclidean>(totals[i * width + j], factor, factors[j]);
        }
      }
    }
  }
};

template <class Use>
HWY_INLINE auto with_scorer(const Layout& layout, const Use& use) {
  if (layout.measure == Measure::euclidean)
    return layout.wide ? use(Scorer<double, true>()) : use(Scorer<float, true>());
  return layout.wide ? use(Scorer<double, false>()) : use(Scorer<float, false>());
}

double pair(const Layout& layout, mb::Template probe, mb::Template reference) {
  return with_scorer(layout, [&](auto scorer) { return scorer.pair(layout, probe, reference); });
}

void block(const Layout& layout, mb::Templates probes, mb::Templates references, double* scores) {
  with_scorer(layout, [&](auto scorer) { scorer.block(layout, probes, references, scores); });
}

double largest_size(std::span<const double> values) {
  const Tag<double> d;
  auto largest = hn::Zero(d);
  for (std::size_t k = 0; k < values.size(); k += hn::Lanes(d))
    largest = hn::Max(largest, hn::Abs(hn::LoadU(d, &values[k])));
  return hn::GetLane(hn::MaxOfLanes(d, largest));
}

double length_of(std::span<const double> values) {
  return std::sqrt(sum_of_terms<double, false>(values.data(), values.data(), values.size()));
}

/// A rotation, which keeps all products. It spreads an outlying dimension over many, where it would
/// otherwise set a coarse step for the sketch.
void rotate(std::span<double> values) {
  for (std::size_t stride = partial_sums; stride < values.size(); stride *= 2) {
    for (std::size_t first = 0; first + stride < values.size(); first += 2 * stride) {
      double* HWY_RESTRICT low = &values[first];
      double* HWY_RESTRICT high = &values[first + stride];
      for (std::size_t k = 0; k < std::min(stride, values.size() - first - stride); ++k) {
        const double sum = (low[k] + high[k]) * (std::numbers::sqrt2 / 2);
        high[k] = (low[k] - high[k]) * (std::numbers::sqrt2 / 2);
        low[k] = sum;
      }
    }
  }
}

/// Sketches `scale` x `values`.
void sketch(std::span<double> values, double scale, Header& header, std::int8_t* HWY_RESTRICT out) {
  // Adding and taking away this much rounds to a whole number.
  constexpr double rounder = 0x1.8p52;
  rotate(values);
  const double steps = 127 / largest_size(values);
  std::int32_t sum = 0;
  std::int32_t squares = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double whole = (values[k] * steps + rounder) - rounder;
    const auto digit = static_cast<std::int32_t>(whole);
    values[k] = values[k] * steps - whole;
    out[k] = static_cast<std::int8_t>(digit);
    sum += digit;
    squares += digit * digit;
  }
  header.step = static_cast<float>(scale / steps);
  header.sketch_length = static_cast<float>(scale / steps * std::sqrt(squares));
  header.error_length = static_cast<float>(scale / steps * length_of(values));
  header.sketch_sum = sum;
}

bool make(const Layout& layout, std::span<double> values, std::byte* out) {
  const double largest = largest_size(values);
  if (!std::isnormal(largest)) return false;
  // A power of two changes no digit, and keeps the squares from overflowing or vanishing.
  const double unit = std::ldexp(1.0, std::ilogb(largest));
  const double per_unit = 1 / unit;
  for (double& value : values) value *= per_unit;
  const double length = length_of(values);
  if (std::isnan(length)) return false;

  const bool cosine = layout.measure == Measure::cosine;
  const double stored_unit = layout.measure == Measure::euclidean ? unit : 1;
  const auto store = [&]<class Real>(Real* stored) {
    for (std::size_t k = 0; k < values.size(); ++k) stored[k] = static_cast<Real>(values[k] * stored_unit);
  };
  layout.wide ? store(reinterpret_cast<double*>(out + sizeof(Header)))
              : store(reinterpret_cast<float*>(out + sizeof(Header)));
  Header header{.factor = cosine ? 1 / length : unit};
  header.length = static_cast<float>(header.factor * length);
  sketch(values, header.factor, header, reinterpret_cast<std::int8_t*>(out + layout.sketch_offset()));
  std::memcpy(out, &header, sizeof header);
  return true;
}

}  // namespace embeddings::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace embeddings {

HWY_EXPORT(make);
HWY_EXPORT(pair);
HWY_EXPORT(block);

bool make_template(const Layout& layout, std::span<double> values, std::byte* out) {
  return HWY_DYNAMIC_DISPATCH(make)(layout, values, out);
}

double score_pair(const Layout& layout, mb::Template probe, mb::Template reference) {
  return HWY_DYNAMIC_DISPATCH(pair)(layout, probe, reference);
}

void score_block(const Layout& layout, mb::Templates probes, mb::Templates references, double* scores) {
  HWY_DYNAMIC_DISPATCH(block)(layout, probes, references, scores);
}

}  // namespace embeddings
#endif
