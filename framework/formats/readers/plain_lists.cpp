// Lists of scores alone, and LFW's lists of pairs.
#include <fmt/core.h>

#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

/// Besides a score's names, those that R, MATLAB and polars give a nameless column, and any name after
/// the empty one of a column of row numbers.
bool is_list_header(const std::vector<std::string>& row) {
  constexpr auto defaults = std::to_array<std::string_view>({"x", "v1", "var1", "column0"});
  return is_score_name(row.back()) || among(name_key(row.back()), defaults) ||
         (row.size() == 2 && row[0].empty());
}

void refuse_unless_one_score_a_line(const Sheet& sheet) {
  const std::size_t width = sheet.names.size();
  const bool row_vector = sheet.head.size() == 1 && width > 3;
  if (row_vector || (width > 1 && share_meeting(sheet, width - 2, is_fraction) > 0.5)) {
    throw InputError("a line holds several numbers that may be scores", sheet.locate_header(),
                     "write one score a line: transpose a row, or keep only the column of scores");
  }
  const auto is_whole = [](const auto& row) { return !is_fraction(row.back()); };
  constexpr std::size_t fewest_rows = 8;
  if (width == 1 && sheet.head[0][0] == "0" && sheet.head.size() >= fewest_rows &&
      std::ranges::count_if(sheet.head, is_whole) == 1) {
    throw InputError("the first line may be a score of 0, or the name that pandas gives a column",
                     sheet.locate_header(), "remove it if it is a name, or write `0.0` if it is a score");
  }
}

Sheet sheet_of_values(const SharedFile& file) {
  // Spaces come first, or a decimal comma would pass for a delimiter.
  const bool quotes = file->bytes().substr(0, 4096).find('"') != std::string_view::npos;
  Sheet sheet = sheet_without_header(file, quotes ? std::nullopt : std::optional(' '));
  if (share_meeting(sheet, sheet.names.size() - 1, is_number_or_missing) < 0.5 || sheet.head[0][0] == ",0")
    sheet = sheet_without_header(file);
  refuse_unless_one_score_a_line(sheet);
  if (!is_list_header(sheet.head[0])) return sheet;
  RowScanner header(sheet.text(), sheet.body, sheet.body + 1, sheet.delimiter);
  header.next();
  sheet.body = header.position();
  return sheet;
}

/// LFW's rows, as each side's subjects and images and each pair's fold.
struct LfwRows {
  std::array<std::vector<std::string>, 2> subjects, images;
  std::vector<std::string> folds;
  std::vector<const char*> starts;
  std::vector<std::size_t>
      declared;  ///< The first line: folds, if it has two numbers, and pairs of a class in a fold.
  std::size_t fold = 0;
  bool mated_before = false;

  void add(const Sheet& sheet, const Row& row) {
    const auto count = [&](std::size_t column) {
      if (const auto number = mb::parse_number<std::uint32_t>(row[column])) return *number;
      throw InputError(shown(row[column]) + " is not a whole number", sheet.locate(row, column));
    };
    if (starts.empty() && declared.empty() && row.size <= 2) {
      for (std::size_t column = 0; column < row.size; ++column) declared.push_back(count(column));
      return;
    }
    if (row.size != 3 && row.size != 4) {
      throw InputError(fmt::format("{} fields, where LFW has 3 or 4", row.size), sheet.locate(row.start),
                       "write `name i j` or `name1 i name2 j`");
    }
    const bool mated = row.size == 3;
    for (const std::size_t side : {0, 1}) {
      const std::string_view name = row[side == 0 || mated ? 0 : 2];
      subjects.at(side).emplace_back(name);
      images.at(side).push_back(fmt::format("{0}/{0}_{1:04}.jpg", name, count(side == 0 ? 1 : row.size - 1)));
    }
    // Each fold is a run of mated pairs, then a run of non-mated ones.
    if (fold == 0 || (mated && !mated_before)) ++fold;
    mated_before = mated;
    folds.push_back(std::to_string(fold));
    starts.push_back(row.start);
  }
};

}  // namespace

