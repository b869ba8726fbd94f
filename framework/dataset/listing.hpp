// A list of pairs with their scores, on its way from a file to the engine.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "dataset/assumptions.hpp"
#include "dataset/spellings.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

struct IdIndex;

struct Listing {
  std::string file;
  Pairs pairs{.listed = true};
  std::vector<Buffer<double>> scores;    ///< One for each system that reads the file.
  std::vector<std::string> score_names;  ///< What the file calls them, if anything.
  Locator where;                         ///< Of an entry.
  std::vector<bool> omitted;             ///< Which of the file's rows were left out in reading; may be empty.
  std::size_t attacks = 0;               ///< How many of those were attacks.
  TruthOrigin truth;
  std::shared_ptr<const IdIndex> index;  ///< If there is one, and the sides are as they were read.
  bool distinct = false;                 ///< It is known to hold no repeat.
  /// Advice on two rows of one pair, if another of the file's columns tells them apart.
  std::function<std::string(const Location&, const Location&)> tell_apart;

  std::size_t size() const { return pairs.probe.size(); }
  /// Takes out the entries that are marked, and the samples and kinds that only they had.
  void drop(const std::vector<bool>& marked);
  /// Where the first entry with this row of a side is.
  Location locate_sample(std::size_t side, std::size_t row) const;
};

/// `count` pairs of which nothing is known yet.
Listing nameless_listing(const std::string& file, std::size_t count);

template <class Column>
void erase_marked(Column& column, const std::vector<bool>& marked) {
  std::size_t kept = 0;
  auto mark = marked.begin();
  for (std::size_t i = 0; i < column.size(); ++i, ++mark) {
    if (!*mark && kept++ != i) column[kept - 1] = std::move(column[i]);
  }
  column.resize(kept);
}

/// Adds to `marked`, which may be empty, the marks of a list of what it leaves.
void mark_again(std::vector<bool>& marked, const std::vector<bool>& of_the_rest);
/// The index of the element that is number `unmarked` among those with no mark. `marked` may be empty.
std::size_t place_among(const std::vector<bool>& marked, std::size_t unmarked);

inline std::shared_ptr<const Samples>& side_of(Pairs& pairs, std::size_t side) {
  return side == 0 ? pairs.probes : pairs.references;
}
inline const Samples& samples_of(const Pairs& pairs, std::size_t side) {
  return side == 0 ? *pairs.probes : *pairs.references;
}
/// A side to change, which is copied first if anything else holds it.
Samples& own_side(Pairs& pairs, std::size_t side);
inline Buffer<std::uint32_t>& codes_of(Pairs& pairs, std::size_t side) {
  return side == 0 ? pairs.probe : pairs.reference;
}

inline bool has_truth(const Pairs& pairs) { return pairs.has_subjects() || !pairs.kinds.mated.empty(); }
/// Of a list's entry, given `has_truth`.
bool is_mated(const Pairs& pairs, std::uint32_t entry);
/// "`a1`, `b2`" or a pair's id, for messages.
std::string pair_name(const Pairs& pairs, std::uint32_t entry);

PairKinds subset_of(const PairKinds& kinds, std::span<const std::uint32_t> rows);

/// Numbers the rows of `columns`, which may be none, so that equal rows share a code.
struct DistinctRows {
  DistinctRows(const std::vector<const Labels*>& columns, std::size_t count);
  std::vector<std::uint32_t> codes;
  std::vector<std::uint32_t> firsts;  ///< The first row with each code.
};

/// Gives entries that agree on truth and attributes one kind.
void merge_equal_kinds(Pairs& pairs);

bool same_pairs(const Pairs& a, const Pairs& b);

/// A row whose two codes an earlier row has.
struct Repeat {
  std::uint32_t first, later;
};
/// In no particular order. Codes are below `majors` and `minors`; it is quickest if either never falls.
std::vector<Repeat> find_repeats(std::span<const std::uint32_t> major, std::size_t majors,
                                 std::span<const std::uint32_t> minor, std::size_t minors);

}  // namespace matchbench
