#include "stats/scan_kernels.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/scan_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace matchbench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, selection_slack>;
using OneFloat = hn::CappedTag<float, 1>;

template <class D>
HWY_INLINE auto counted(D /*d*/, const ScoreRun& run, std::size_t at, hn::Mask<D> mask) {
  const hn::RebindToUnsigned<D> du;
  const auto chosen = hn::RebindMask(du, mask);
  if (run.subjects == nullptr) return chosen;
  return hn::AndNot(hn::Eq(hn::LoadU(du, run.subjects + at), hn::Set(du, run.subject)), chosen);
}

/// Writes `tags | position` for the lanes from `at` on that `mask` chooses and that count.
template <class D>
HWY_INLINE std::size_t append(D d, const ScoreRun& run, std::size_t at, hn::Mask<D> mask,
                              hn::Vec<hn::RebindToUnsigned<D>> tags, std::uint32_t* out) {
  const hn::RebindToUnsigned<D> du;
  const auto chosen = counted(d, run, at, mask);
  const auto positions = hn::Add(hn::Iota(du, 0), hn::Set(du, static_cast<std::uint32_t>(at)));
  hn::StoreU(hn::Compress(hn::Or(tags, positions), chosen), du, out);
  return hn::CountTrue(du, chosen);
}

/// Calls `step(d, at, lanes to leave out)` on the rest of a run. Its last vector overlaps the one before.
template <class Step>
HWY_INLINE void for_each_vector(std::size_t at, std::size_t count, const Step& step) {
  const std::size_t lanes = hn::Lanes(Floats());
  for (; at + lanes <= count; at += lanes) step(Floats(), at, 0);
  if (at < count && count >= lanes) return step(Floats(), count - lanes, at + lanes - count);
  for (; at < count; ++at) step(OneFloat(), at, 0);
}

/// The lowest floor that a pair may be held to, by which power of 4 its priority is below, from 4^9 up.
using FloorTable = std::array<float, 16>;
constexpr std::size_t table_floors = 8;

FloorTable table_of(const SubsampleFloors& subsamples) {
  FloorTable table{};
  float floor = subsamples.floors[0];
  for (std::size_t index = table_floors, subsample = 1; index-- > 0;) {
    const std::uint32_t least_priority = index == 0 ? 0 : 1U << (16 + 2 * index);
    for (; subsample < subsamples.count && subsamples.bounds[subsample] >= least_priority; ++subsample)
      floor = std::min(floor, subsamples.floors[subsample]);
    table[index] = floor;
  }
  return table;
}

template <class D>
HWY_INLINE auto floors_for(D d, const FloorTable& table, hn::Vec<hn::RebindToUnsigned<D>> priority) {
  const hn::RebindToUnsigned<D> du;
  const hn::RebindToSigned<D> di;
  // The power is in the exponent of a float, between its lowest bit and its bias.
  const auto size = hn::ConvertTo(d, hn::BitCast(di, hn::Or(hn::ShiftRight<15>(priority), hn::Set(du, 2))));
  const auto index = hn::And(hn::ShiftRight<24>(hn::BitCast(di, size)), hn::Set(di, table_floors - 1));
  if constexpr (hn::MaxLanes(D()) >= table_floors) {
    return hn::TableLookupLanes(hn::LoadU(d, table.data()), hn::IndicesFromVec(d, index));
  } else {
    return hn::GatherIndex(d, table.data(), index);
  }
}

template <class D>
HWY_INLINE auto passing(D d, const ScoreRun& run, hn::Vec<D> floor, std::span<const ScoreRange> ranges,
                        std::size_t at) {
  const auto scores = hn::LoadU(d, run.scores + at);
  auto passes = hn::Not(hn::Lt(scores, floor));
  for (const ScoreRange range : ranges)
    passes = hn::Or(passes,
                    hn::And(hn::Ge(scores, hn::Set(d, range.low)), hn::Le(scores, hn::Set(d, range.high))));
  return passes;
}

