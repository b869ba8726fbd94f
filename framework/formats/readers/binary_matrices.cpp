// NumPy's and OpenBR's matrices, read in place.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/limits.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

void check_size(const mb::Matrix& matrix, const FileBytes& file) {
  if (matrix.rows == 0 || matrix.columns == 0) throw InputError("the matrix has no values", {file.path()});
  if (std::max(matrix.rows, matrix.columns) > most_rows) {
    throw InputError(
        fmt::format("the matrix has more than the limit of {} rows or columns", with_commas(most_rows)),
        {file.path()});
  }
}

}  // namespace

std::shared_ptr<MatrixScores> scores_in(const SharedFile& file, const mb::Matrix& matrix,
                                        const FailureMarkers& failure) {
  return std::make_shared<MatrixScores>(file, file->hash(), matrix, failure.numbers);
}

mb::Matrix npy_in(const FileBytes& file) {
  if (!file.is_array())
    throw InputError("this is not one array of numbers, such as a .npy file holds", {file.path()});
  check_size(file.arrays()[0].values, file);
  return file.arrays()[0].values;
}

OpenBrMatrix openbr_in(const FileBytes& file) {
  std::string_view rest = file.bytes();
  const auto take = [&](char end) {
    const auto word = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    return word;
  };
  if (!is_openbr(rest)) throw InputError("this is not an OpenBR matrix or mask", {file.path()});
  OpenBrMatrix read{{}, take('\n') == "D2", std::string(take('\n')), std::string(take('\n'))};
  const auto type = take(' ');
  const auto rows = mb::parse_number<std::size_t>(take(' '));
  const auto columns = mb::parse_number<std::size_t>(take(' '));
  const auto order = take('\n');
  const bool swapped = order == "\x12\x34\x56\x78";
  if ((type != "MF" && type != "MB") || !rows || !columns || (order != "\x78\x56\x34\x12" && !swapped)) {
    throw InputError("the OpenBR header is damaged", {file.path(), 4});
  }
  const bool floats = type == "MF";
  read.matrix = {.rows = *rows,
                 .columns = *columns,
                 .kind = floats ? 'f' : 'u',
                 .width = floats ? 4U : 1U,
                 .swapped = swapped};
  try {
    mb::attach(read.matrix, rest);
  } catch (const mb::Refusal& refusal) {
    throw InputError(refusal.what(), {file.path()});
  }
  check_size(read.matrix, file);
  return read;
}

}  // namespace matchbench
