// Readers of files with a row for each pair.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "dataset/listing.hpp"
#include "formats/detection/reading.hpp"
#include "formats/inputs.hpp"
#include "formats/readers/sample_tables.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {

/// Systems that read one file in one way, and differ only in column, failure markers or direction.
using Readers = std::span<const ScoresRequest* const>;

struct RowOptions {
  bool keep_pair_ids = true;
  bool truth_elsewhere = false;
  bool index_ids = false;           ///< Scores will be joined to these pairs.
  const Listing* trials = nullptr;  ///< The pairs to which these scores will be joined.
};

/// A file of shape `rows`, with a column of scores for each of `readers`, which may be none. It settles what
/// `table` left to the rows, so that at most one of its columns is the truth afterwards.
Listing read_rows(Reading& table, const ScoresRequest& request, Readers readers, RowOptions options,
                  InputContext& context);
/// The column that a system reads.
std::size_t score_column(const Reading& table, const ScoresRequest& request);

Listing read_lfw(const Sheet& sheet);
Listing read_scored_lfw(const Reading& list, const ScoresRequest& request, Notes& notes);
Listing read_two_lines(const Sheet& sheet);

/// A file of shape `values`, or an array of one dimension.
Buffer<double> read_values(const Reading& list, const FailureMarkers& failure);
/// What its header calls the scores; empty if it has none.
std::string list_name(const Reading& list);
/// Whether an array has one dimension, and only 1, 0 and -1 in it.
bool is_array_of_truth(const FileBytes& file);
Listing read_truth_array(const FileBytes& file);
/// Nameless pairs, from which no rule drops any, so their scores need not be copied into the listing.
using TwoLists = std::pair<Listing, std::shared_ptr<const ScoreSource>>;
/// `request.mated` and `request.non_mated`.
TwoLists read_two_lists(const ScoresRequest& request, InputContext& context);
/// A file of shape `two_lists`.
TwoLists read_side_by_side(const Reading& lists, const ScoresRequest& request, Notes& notes);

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

}  // namespace matchbench