std::size_t above_floors(const ScoreRun run, const SubsampleFloors& subsamples,
                         std::span<const ScoreRange> ranges, std::uint32_t* HWY_RESTRICT out) {
  const bool thinned = subsamples.count > 1;
  const FloorTable table = thinned ? table_of(subsamples) : FloorTable{subsamples.floors[0]};
  std::size_t found = 0;
  const auto step = [&](auto d, std::size_t at, std::size_t seen) HWY_ATTR {
    const hn::RebindToUnsigned<decltype(d)> du;
    auto floor = hn::Set(d, table[0]);
    if (thinned)
      floor = floors_for(d, table, hn::Add(hn::LoadU(du, run.priorities + at), hn::Set(du, run.priority)));
    auto passes = passing(d, run, floor, ranges, at);
    if (seen != 0) passes = hn::AndNot(hn::FirstN(d, seen), passes);
    found += append(d, run, at, passes, hn::Zero(du), out + found);
  };
  const std::size_t lanes = hn::Lanes(Floats());
  std::size_t at = 0;
  // Few scores reach a tail, so four vectors are ruled out with one branch.
  const auto floor = hn::Set(Floats(), subsamples.floors[0]);
  for (; !thinned && ranges.empty() && at + 4 * lanes <= run.count; at += 4 * lanes) {
    const auto below = [&](std::size_t i) HWY_ATTR {
      return hn::Lt(hn::LoadU(Floats(), run.scores + at + i * lanes), floor);
    };
    if (hn::AllTrue(Floats(), hn::And(hn::And(below(0), below(1)), hn::And(below(2), below(3))))) continue;
    for (std::size_t i = 0; i < 4; ++i) step(Floats(), at + i * lanes, 0);
  }
  for_each_vector(at, run.count, step);
  return found;
}

std::size_t binned(const ScoreRun run, float floor, const Binning binning, std::uint32_t* HWY_RESTRICT out) {
  std::size_t found = 0;
  for_each_vector(0, run.count, [&](auto d, std::size_t at, std::size_t seen) HWY_ATTR {
    const auto scores = hn::LoadU(d, run.scores + at);
    const auto place = hn::Mul(hn::Sub(scores, hn::Set(d, binning.origin)), hn::Set(d, binning.scale));
    const auto bounded = hn::Min(hn::Max(place, hn::Zero(d)), hn::Set(d, binning.last));
    const auto bins = hn::BitCast(hn::RebindToUnsigned<decltype(d)>(),
                                  hn::ConvertTo(hn::RebindToSigned<decltype(d)>(), bounded));
    auto passes = hn::Ge(scores, hn::Set(d, floor));
    if (seen != 0) passes = hn::AndNot(hn::FirstN(d, seen), passes);
    found += append(d, run, at, passes, hn::ShiftLeft<16>(bins), out + found);
  });
  return found;
}

std::size_t placed(const ScoreRun run, std::uint32_t* entries, std::size_t count, const RoundedEdges edges,
                   std::uint64_t* HWY_RESTRICT slots) {
  const hn::CappedTag<float, edge_padding> d;
  const bool ties_are_exact = edges.exact && !run.rounded;
  std::size_t doubtful = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t entry = entries[i];
    const float score = run.scores[entry & 0xFFFFU];
    std::size_t edge = edges.first[entry >> 16U];
    // Nearly every bin's edges fit one look, so there is no branch to mispredict and misses overlap.
    for (std::size_t left = edges.first[(entry >> 16U) + 1] - edge; left > edge_padding;) {
      const std::size_t half = left / 2;
      edge += edges.edges[edge + half - 1] < score ? half : 0;
      left -= half;
    }
    const float* near = edges.edges + edge;
    for (std::size_t at = 0; at < edge_padding; at += hn::Lanes(d))
      edge += hn::CountTrue(d, hn::Lt(hn::LoadU(d, near + at), hn::Set(d, score)));
    const std::size_t tied = edges.edges[edge] == score ? 1 : 0;
    const std::size_t doubt = ties_are_exact ? 0 : tied;
    slots[2 * edge + tied] += 1 - doubt;
    entries[doubtful] = entry;
    doubtful += doubt;
  }
  return doubtful;
}

