// Readers of files with a row for each pair, and the rules that such lists obey.
#pragma once

#include <optional>
#include <span>

#include "dataset/listing.hpp"
#include "formats/detection/recognise.hpp"
#include "formats/inputs.hpp"
#include "formats/readers/sample_tables.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {

/// Systems that read one file in one way, and differ only in column, failure markers or direction.
using Readers = std::span<const ScoresRequest* const>;

/// A file of shape `rows`, with a column of scores for each of `readers`, which may be none.
Listing read_rows(const Recognised& file, Readers readers, bool keep_pair_ids, InputContext& context);
Listing read_lfw(const Sheet& sheet);

/// The last field of each line, or a NumPy array of one dimension.
Buffer<double> read_values(const SharedFile& file, const FailureMarkers& failure);
/// `request.mated` and `request.non_mated`.
Listing read_two_lists(const ScoresRequest& request, InputContext& context);

/// The cosine of each pair of templates, pooled from the embeddings in `file`.
Buffer<double> score_ijb_templates(const SharedFile& file, const ScoresRequest& request,
                                   const Listing& listing, InputContext& context);

/// A rating scale as scores.
class RatingScale {
 public:
  explicit RatingScale(const ScoresRequest& request);

  /// NaN for no answer. Refuses a rating off the scale.
  double score(const std::string& rating, const std::function<Location()>& where) const;
  bool distance() const { return scores_.front() > scores_.back(); }
  std::optional<double> decision_threshold() const;

 private:
  std::optional<std::size_t> position(std::string_view rating) const;

  const ScoresRequest& request_;
  std::vector<double> scores_;
};

/// Which entry of `donor` each of `listing` is, by sample ids or else by pair id; Dictionary::absent if none.
/// Empty if they share no way to name pairs.
std::vector<std::uint32_t> entries_in(const Listing& listing, const Pairs& donor);
/// Gives each entry what its entry of `donor` knows and it does not. Refuses a difference in truth.
void adopt(Listing& listing, const Pairs& donor, std::span<const std::uint32_t> entries);
/// Drops the entries that are absent from the `list` that `entries` point into, and says so.
void leave_out_unlisted(Listing& listing, std::vector<std::uint32_t>& entries, std::string_view list,
                        InputContext& context);
/// Joins scores to the trials that go with them, or to PyEER's list of the mated pairs alone.
void join_truth(Listing& listing, const Listing& truth, InputContext& context);

/// Applies the rules on truth, self-comparisons and repeats. Returns `twins_of` its sides.
std::vector<std::uint32_t> apply_pair_rules(Listing& listing, const ScoresRequest& request,
                                            InputContext& context);

}  // namespace matchbench