Buffer<double> read_values(const SharedFile& file, const FailureMarkers& failure) {
  if (!file->is_array()) {
    const Sheet sheet = sheet_of_values(file);
    return std::move(read_columns(sheet, {{}, {{sheet.names.size() - 1, 1, failure}}}).numbers[0]);
  }
  mb::Matrix matrix = npy_in(*file);
  if (matrix.rows != 1 && matrix.columns != 1) {
    throw InputError(fmt::format("the array has {} rows and {} columns, where a list of scores is needed",
                                 matrix.rows, matrix.columns),
                     {file->path()});
  }
  matrix.columns *= std::exchange(matrix.rows, 1);
  Buffer<double> values(matrix.columns);
  MatrixScores(file, matrix, failure).read_row(0, 0, values);
  return values;
}

Listing read_two_lists(const ScoresRequest& request, InputContext& context) {
  const FailureMarkers failure(request.failure);
  Buffer<double> scores = read_values(open_input(request.mated, request.where, context), failure);
  const Buffer<double> others = read_values(open_input(request.non_mated, request.where, context), failure);
  add_once(context.remarks, fmt::format("{} is read as {} mated scores and {} as {} non-mated ones.",
                                        shown_file(request.mated), with_commas(scores.size()),
                                        shown_file(request.non_mated), with_commas(others.size())));
  Listing listing{.file = request.mated,
                  .where = [file = request.mated](std::size_t) { return Location{file}; }};
  Pairs& pairs = listing.pairs;
  pairs.kinds = {2, {1, 0}};
  pairs.kind.resize(scores.size(), 0);
  scores.insert(scores.end(), others.begin(), others.end());
  pairs.kind.resize(scores.size(), 1);
  for (const std::size_t side : {0, 1}) {
    side_of(pairs, side) = std::make_shared<Samples>(Samples{1});
    codes_of(pairs, side).resize(scores.size(), 0);
  }
  listing.scores.push_back(std::move(scores));
  return listing;
}

Listing read_lfw(const Sheet& sheet) {
  LfwRows read;
  RowScanner scanner(sheet.text(), sheet.body, sheet.text().size(), sheet.delimiter);
  for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
    for (Row row : rows) {
      while (row[row.size - 1].empty()) --row.size;
      read.add(sheet, row);
    }
  }
  if (scanner.flaw().kind != Flaw::none) refuse_flaw(sheet, scanner.flaw());
  const std::size_t count = read.starts.size();
  if (count == 0) throw InputError("there are no pairs", sheet.locate_header());
  if (!read.declared.empty()) {
    const std::size_t folds = read.declared.size() == 2 ? read.declared[0] : 1;
    if (read.fold != folds || count != 2 * folds * read.declared.back()) {
      throw InputError(fmt::format("the first line promises {} folds of {} mated and as many non-mated "
                                   "pairs, but {} pairs follow, in {} folds",
                                   folds, read.declared.back(), count, read.fold),
                       sheet.locate_header(), "the file may be cut short or sorted");
    }
  }
  Listing listing{.file = sheet.file->path(), .where = [sheet, starts = read.starts](std::size_t entry) {
                    return sheet.locate(starts[entry]);
                  }};
  for (const std::size_t side : {0, 1}) {
    Labels images = Labels::of(read.images.at(side));
    check_encoding(images, listing.where);
    const DistinctRows distinct({&images}, count);
    codes_of(listing.pairs, side).assign(images.codes.begin(), images.codes.end());
    side_of(listing.pairs, side) =
        std::make_shared<Samples>(Samples{distinct.firsts.size(), std::move(images.names),
                                          Labels::of(read.subjects.at(side)).subset(distinct.firsts)});
  }
  const Labels folds = Labels::of(read.folds);
  listing.pairs.kinds = {read.fold, {}, {{"fold", Labels::of(folds.names)}}};
  listing.pairs.kind.assign(folds.codes.begin(), folds.codes.end());
  return listing;
}

}  // namespace matchbench