/// A merge waits for each comparison, so several stretches of it take turns.
void merged(std::span<const std::uint64_t> keys, std::span<const std::uint64_t> edges,
            std::uint64_t* HWY_RESTRICT slots) {
  const hn::ScalableTag<std::uint64_t> d;
  const std::size_t lanes = hn::Lanes(d);
  struct Stretch {
    const std::uint64_t* key;
    std::size_t edge, last;  ///< The edges left are those from `last` up to, but not with, `edge`.
  };
  std::array<Stretch, 4> stretches{};
  const std::uint64_t* next = keys.data();
  for (std::size_t i = 0, edge = edges.size(); i < stretches.size(); ++i) {
    const std::size_t last = edges.size() * (stretches.size() - 1 - i) / stretches.size();
    stretches[i] = {next, std::exchange(edge, last), last};
    if (last < edges.size())
      next = std::to_address(std::ranges::upper_bound(keys, edges[last], std::greater()));
  }
  const auto step = [&](Stretch& stretch) HWY_ATTR {
    const std::uint64_t edge = edges[stretch.edge - 1];
    const auto some = hn::LoadU(d, stretch.key);
    const std::size_t above = hn::CountTrue(d, hn::Gt(some, hn::Set(d, edge)));
    const std::size_t through = hn::CountTrue(d, hn::Gt(some, hn::Set(d, edge - 1)));
    slots[2 * stretch.edge] += above;
    slots[2 * stretch.edge - 1] += through - above;
    stretch.key += through;
    stretch.edge -= through < lanes ? 1 : 0;
  };
  const auto left = [](const Stretch& stretch) { return stretch.edge - stretch.last; };
  for (std::size_t steps = 0; (steps = left(std::ranges::min(stretches, {}, left))) > 0;) {
    for (; steps > 0; --steps) {
#pragma GCC unroll 4
      for (Stretch& stretch : stretches) step(stretch);
    }
  }
  for (Stretch& stretch : stretches) {
    while (left(stretch) > 0) step(stretch);
  }
}

bool holds_nan(const float* scores, std::size_t count) {
  unsigned found = 0;
  for (std::size_t i = 0; i < count; ++i) found |= __builtin_isnan(scores[i]) ? 1U : 0U;
  return found != 0;
}

template <class From, class To>
HWY_INLINE void convert(const From* HWY_RESTRICT scores, std::size_t count, double sign,
                        To* HWY_RESTRICT out) {
  const auto factor = static_cast<To>(sign);
  for (std::size_t i = 0; i < count; ++i) out[i] = factor * static_cast<To>(scores[i]);
}
void narrow(const double* in, std::size_t count, double sign, float* out) { convert(in, count, sign, out); }
void widen(const float* in, std::size_t count, double sign, double* out) { convert(in, count, sign, out); }
void floats(const float* in, std::size_t count, double sign, float* out) { convert(in, count, sign, out); }
void doubles(const double* in, std::size_t count, double sign, double* out) { convert(in, count, sign, out); }

}  // namespace matchbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench {

HWY_EXPORT(above_floors);
HWY_EXPORT(binned);
HWY_EXPORT(placed);
HWY_EXPORT(merged);
HWY_EXPORT(holds_nan);
HWY_EXPORT(narrow);
HWY_EXPORT(widen);
HWY_EXPORT(floats);
HWY_EXPORT(doubles);

std::size_t select_above_floors(const ScoreRun& run, const SubsampleFloors& subsamples,
                                std::span<const ScoreRange> ranges, std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(above_floors)(run, subsamples, ranges, positions);
}

std::size_t select_binned(const ScoreRun& run, float floor, const Binning& binning, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(binned)(run, floor, binning, out);
}

std::size_t place_binned(const ScoreRun& run, std::uint32_t* binned, std::size_t count,
                         const RoundedEdges& edges, std::uint64_t* slots) {
  return HWY_DYNAMIC_DISPATCH(placed)(run, binned, count, edges, slots);
}

void place_sorted(std::span<const std::uint64_t> keys, std::span<const std::uint64_t> edges,
                  std::uint64_t* slots) {
  HWY_DYNAMIC_DISPATCH(merged)(keys, edges, slots);
}

bool any_failed(const float* scores, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(holds_nan)(scores, count);
}

void convert_scores(const double* scores, std::size_t count, double sign, float* out) {
  HWY_DYNAMIC_DISPATCH(narrow)(scores, count, sign, out);
}
void convert_scores(const float* scores, std::size_t count, double sign, float* out) {
  HWY_DYNAMIC_DISPATCH(floats)(scores, count, sign, out);
}
void convert_scores(const float* scores, std::size_t count, double sign, double* out) {
  HWY_DYNAMIC_DISPATCH(widen)(scores, count, sign, out);
}
void convert_scores(const double* scores, std::size_t count, double sign, double* out) {
  HWY_DYNAMIC_DISPATCH(doubles)(scores, count, sign, out);
}

}  // namespace matchbench
#endif
