// Reads a system's files into one list or one grid.
#pragma once

#include <optional>
#include <vector>

#include "dataset/listing.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {

/// One file's scores, for the systems that read it alike.
struct ScoreSet {
  std::vector<const ScoresRequest*> readers;
  std::optional<Listing> listing;
  std::shared_ptr<const ScoreSource> stored;  ///< If set, the listing's scores, of which it holds no copy.
  std::optional<Grid> grid;
  std::vector<ScoresRequest> as_read;  ///< For each of `readers`, with what was detected stated.
  std::optional<bool> distance;        ///< If the format says.
  bool by_position = false;

  const ScoresRequest& request() const { return *readers[0]; }
  bool ratings() const { return !request().scale.empty(); }
};

class SystemFiles {
 public:
  /// Large files' pair ids are kept only where `need_pair_ids`, or where nothing else names the pairs.
  SystemFiles(InputContext& context, bool need_pair_ids) : context_(context), need_pair_ids_(need_pair_ids) {}

  void read(ScoreSet& set);
  /// `pairs.list`.
  Listing read_list(const ScoresRequest& request);
  /// For pairs that got their subjects after their sides were completed.
  void join_subject_table(Pairs& pairs, const std::string& file);

 private:
  /// A file of pairs, as it was detected and as it was read.
  struct PairFile {
    Reading reading;
    Listing listing;
  };

  PairFile read_pairs(const ScoresRequest& request, Expected::Content content);
  void read_table(Reading& table, std::optional<PairFile>& truth, ScoreSet& set);
  void read_in_order(const Reading& list, std::optional<PairFile>& truth, ScoreSet& set);
  void read_matrix(const Reading& matrix, ScoreSet& set);
  void complete_sides(Listing& listing, const ScoresRequest& request, bool loose);
  bool ids_give_truth(const ScoresRequest& request) const;
  RowOptions options_for(const Reading& table, const ScoresRequest& request) const;

  InputContext& context_;
  bool need_pair_ids_;
  Joiner joiner_{context_};
  GridReader grids_{context_, joiner_};
};

}  // namespace matchbench
