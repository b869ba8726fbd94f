// Matrices of scores: text, NumPy's and OpenBR's.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dataset/listing.hpp"
#include "formats/detection/recognise.hpp"
#include "formats/inputs.hpp"
#include "formats/readers/sample_tables.hpp"
#include "formats/text/columns.hpp"
#include "matchbench/npy.hpp"

namespace matchbench {

/// Scores in memory or in a mapped file. Native floats and doubles are handed out without a copy.
class MatrixScores final : public ScoreSource {
 public:
  /// `matrix` lies in `file`.
  MatrixScores(SharedFile file, const mb::Matrix& matrix, const FailureMarkers& failure);
  MatrixScores(Buffer<double> scores, std::size_t rows);

  /// From now on, column i is the stored column `columns[i]`.
  void reorder(std::vector<std::uint32_t> columns) { order_ = std::move(columns); }
  const mb::Matrix& matrix() const { return matrix_; }

  Block read(const Tile& tile, Scratch& scratch) const override;
  void pick(std::span<const Cell> cells, std::span<double> scores) const override;
  void read_row(std::size_t row, std::size_t column, std::span<double> scores) const;

 private:
  template <class Real>
  void convert(std::size_t row, std::size_t column, std::span<Real> scores) const;
  template <class Real>
  const Real* tile_as(const Tile& tile, Buffer<Real>& room, std::size_t& stride) const;

  SharedFile file_;  ///< The numbers are in one of these two.
  Buffer<double> owned_;

  mb::Matrix matrix_;
  std::vector<double> failures_;
  std::vector<std::uint32_t> order_;
};

/// The array in a .npy file, which must hold some numbers.
mb::Matrix npy_in(const FileBytes& file);

struct OpenBrMatrix {
  mb::Matrix matrix;
  bool distance;
  std::string targets, queries;  ///< The signature sets that the header names.
};
OpenBrMatrix openbr_in(const FileBytes& file);

struct Grid {
  std::string file;
  std::shared_ptr<const Pairs> pairs;
  std::vector<std::uint32_t> twins;  ///< See `twins_of`.
  std::shared_ptr<MatrixScores> scores;
  std::optional<bool> distance;
};

/// The cells of a grid that are pairs, as a list. With an OpenBR mask, those that it marks.
Listing listing_of(const Grid& grid, const FileBytes* mask = nullptr);

/// Reads matrices, and each of their sample tables only once.
class GridReader {
 public:
  GridReader(InputContext& context, Joiner& joiner) : context_(context), joiner_(joiner) {}

  /// A file of shape `matrix`, `npy` or `openbr`.
  Grid read(const Recognised& file, const ScoresRequest& request);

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
  Grid in_table_order(const std::string& file, std::shared_ptr<MatrixScores> scores,
                      const ScoresRequest& request);
  Grid assemble(const std::string& file, std::shared_ptr<MatrixScores> scores, const Side& probes,
                const Side& references);

  InputContext& context_;
  Joiner& joiner_;
  std::map<std::pair<std::string, std::map<std::string, std::string>>, Side> tables_;
  std::vector<Grid> assembled_;
};

}  // namespace matchbench
