#include "embeddings/embeddings.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "base/context.hpp"
#include "embeddings/score_kernels.hpp"
#include "stats/scan_kernels.hpp"

namespace matchbench::embeddings {
namespace {

std::size_t row_bytes(const Layout& layout) {
  return layout.dimensions * (layout.wide ? sizeof(double) : sizeof(float));
}

void copy_row(const Layout& layout, std::span<const double> values, double scale, void* out) {
  if (layout.wide) return convert_scores(values.data(), values.size(), scale, static_cast<double*>(out));
  std::ranges::transform(values, static_cast<float*>(out),
                         [scale](double value) { return static_cast<float>(value * scale); });
}

/// Scores a stretch of a list in an order that meets each group of references while it is in the nearest
/// cache.
class StretchScorer {
 public:
  void score(const Layout& layout, const Side& probes, const Side& references, const Pairs& list,
             std::size_t first, std::span<double> scores) {
    const auto probe = std::span(list.probe).subspan(first, scores.size());
    const auto reference = std::span(list.reference).subspan(first, scores.size());
    constexpr std::size_t cached_bytes = 32U << 10U;
    const unsigned shift = std::bit_width(cached_bytes / row_bytes(layout) / 2);
    starts_.assign((references.size() >> shift) + 2, 0);
    for (const auto position : reference) ++starts_[(position >> shift) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    cells_.resize(scores.size());
    places_.resize(scores.size());
    found_.resize(scores.size());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Cell cell{probe[i], reference[i]};
      const std::uint32_t place = places_[i] = starts_[cell.column >> shift]++;
      __builtin_prefetch(cells_.data() + std::min<std::size_t>(place + 8, cells_.size()), 1, 2);
      cells_[place] = cell;
    }
    score_cells(layout, probes, references, cells_, found_.data());
    std::ranges::transform(places_, scores.begin(), [&](std::uint32_t place) { return found_[place]; });
  }

 private:
  std::vector<std::uint32_t> starts_;
  Buffer<Cell> cells_;
  Buffer<std::uint32_t> places_;  ///< Of each score, among the cells.
  Buffer<double> found_;
};

/// Fills `values`, with zeros past the vector's end.
void read_row(const Vectors& vectors, std::uint32_t row, bool stored_as_floats, Buffer<double>& values) {
  std::fill(values.begin() + static_cast<std::ptrdiff_t>(vectors.dimensions), values.end(), 0);
  if (stored_as_floats) {
    convert_scores(static_cast<const float*>(vectors.stored(row)), values.size(), 1, values.data());
  } else {
    vectors.read(row, values.data());
  }
}

}  // namespace

Embeddings::Embeddings(const Vectors& vectors, Measure measure, std::span<const std::uint32_t> needed)
    : layout_{measure, vectors.wide, (vectors.dimensions + partial_sums - 1) / partial_sums * partial_sums},
      zeros_(layout_.dimensions),
      rows_(vectors.count, {zeros_.data(), std::numeric_limits<double>::quiet_NaN()}) {
  const auto stored = [&](std::uint32_t row) { return vectors.stored(row) != nullptr; };
  read(vectors, needed,
       layout_.dimensions == vectors.dimensions && vectors.stored && std::ranges::all_of(needed, stored));
  if (moderate_) return;
  // Each row can have its own scale for a product, but not for a difference.
  layout_.wide = layout_.wide || measure == Measure::euclidean;
  read(vectors, needed, false);
}

void Embeddings::read(const Vectors& vectors, std::span<const std::uint32_t> needed, bool in_place) {
  const std::size_t bytes = row_bytes(layout_);
  copies_.resize(in_place ? 0 : needed.size() * bytes);
  std::atomic<bool> moderate = true;
  // Ranges of some megabytes keep two threads from faulting in one huge page.
  const std::size_t grain = std::clamp<std::size_t>((std::size_t{4} << 20U) / bytes, 1, 2048);
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, needed.size(), grain), [&](const auto& range) {
    throw_if_cancelled();
    Buffer<double> values(layout_.dimensions);
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      const void* row = in_place ? vectors.stored(needed[i]) : &copies_[i * bytes];
      read_row(vectors, needed[i], in_place && !layout_.wide, values);
      const auto [unit, length] = normalise(values);
      if (!std::isfinite(length)) continue;
      if (unit > 1e12 || unit < 1e-9) moderate = false;
      const double stored_unit = in_place || layout_.measure == Measure::euclidean ? unit : 1;
      if (!in_place) copy_row(layout_, values, stored_unit, &copies_[i * bytes]);
      rows_[needed[i]] = {row, (layout_.measure == Measure::cosine ? 1 / length : unit) / stored_unit};
    }
  });
  moderate_ = moderate;
}

Side Embeddings::side(std::span<const std::uint32_t> rows) const {
  Side side;
  side.reserve(rows.size());
  for (const auto row : rows) side.push_back(rows_[row]);
  return side;
}

Buffer<double> score_list(const Layout& layout, const Side& probes, const Side& references,
                          const Pairs& list) {
  Buffer<double> scores(list.probe.size());
  // Long stretches meet each reference often, but a short list should still have several.
  const std::size_t stretch = std::clamp<std::size_t>(scores.size() / 16, 1U << 12U, 1U << 20U);
  tbb::enumerable_thread_specific<StretchScorer> scorers;
  tbb::parallel_for(std::size_t{0}, scores.size(), stretch, [&](std::size_t first) {
    throw_if_cancelled();
    scorers.local().score(layout, probes, references, list, first,
                          std::span(scores).subspan(first, std::min(stretch, scores.size() - first)));
  });
  return scores;
}

}  // namespace matchbench::embeddings
