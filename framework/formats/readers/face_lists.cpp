// The lists of pairs of LFW and the benchmarks that follow it.
#include <fmt/core.h>

#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"

namespace matchbench {
namespace {

/// LFW's rows, as each side's subjects and images and each pair's fold.
struct LfwRows {
  const FailureMarkers* failure = nullptr;  ///< If each line ends in a score.
  Buffer<double> scores;
  std::array<std::vector<std::string>, 2> subjects, images;
  std::vector<std::string> folds;
  std::vector<const char*> starts;
  std::vector<std::size_t>
      declared;  ///< The first line: folds, if it has two numbers, and pairs of a class in a fold.
  std::size_t fold = 0;
  bool mated_before = false;

  void add(const Sheet& sheet, Row row) {
    const auto count = [&](std::size_t column) {
      if (const auto number = mb::parse_number<std::uint32_t>(row[column])) return *number;
      throw InputError(shown(row[column]) + " is not a whole number", sheet.locate(row, column));
    };
    if (starts.empty() && declared.empty() && row.size <= 2) {
      for (std::size_t column = 0; column < row.size; ++column) declared.push_back(count(column));
      return;
    }
    if (failure != nullptr) scores.push_back(read_score(sheet, row, --row.size, *failure));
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

Listing lfw_listing(const Sheet& sheet, const FailureMarkers* failure) {
  LfwRows read{failure};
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
        std::make_shared<Samples>(Samples{distinct.firsts.size(), std::move(images.names.own()),
                                          Labels::of(read.subjects.at(side)).subset(distinct.firsts)});
  }
  const Labels folds = Labels::of(read.folds);
  listing.pairs.kinds = {read.fold, {}, {{"fold", Labels::of(folds.names)}}};
  listing.pairs.kind.assign(folds.codes.begin(), folds.codes.end());
  if (failure != nullptr) listing.scores.push_back(std::move(read.scores));
  return listing;
}

}  // namespace

Listing read_lfw(const Sheet& sheet) { return lfw_listing(sheet, nullptr); }

Listing read_scored_lfw(const Reading& list, const ScoresRequest& request, Notes& notes) {
  const FailureMarkers failure(request.failure);
  Listing listing = lfw_listing(list.sheet, &failure);
  add_once(notes.remarks, fmt::format("{} is read as {}, of {} pairs.", shown_file(request.file), list.title,
                                      with_commas(listing.size())));
  return listing;
}

Listing read_two_lines(const Sheet& sheet) {
  const Columns lines = read_columns(sheet, {{{0}}, {{1, 1, FailureMarkers()}}});
  const ColumnGroup& images = lines.groups[0];
  const Buffer<double>& labels = lines.numbers[0];
  Listing listing{.file = sheet.file->path(),
                  .where = [sheet](std::size_t entry) { return sheet.locate_row(2 * entry); }};
  Pairs& pairs = listing.pairs;
  pairs.kinds = {2, {0, 1}};
  for (std::size_t line = 0; line < lines.rows; line += 2) {
    if (line + 1 == lines.rows || labels[line] != labels[line + 1]) {
      throw InputError("each pair seems to take two lines with one label, but this line has no partner",
                       sheet.locate_row(line),
                       "if each line is a pair, state " +
                           list_setting("truth_header", std::vector<std::string>{"pair_id", "mated"}));
    }
    pairs.probe.push_back(images.codes[line]);
    pairs.reference.push_back(images.codes[line + 1]);
    // CALFW numbers its mated pairs by fold.
    pairs.kind.push_back(labels[line] > 0 ? 1 : 0);
  }
  const Samples all{images.count, images.columns[0].names};
  for (const std::size_t side : {0, 1})
    side_of(pairs, side) = std::make_shared<Samples>(all.subset(renumber(codes_of(pairs, side), all.count)));
  return listing;
}

}  // namespace matchbench
