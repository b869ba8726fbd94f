// For vectors x and y with sketches x' and y', |x.y - x'.y'| <= |x - x'||y| + |x'||y - y'|. A pair whose
// sketches' product stays below the floor by more than that cannot reach it; every other pair is scored.
// Highway 1.0 has no 8-bit product, so this one kernel uses the instructions directly.
#include "screen.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "score_kernels.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#define MATCHBENCH_VNNI __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni")))

namespace embeddings {
namespace {

constexpr std::size_t lanes = 16;
constexpr std::size_t vectors = 4;
constexpr std::size_t rows = 6;
constexpr std::size_t width = lanes * vectors;
/// The instruction multiplies unsigned by signed bytes, so references' sketches are raised by this.
constexpr std::int32_t raise = 128;

/// A pair passes if step x step x product + spread x length + sketch_length x error_length reaches the sum
/// of its sides' `needed`.
struct Probe {
  const std::int8_t* sketch;
  std::int32_t start;
  float step, spread, sketch_length, needed;
};

/// Four dimensions of `width` references.
struct alignas(64) Quads : std::array<std::uint32_t, width> {};

struct alignas(64) Panel {
  std::array<float, width> step, length, error_length, needed;
  std::vector<Quads> quads;
};

class Screen {
 public:
  Screen(const Layout& layout, double floor)
      : layout_(layout), floor_(floor), rounding_(1e-5 + 0x1p-23 * static_cast<double>(layout.dimensions)) {}

  Probe probe(mb::Template one) const {
    const Header& header = Layout::header(one);
    return {layout_.sketch(one),  -raise * header.sketch_sum,
            header.step,          static_cast<float>(header.error_length + rounding_ * header.length),
            header.sketch_length, needed(header)};
  }

  MATCHBENCH_VNNI void pack(mb::Templates references, Panel& panel) const {
    panel.quads.resize(layout_.dimensions / 4);
    for (std::size_t column = 0; column < width; ++column) {
      const mb::Template one = references[std::min(column, references.size() - 1)];
      const Header& header = Layout::header(one);
      panel.step[column] = header.step;
      panel.length[column] = header.length;
      panel.error_length[column] = header.error_length;
      panel.needed[column] = needed(header);
      const std::int8_t* sketch = layout_.sketch(one);
#pragma GCC unroll 4
      for (auto& quads : panel.quads) {
        std::uint32_t quad = 0;
        std::memcpy(&quad, sketch, sizeof quad);
        quads[column] = quad ^ 0x80808080U;
        sketch += sizeof quad;
      }
    }
  }

  /// For each of `rows` probes, a bit for each reference that passes.
  MATCHBENCH_VNNI static void multiply(const Probe* probes, const Panel& panel, std::uint64_t* passed) {
    __m512i sums[rows * vectors];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < rows * vectors; ++i) sums[i] = _mm512_set1_epi32(probes[i / vectors].start);
    std::size_t k = 0;
    for (const Quads& quads : panel.quads) {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < rows * vectors; ++i) {
        std::int32_t quad = 0;
        std::memcpy(&quad, probes[i / vectors].sketch + k, sizeof quad);
        // As an intrinsic, GCC 12 copies every sum to another register and back.
        asm("vpdpbusd %2, %1, %0"
            : "+v"(sums[i])
            : "v"(_mm512_load_si512(&quads[i % vectors * lanes])), "v"(_mm512_set1_epi32(quad)));
      }
      k += 4;
    }
    std::array<std::uint16_t, rows * vectors> masks{};
#pragma GCC unroll 24
    for (std::size_t i = 0; i < rows * vectors; ++i) {
      const Probe& probe = probes[i / vectors];
      const std::size_t at = i % vectors * lanes;
      const __m512 product = _mm512_maskz_cvtepi32_ps(0xFFFF, sums[i]) * _mm512_load_ps(&panel.step[at]);
      __m512 reach = _mm512_fmsub_ps(product, _mm512_set1_ps(probe.step), _mm512_load_ps(&panel.needed[at]));
      reach = _mm512_fmadd_ps(_mm512_set1_ps(probe.spread), _mm512_load_ps(&panel.length[at]), reach);
      reach = _mm512_fmadd_ps(_mm512_set1_ps(probe.sketch_length), _mm512_load_ps(&panel.error_length[at]),
                              reach);
      masks[i] = _mm512_cmp_ps_mask(reach, _mm512_set1_ps(probe.needed), _CMP_NLT_UQ);
    }
    std::memcpy(passed, masks.data(), sizeof masks);
  }

