// Matrices of scores: text, NumPy's and OpenBR's.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dataset/listing.hpp"
#include "dataset/matrix_scores.hpp"
#include "formats/detection/reading.hpp"
#include "formats/inputs.hpp"
#include "formats/readers/sample_tables.hpp"
#include "formats/text/columns.hpp"
#include "matchbench/npy.hpp"

namespace matchbench {

/// `matrix` lies in `file`.
std::shared_ptr<MatrixScores> scores_in(const SharedFile& file, const mb::Matrix& matrix,
                                        const FailureMarkers& failure);

/// The array in a .npy file, which must hold some numbers.
mb::Matrix npy_in(const FileBytes& file);

struct OpenBrMatrix {
  mb::Matrix matrix;
  bool distance;
  std::string targets, queries;  ///< The signature sets that the header names.
};
OpenBrMatrix openbr_in(const FileBytes& file);

/// The cells of a grid that are pairs, as a list. With an OpenBR mask, those that it marks.
Listing listing_of(const Grid& grid, const FileBytes* mask = nullptr);

/// Reads matrices, and each of their sample tables only once.
class GridReader {
 public:
  GridReader(InputContext& context, Joiner& joiner) : context_(context), joiner_(joiner) {}

  /// A file of shape `matrix`, `array` or `openbr`.
  Grid read(const Reading& file, const ScoresRequest& request);

 private:
  struct Side {
    std::shared_ptr<const Samples> samples;
    Locator where;
  };

  Side table(const std::string& path, const ScoresRequest& request);
  Side labelled(const Labels& labels, bool are_samples, const std::string& path, const ScoresRequest& request,
                const Locator& where);
  Grid read_text(Sheet sheet, const ScoresRequest& request);
  Grid read_openbr(const SharedFile& file, ScoresRequest request);
  Grid in_table_order(const ScoresRequest& request, std::shared_ptr<MatrixScores> scores,
                      std::string_view other_remedy = "");
  Grid assemble(const ScoresRequest& request, std::shared_ptr<MatrixScores> scores, const Side& probes,
                const Side& references);

  InputContext& context_;
  Joiner& joiner_;
  std::map<std::pair<std::string, std::map<std::string, std::string>>, Side> tables_;
  std::vector<Grid> assembled_;
};

}  // namespace matchbench
