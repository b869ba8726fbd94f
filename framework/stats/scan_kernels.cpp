#include "stats/scan_kernels.hpp"

#include <algorithm>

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
  return hn::AndNot(hn::Eq(hn::LoadU(du, run.subjects + at), hn::Set(du, run.subject)),
                    hn::And(chosen, hn::Eq(hn::LoadU(du, run.routes + at), hn::Set(du, run.route))));
}

template <class DU>
HWY_INLINE std::size_t append(DU du, hn::Vec<DU> values, hn::Mask<DU> mask, std::uint32_t* out) {
  hn::StoreU(hn::Compress(values, mask), du, out);
  return hn::CountTrue(du, mask);
}

template <class D>
HWY_INLINE std::size_t select_vector(D d, const ScoreRun& run, const BandFloors& bands, std::size_t at,
                                     std::uint32_t* out) {
  const hn::RebindToUnsigned<D> du;
  auto floor = hn::Set(d, bands.floors[0]);
  if (bands.count > 1) {
    const auto priority = hn::Add(hn::LoadU(du, run.priorities + at), hn::Set(du, run.priority));
    for (std::size_t band = 1; band < bands.count; ++band) {
      const auto beyond = hn::RebindMask(d, hn::Gt(priority, hn::Set(du, bands.bounds[band])));
      floor = hn::IfThenElse(beyond, floor, hn::Set(d, bands.floors[band]));
    }
  }
  const auto passes = hn::Not(hn::Lt(hn::LoadU(d, run.scores + at), floor));
  const auto positions = hn::Add(hn::Iota(du, 0), hn::Set(du, static_cast<std::uint32_t>(at)));
  return append(du, positions, counted(d, run, at, passes), out);
}

std::size_t above_floors(const ScoreRun run, BandFloors bands, std::uint32_t* HWY_RESTRICT out) {
  for (std::size_t band = 1; band < bands.count; ++band) {
    bands.floors[band] = std::min(bands.floors[band], bands.floors[band - 1]);
  }
  const std::size_t lanes = hn::Lanes(Floats());
  std::size_t found = 0;
  std::size_t at = 0;
  // Few scores reach a tail, so four vectors are ruled out with one branch.
  const auto floor = hn::Set(Floats(), bands.floors[0]);
  for (; bands.count == 1 && at + 4 * lanes <= run.count; at += 4 * lanes) {
    const auto below = [&](std::size_t i) HWY_ATTR {
      return hn::Lt(hn::LoadU(Floats(), run.scores + at + i * lanes), floor);
    };
    if (hn::AllTrue(Floats(), hn::And(hn::And(below(0), below(1)), hn::And(below(2), below(3))))) continue;
    for (std::size_t i = 0; i < 4; ++i)
      found += select_vector(Floats(), run, bands, at + i * lanes, out + found);
  }
  for (; at + lanes <= run.count; at += lanes) found += select_vector(Floats(), run, bands, at, out + found);
  for (; at < run.count; ++at) found += select_vector(OneFloat(), run, bands, at, out + found);
  return found;
}

template <class D>
HWY_INLINE auto bins_of(D d, hn::Vec<D> scores, const Binning& binning) {
  const auto place = hn::Mul(hn::Sub(scores, hn::Set(d, binning.origin)), hn::Set(d, binning.scale));
  const auto bounded = hn::Min(hn::Max(place, hn::Zero(d)), hn::Set(d, binning.last));
  return hn::BitCast(hn::RebindToUnsigned<D>(), hn::ConvertTo(hn::RebindToSigned<D>(), bounded));
}

std::uint32_t one_bin(float score, const Binning& binning) {
  return hn::GetLane(bins_of(OneFloat(), hn::Set(OneFloat(), score), binning));
}

template <class D>
HWY_INLINE std::size_t binned_steps(D d, const ScoreRun& run, float floor, const Binning& binning,
                                    std::size_t& at, std::uint32_t* out) {
  const hn::RebindToUnsigned<D> du;
  const auto lanes = static_cast<std::uint32_t>(hn::Lanes(d));
  auto positions = hn::Iota(du, static_cast<std::uint32_t>(at));
  std::size_t found = 0;
  for (; at + lanes <= run.count; at += lanes) {
    const auto scores = hn::LoadU(d, run.scores + at);
    const auto packed = hn::Or(hn::ShiftLeft<16>(bins_of(d, scores, binning)), positions);
    found += append(du, packed, counted(d, run, at, hn::Ge(scores, hn::Set(d, floor))), out + found);
    positions = hn::Add(positions, hn::Set(du, lanes));
  }
  return found;
}

std::size_t binned(const ScoreRun run, float floor, const Binning binning, std::uint32_t* HWY_RESTRICT out) {
  std::size_t at = 0;
  const std::size_t found = binned_steps(Floats(), run, floor, binning, at, out);
  return found + binned_steps(OneFloat(), run, floor, binning, at, out + found);
}

std::size_t placed(const float* scores, std::uint32_t* entries, std::size_t count, const RoundedEdges edges,
                   std::uint64_t* HWY_RESTRICT slots) {
  const hn::CappedTag<float, edge_padding> d;
  std::size_t doubtful = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t entry = entries[i];
    const float score = scores[entry & 0xFFFFU];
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
    const std::size_t doubt = edges.ties_are_exact ? 0 : tied;
    slots[2 * edge + tied] += 1 - doubt;
    entries[doubtful] = entry;
    doubtful += doubt;
  }
  return doubtful;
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
HWY_EXPORT(one_bin);
HWY_EXPORT(binned);
HWY_EXPORT(placed);
HWY_EXPORT(holds_nan);
HWY_EXPORT(narrow);
HWY_EXPORT(widen);
HWY_EXPORT(floats);
HWY_EXPORT(doubles);

std::uint32_t bin_of(float score, const Binning& binning) {
  return HWY_DYNAMIC_DISPATCH(one_bin)(score, binning);
}

std::size_t select_above_floors(const ScoreRun& run, const BandFloors& bands, std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(above_floors)(run, bands, positions);
}

std::size_t select_binned(const ScoreRun& run, float floor, const Binning& binning, std::uint32_t* out) {
  return HWY_DYNAMIC_DISPATCH(binned)(run, floor, binning, out);
}

std::size_t place_binned(const float* scores, std::uint32_t* binned, std::size_t count,
                         const RoundedEdges& edges, std::uint64_t* slots) {
  return HWY_DYNAMIC_DISPATCH(placed)(scores, binned, count, edges, slots);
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