  bool accepts(double score) const {
    return layout_.measure == Measure::euclidean ? score <= floor_ : score >= floor_;
  }

 private:
  /// One side's half of the product that an accepted pair has at least, less an allowance for rounding.
  float needed(const Header& header) const {
    if (layout_.measure != Measure::euclidean)
      return static_cast<float>((floor_ - rounding_ * std::abs(floor_)) / 2);
    const double length = header.length;
    return static_cast<float>((length * length * (1 - rounding_) - floor_ * floor_ * (1 + rounding_) / 2) /
                              2);
  }

  Layout layout_;
  double floor_;
  double rounding_;
};

/// While the multiplier is busy, asks memory for the next probes and for one reference of the next panel.
void fetch_ahead(const Layout& layout, std::span<const Probe> probes, mb::Templates references,
                 std::size_t turn) {
  if (turn < std::min(width, references.size())) {
    prefetch(references[turn].data, sizeof(Header));
    prefetch(layout.sketch(references[turn]), layout.dimensions);
  }
  for (const Probe& probe : probes.first(std::min(rows, probes.size()))) {
    __builtin_prefetch(probe.sketch);
    __builtin_prefetch(probe.sketch + 64);
  }
}

}  // namespace

bool can_screen() {
  return __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512bw");
}

void screen(const Layout& layout, mb::Templates probes, mb::Templates references, double floor,
            mb::Output<mb_hit> hits) {
  const Screen screener(layout, floor);
  std::vector<Probe> prepared;
  prepared.reserve(probes.size() + rows);
  for (const mb::Template one : probes) prepared.push_back(screener.probe(one));
  while (prepared.size() % rows != 0) prepared.push_back(prepared.back());
  Panel panel{};
  std::vector<mb_hit> candidates;
  const auto nominate = [&](std::size_t row, std::size_t first, std::uint64_t passed) {
    prefetch(probes[row].data, layout.sketch_offset());
    for (; passed != 0; passed &= passed - 1) {
      const std::size_t column = first + std::countr_zero(passed);
      candidates.push_back({static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column), 0});
      prefetch(references[column].data, layout.sketch_offset());
    }
  };
  for (std::size_t column = 0; column < references.size(); column += width) {
    const std::size_t columns = std::min(width, references.size() - column);
    screener.pack(references.subspan(column, columns), panel);
    candidates.clear();
    for (std::size_t row = 0; row < probes.size(); row += rows) {
      fetch_ahead(layout, std::span(prepared).subspan(row + rows), references.subspan(column + columns),
                  row / rows);
      std::array<std::uint64_t, rows> passed{};
      Screen::multiply(&prepared[row], panel, passed.data());
      for (std::size_t i = 0; i < std::min(rows, probes.size() - row); ++i) {
        const std::uint64_t real =
            columns < width ? passed[i] & ((std::uint64_t{1} << columns) - 1) : passed[i];
        if (real != 0) nominate(row + i, column, real);
      }
    }
    for (mb_hit hit : candidates) {
      hit.score = score_pair(layout, probes[hit.probe], references[hit.reference]);
      if (screener.accepts(hit.score)) hits.add(hit);
    }
  }
}

}  // namespace embeddings
#else
namespace embeddings {

bool can_screen() { return false; }

void screen(const Layout&, mb::Templates, mb::Templates, double, mb::Output<mb_hit>) {
  throw std::logic_error("screening needs AVX-512 VNNI");
}

}  // namespace embeddings
#endif
