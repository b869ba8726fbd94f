// Who is in each pair, and whether the pair counts.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "protocol/condition.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

/// Which pairs are kept out of the evaluation: those that meet `development`, or else a seeded `share`.
struct Split {
  Condition development;
  double share = 0;
  std::vector<std::uint32_t> withheld;  ///< Sorted fingerprints of subjects that are not evaluated either.
  std::vector<Condition> background;    ///< Samples that meet any of these are in no pair.
  /// In place of the first two, deals the subjects into this many folds. Pairs within a fold are evaluated
  /// or, with `left_out_fold`, the pairs of all the other folds are developed.
  std::uint32_t folds = 0;
  std::optional<std::uint32_t> left_out_fold;
  std::vector<AttributeName> exclude_mated;  ///< Mated pairs whose sides agree on all of these are left out.

  bool develops() const { return !development.empty() || share > 0 || (folds > 0 && left_out_fold); }
};

/// Stands for a subject in a fitted model's file.
std::uint32_t subject_fingerprint(const std::string& subject);

/// A pair has the role that its two sides and its kind agree on, or none: a subject is never on both
/// sides of the split.
enum Role : std::uint8_t { evaluated = 1, developed = 2, any_role = 3 };

/// One side's samples, column by column.
struct Side {
  std::vector<std::uint32_t> subjects;    ///< Numbers that hold for both sides; all 0 without subject ids.
  std::vector<std::uint32_t> yokes;       ///< A non-mated pair counts only if these agree.
  std::vector<std::uint32_t> views;       ///< If there are any, a mated pair counts only if these differ.
  std::vector<std::uint32_t> priorities;  ///< Seeded by the sample's id, to choose samples of pairs.
  std::vector<std::uint8_t> roles;
};

class Roster {
 public:
  Roster(std::shared_ptr<const Pairs> pairs, std::span<const AttributeName> yoke, const Split& split,
         std::uint64_t seed);

  const Pairs& pairs() const { return *pairs_; }
  Side probes, references;
  std::vector<std::string> subjects;  ///< Sorted, so that numbers do not depend on the order of rows.

  struct Status {
    std::uint8_t role;  ///< 0 if the pair does not count.
    bool mated;
  };
  /// Of a list's entry.
  Status status(std::uint32_t entry) const {
    const std::uint32_t probe = pairs_->probe[entry];
    const std::uint32_t reference = pairs_->reference[entry];
    const std::uint32_t kind = pairs_->kind_of({0, entry});
    const bool mated =
        stated_ ? pairs_->kinds.mated[kind] != 0 : probes.subjects[probe] == references.subjects[reference];
    if (unconditional_) return {evaluated, mated};
    return {static_cast<std::uint8_t>(sides_role(probe, reference, mated) & kind_roles_[kind] &
                                      entry_role(entry)),
            mated};
  }
  /// Of a list's entries from `first` on.
  void statuses(std::uint32_t first, std::span<Status> out) const;
  /// Of any cell.
  Status status(Cell cell) const;
  /// Of a cell that is known to be a mated pair.
  std::uint8_t mated_role(Cell cell) const {
    if (unconditional_) return evaluated;
    return pairs_->listed ? status(cell.column).role : sides_role(cell.row, cell.column, true);
  }

  /// Of the cell's probe or, without subjects, of the pair. Only for a split with folds.
  std::uint32_t fold_of(Cell cell) const;

  /// Of a list's entries: uniform over 32 bits, and independent from one pair to another. In a grid it
  /// is the sum of the two sides'.
  void priorities(std::uint32_t first, std::span<const std::uint16_t> offsets, std::uint32_t* out) const;
  /// The same for a pair in every list that names it alike, and for its repeats.
  std::uint64_t pair_identity(std::uint32_t entry) const;

 private:
  std::uint8_t sides_role(std::uint32_t probe, std::uint32_t reference, bool mated) const {
    const bool counts = mated ? probes.views.empty() || probes.views[probe] != references.views[reference]
                              : probes.yokes[probe] == references.yokes[reference];
    return counts ? probes.roles[probe] & references.roles[reference] : 0;
  }
  std::uint8_t entry_role(std::uint32_t entry) const;
  void number_subjects();
  void apply_yoke(std::span<const AttributeName> yoke);
  void exclude_mates(std::span<const AttributeName> attributes);
  void apply_split(const Split& split);
  void apply_folds();
  void leave_out(const Condition& background);
  void withhold(std::span<const std::uint32_t> fingerprints);

  std::shared_ptr<const Pairs> pairs_;
  std::uint64_t seed_;
  bool stated_;         ///< Truth is the kinds', not the subjects'.
  bool unconditional_;  ///< No pair is left out.
  std::vector<std::uint8_t> kind_roles_;
  double entry_share_ = 0;  ///< Pairs are split, for want of subjects.
  std::uint32_t folds_;
  std::optional<std::uint32_t> left_out_fold_;
  std::vector<std::uint32_t> subject_folds_;
};

}  // namespace matchbench
