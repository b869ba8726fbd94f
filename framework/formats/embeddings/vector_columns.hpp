// Tables with an embedding in each row: where its numbers are, and what the other columns say.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

struct VectorColumns {
  /// Fewer columns are taken for embeddings only on the user's word.
  static constexpr std::size_t fewest_telling = 8;

  Sheet sheet;
  std::size_t first = 0, count = 0;  ///< One column holds each vector whole, as in `[0.1, 0.2]`.
  bool numbered = false;             ///< The header counts them, as in `embed_0, embed_1`.

  /// Whether they look like embeddings, and not merely like some columns of numbers.
  bool telling() const { return count == 1 || ((numbered || !sheet.headed) && count >= fewest_telling); }
};

/// The arrays of numbers with several rows and several columns.
std::vector<const Array*> matrices_in(const FileBytes& file);

/// The longest run of numbered columns, else of columns of numbers. Nothing if there is none, or `file` is
/// no table.
std::optional<VectorColumns> find_vector_columns(const SharedFile& file);

struct ParsedVectors {
  Buffer<double> values;  ///< Row by row.
  std::size_t rows = 0;
};
ParsedVectors read_vector_columns(const VectorColumns& columns);

/// The other columns, and those of the run that `kept` names, as a table with a header; null if there are
/// none. Without a header, a column that differs in every row is `id`, and the first other one `subject`.
SharedFile label_columns(const VectorColumns& columns, std::span<const std::string> kept = {});

}  // namespace matchbench
