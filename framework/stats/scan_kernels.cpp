#include "stats/scan_kernels.hpp"

#include <algorithm>
#include <cmath>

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

/// As `Binning::bin`.
template <class D>
HWY_INLINE auto bins_of(D d, hn::Vec<D> scores, const Binning& binning) {
  const auto place = hn::Mul(hn::Sub(scores, hn::Set(d, binning.origin)), hn::Set(d, binning.scale));
  const auto bounded = hn::Min(hn::Max(place, hn::Zero(d)), hn::Set(d, binning.last));
  return hn::BitCast(hn::RebindToUnsigned<D>(), hn::ConvertTo(hn::RebindToSigned<D>(), bounded));
}

std::size_t binned(const ScoreRun run, float floor, const Binning binning, std::uint32_t* HWY_RESTRICT out) {
  std::size_t found = 0;
  for_each_vector(0, run.count, [&](auto d, std::size_t at, std::size_t seen) HWY_ATTR {
    const auto scores = hn::LoadU(d, run.scores + at);
    auto passes = hn::Ge(scores, hn::Set(d, floor));
    if (seen != 0) passes = hn::AndNot(hn::FirstN(d, seen), passes);
    found += append(d, run, at, passes, hn::ShiftLeft<16>(bins_of(d, scores, binning)), out + found);
  });
  return found;
}

/// How many edges lie below `score`, which is in `bin`.
template <class Edge>
HWY_INLINE std::size_t edges_below(Edge score, std::uint32_t bin, const Edge* edges,
                                   const std::uint32_t* first) {
  const hn::CappedTag<Edge, edge_padding> d;
  std::size_t edge = first[bin];
  // Nearly every bin's edges fit one look, so there is no branch to mispredict and misses overlap.
  for (std::size_t left = first[bin + 1] - edge; left > edge_padding;) {
    const std::size_t half = left / 2;
    edge += edges[edge + half - 1] < score ? half : 0;
    left -= half;
  }
  const Edge* near = edges + edge;
  for (std::size_t at = 0; at < edge_padding; at += hn::Lanes(d))
    edge += hn::CountTrue(d, hn::Lt(hn::LoadU(d, near + at), hn::Set(d, score)));
  return edge;
}

std::size_t placed(const ScoreRun run, std::uint32_t* entries, std::size_t count, const RoundedEdges edges,
                   std::uint32_t* HWY_RESTRICT slots) {
  const bool ties_are_exact = edges.exact && !run.rounded;
  std::array<std::uint32_t, 256> found;  // NOLINT(*-member-init): written before it is read
  std::size_t doubtful = 0;
  for (std::size_t first = 0; first < count; first += found.size()) {
    const std::size_t size = std::min(found.size(), count - first);
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t entry = entries[first + i];
      const float score = run.scores[entry & 0xFFFFU];
      const std::size_t edge = edges_below(score, entry >> 16U, edges.edges, edges.first);
      found[i] = static_cast<std::uint32_t>(2 * edge + (edges.edges[edge] <= score ? 1 : 0));
    }
    // A load would wait behind each store whose place is not known yet, so the counts come last.
    const std::uint32_t in_doubt = ties_are_exact ? 0 : 1;
    for (std::size_t i = 0; i < size; ++i) {
      if ((found[i] & in_doubt) == 0) [[likely]] {
        ++slots[found[i]];
      } else {
        entries[doubtful++] = entries[first + i];
      }
    }
  }
  return doubtful;
}

void bins_of_keys(std::span<const ScoreKey> keys, const Binning binning, std::uint32_t* HWY_RESTRICT bins) {
  const hn::ScalableTag<std::int64_t> d;
  const hn::Rebind<float, decltype(d)> floats;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= keys.size(); at += hn::Lanes(d)) {
    // As `nearest_score`.
    const auto some = hn::BitCast(d, hn::LoadU(hn::RebindToUnsigned<decltype(d)>(), &keys[at]));
    const auto bits = hn::Xor(some, hn::Or(hn::BroadcastSignBit(hn::Not(some)), hn::SignBit(d)));
    const auto scores = hn::DemoteTo(floats, hn::BitCast(hn::Rebind<double, decltype(d)>(), bits));
    hn::StoreU(bins_of(floats, scores, binning), hn::RebindToUnsigned<decltype(floats)>(), bins + at);
  }
  for (; at < keys.size(); ++at) bins[at] = binning.bin(static_cast<float>(nearest_score(keys[at])));
}

void placed_keys(std::span<const ScoreKey> keys, const ExactEdges edges, std::uint32_t* HWY_RESTRICT slots) {
  std::array<std::uint32_t, 256> found;  // NOLINT(*-member-init): written before it is read
  for (std::size_t first = 0; first < keys.size(); first += found.size()) {
    const auto some = keys.subspan(first, std::min(found.size(), keys.size() - first));
    bins_of_keys(some, edges.binning, found.data());
    for (std::size_t i = 0; i < some.size(); ++i) {
      const std::size_t edge = edges_below(some[i], found[i], edges.edges, edges.first);
      found[i] = static_cast<std::uint32_t>(2 * edge + (edges.edges[edge] == some[i] ? 1 : 0));
    }
    for (const std::uint32_t slot : std::span(found).first(some.size())) ++slots[slot];
  }
}

float top_floor(std::span<const float> scores, std::size_t count) {
  const auto reaching = [&](float floor) HWY_ATTR {
    std::size_t found = 0;
    for_each_vector(0, scores.size(), [&](auto d, std::size_t at, std::size_t seen) HWY_ATTR {
      const auto reaches = hn::Ge(hn::LoadU(d, &scores[at]), hn::Set(d, floor));
      found += hn::CountTrue(d, seen == 0 ? reaches : hn::AndNot(hn::FirstN(d, seen), reaches));
    });
    return found;
  };
  // The first few say where to look. The search widens until too few scores reach its upper end.
  float low = HUGE_VALF;
  float high = -HUGE_VALF;
  for (const float score : scores.first(std::min<std::size_t>(scores.size(), 64))) {
    low = std::isfinite(score) ? std::min(low, score) : low;
    high = std::isfinite(score) ? std::max(high, score) : high;
  }
  float floor = -HUGE_VALF;
  bool bracketed = false;
  for (int step = 0; step < 16 && low < high; ++step) {
    const float tried = bracketed ? low / 2 + high / 2 : high;
    const std::size_t found = reaching(tried);
    if (found >= count) floor = tried;
    if (found >= count && found <= count + count / 32) break;
    bracketed = bracketed || found < count;
    high = found < count ? tried : (bracketed ? high : 2 * high - low);
    low = found < count ? low : tried;
  }
  return floor;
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
HWY_EXPORT(bins_of_keys);
HWY_EXPORT(placed_keys);
HWY_EXPORT(top_floor);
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
                         const RoundedEdges& edges, std::uint32_t* slots) {
  return HWY_DYNAMIC_DISPATCH(placed)(run, binned, count, edges, slots);
}

void bin_keys(std::span<const ScoreKey> keys, const Binning& binning, std::uint32_t* bins) {
  HWY_DYNAMIC_DISPATCH(bins_of_keys)(keys, binning, bins);
}

void place_keys(std::span<const ScoreKey> keys, const ExactEdges& edges, std::uint32_t* slots) {
  HWY_DYNAMIC_DISPATCH(placed_keys)(keys, edges, slots);
}

float floor_of_highest(std::span<const float> scores, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(top_floor)(scores, count);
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
