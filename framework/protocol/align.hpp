// Carrying scores from one set of pairs to another.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "protocol/condition.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// New pairs, and where each of them is among the old.
struct Alignment {
  std::shared_ptr<const Pairs> pairs;
  std::vector<Cell> cells;                   ///< For a list; `no_index` where a pair is absent.
  std::vector<std::uint32_t> rows, columns;  ///< For a grid, likewise.
  bool folded = false;                       ///< The old grid holds each pair only at row < column.
  std::uint64_t mirrored = 0;                ///< Pairs that the old hold only the other way round.

  std::uint64_t absent() const;
};

/// `source`'s scores on the new pairs. An absent pair is a failed comparison.
std::shared_ptr<const ScoreSource> aligned(std::shared_ptr<const ScoreSource> source,
                                           std::shared_ptr<const Alignment> alignment);

/// Says that `system` holds some pairs the other way round than `other` does.
std::string mirror_remark(const std::string& system, const Alignment& alignment, const std::string& other);

/// The pairs whose sides, and whose attributes as a whole, meet the conditions.
Alignment restricted(const Pairs& pairs, const Condition& probe, const Condition& reference,
                     const Condition& whole);

/// The given cells, as a list in that order.
Alignment narrowed(const Pairs& pairs, std::vector<Cell> cells);

/// A grid's pairs as a list; a list itself.
std::shared_ptr<const Pairs> as_list(const std::shared_ptr<const Pairs>& pairs, const Location& where);

InputError join_error(std::string_view cause, const Location& where);

/// Each sample's row in `from`, or `no_index`: by id, else by subjects that have one sample each.
std::vector<std::uint32_t> sample_places(const Samples& from, const Samples& to, const Location& where);

/// Finds each pair of `to` in `from`: by sample ids, else by `pair_id`, else by subjects that have one
/// sample each. Never by position. Throws at `where` if they cannot be told apart or disagree on a subject.
Alignment matched(const Pairs& from, std::shared_ptr<const Pairs> to, const Location& where);

/// The entries of `pairs`, which may repeat, that `list` also holds.
Alignment within(const std::shared_ptr<const Pairs>& pairs, const Pairs& list, const Location& where);

/// `pairs` with the ids, subjects, truth and attributes that only `other` has; itself if there are none.
/// What `other` does not hold gets empty labels, and then keeps the rest from taking subjects and truth.
std::shared_ptr<const Pairs> completed(const std::shared_ptr<const Pairs>& pairs, const Pairs& other,
                                       const Location& where);

/// Every pair that either holds.
std::shared_ptr<const Pairs> united(const std::shared_ptr<const Pairs>& first,
                                    const std::shared_ptr<const Pairs>& second, const Location& where);

}  // namespace matchbench
