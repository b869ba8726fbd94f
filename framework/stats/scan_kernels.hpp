// Vector passes over a run of scores. They read scores rounded to float, which keeps their order, and
// only ever narrow down the pairs that need an exact look.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "stats/score_key.hpp"

namespace matchbench {

/// Positions in a run fit 16 bits.
inline constexpr std::size_t longest_run = 16384;
/// A selection may write this many values past its result.
inline constexpr std::size_t selection_slack = 64;

/// One sample's similarities to a run of others.
struct ScoreRun {
  const float* scores = nullptr;
  std::size_t count = 0;
  bool rounded = true;  ///< False if these are the exact scores.
  /// If set, only the others with another subject count.
  const std::uint32_t* subjects = nullptr;
  std::uint32_t subject = 0;
  /// A pair's priority is `priority + priorities[i]`, which is uniform over 32 bits.
  const std::uint32_t* priorities = nullptr;
  std::uint32_t priority = 0;
};

/// A pair passes if it is not below the floor of some subsample whose bound its priority does not exceed.
/// The first subsample has no bound. A failure always passes.
struct SubsampleFloors {
  static constexpr std::size_t most_subsamples = 16;
  std::size_t count = 1;
  std::array<float, most_subsamples> floors{};
  std::array<std::uint32_t, most_subsamples> bounds{};
};

/// Both ends belong to it.
struct ScoreRange {
  float low, high;
};

/// Equal bins, numbered in the order of the scores. The two outer bins take all that lies beyond.
struct Binning {
  float origin = 0, scale = 1, last = 0;

  std::uint32_t bin(float score) const {
    const float place = (score - origin) * scale;
    const float above_origin = place > 0 ? place : 0;
    return static_cast<std::int32_t>(above_origin < last ? above_origin : last);
  }
};

/// Writes the positions of the pairs that may pass or lie in one of `ranges`, and returns how many.
std::size_t select_above_floors(const ScoreRun& run, const SubsampleFloors& subsamples,
                                std::span<const ScoreRange> ranges, std::uint32_t* positions);
/// Writes `bin << 16 | position` for each score at `floor` or above, and returns how many.
std::size_t select_binned(const ScoreRun& run, float floor, const Binning& binning, std::uint32_t* out);

/// Edges rounded to float, rising, and followed by `edge_padding` NaNs.
struct RoundedEdges {
  const float* edges;
  const std::uint32_t* first;  ///< The first edge in each bin or above it, and one entry more.
  bool exact;                  ///< None was changed by rounding.
};
inline constexpr std::size_t edge_padding = 8;

/// Adds binned scores to slot 2i if they lie just below edge i, and to slot 2i + 1 if they tie with it.
/// Those that rounding leaves in doubt move to the front of `binned`, and their number is returned.
std::size_t place_binned(const ScoreRun& run, std::uint32_t* binned, std::size_t count,
                         const RoundedEdges& edges, std::uint32_t* slots);

/// The bin of each key's score.
void bin_keys(std::span<const ScoreKey> keys, const Binning& binning, std::uint32_t* bins);

/// Rising edges, followed by `edge_padding` of the highest key.
struct ExactEdges {
  const ScoreKey* edges;
  const std::uint32_t* first;  ///< As in RoundedEdges, for the bins of `binning`.
  Binning binning;
};
/// Adds keys to their slots, which leaves none in doubt.
void place_keys(std::span<const ScoreKey> keys, const ExactEdges& edges, std::uint32_t* slots);

/// A score that at least `count` of these reach, and as a rule not many more; or minus infinity.
float floor_of_highest(std::span<const float> scores, std::size_t count);

bool any_failed(const float* scores, std::size_t count);

/// out[i] = sign x scores[i].
void convert_scores(const double* scores, std::size_t count, double sign, float* out);
void convert_scores(const float* scores, std::size_t count, double sign, float* out);
void convert_scores(const float* scores, std::size_t count, double sign, double* out);
void convert_scores(const double* scores, std::size_t count, double sign, double* out);

}  // namespace matchbench
