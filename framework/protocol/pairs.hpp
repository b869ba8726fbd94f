// Which samples are compared with which.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/results/cell.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

/// Whether plain values, of which there is at least one, are all the same. Lists are full of such stretches.
template <class Plain>
bool all_alike(std::span<const Plain> values) {
  return std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(Plain)) == 0;
}

/// What a list says of whole pairs rather than of one side. Entries that agree on all of it share a kind.
struct PairKinds {
  std::size_t count = 1;
  std::vector<std::uint8_t> mated;  ///< Stated truth. If empty, a pair is mated when its subjects agree.
  Attributes attributes;            ///< Plain columns; for ratings also `rater` and `rater_X`.
};

/// A grid of every probe against every reference, or a list of pairs.
///
/// A grid always has subjects, and its cells that hold one sample id on both sides are not pairs. A list
/// holds no such entry and no exact repeat. The two sides' subjects are matched by name, not by code.
struct Pairs {
  std::shared_ptr<const Samples> probes, references;
  bool listed = false;
  /// One set against itself: `probes == references`, and each unordered pair stands once, in a grid at
  /// row < column.
  bool one_set = false;

  Buffer<std::uint32_t> probe, reference;  ///< Each entry's rows in the two tables.
  Buffer<std::uint32_t> kind;              ///< Each entry's row in `kinds`; empty if all are 0.
  PairKinds kinds;
  std::vector<std::string> pair_ids;  ///< Each entry's name, if the input gives one.

  std::uint32_t rows() const { return listed ? 1 : static_cast<std::uint32_t>(probes->count); }
  std::uint32_t columns() const {
    return static_cast<std::uint32_t>(listed ? probe.size() : references->count);
  }
  std::uint32_t probe_of(Cell cell) const { return listed ? probe[cell.column] : cell.row; }
  std::uint32_t reference_of(Cell cell) const { return listed ? reference[cell.column] : cell.column; }
  std::uint32_t kind_of(Cell cell) const { return kind.empty() ? 0 : kind[cell.column]; }
  /// By kind; null unless the scores are ratings.
  const Labels* raters() const {
    const auto found = kinds.attributes.find("rater");
    return found == kinds.attributes.end() ? nullptr : &found->second;
  }
  bool has_subjects() const { return !probes->subjects.empty() && !references->subjects.empty(); }
  bool has_sample_ids() const { return !probes->ids.empty() && !references->ids.empty(); }
  /// Given subjects or stated truth.
  bool is_mated(Cell cell) const {
    if (!kinds.mated.empty()) return kinds.mated[kind_of(cell)] != 0;
    return probes->subjects[probe_of(cell)] == references->subjects[reference_of(cell)];
  }
};

}  // namespace matchbench
