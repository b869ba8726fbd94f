// Lists of scores alone, and of truth alone.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"
#include "base/results/results.hpp"
#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/limits.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

mb::Matrix vector_in(const FileBytes& file, std::string_view what) {
  mb::Matrix matrix = npy_in(file);
  if (matrix.rows != 1 && matrix.columns != 1) {
    throw InputError(fmt::format("the array has {} rows and {} columns, where a list of {} is needed",
                                 matrix.rows, matrix.columns, what),
                     {file.path()});
  }
  matrix.columns *= std::exchange(matrix.rows, 1);
  matrix.column_major = false;
  return matrix;
}

bool is_tally(double value) { return value >= 0 && value == std::floor(value) && std::isfinite(value); }

/// Whether these are counts that rise and fall smoothly, and die away. Scores in no order do not, and sorted
/// ones only fall.
bool looks_like_histogram(std::span<const double> values) {
  constexpr std::size_t fewest = 16;
  if (values.size() < fewest || !std::ranges::all_of(values, is_tally) ||
      std::ranges::is_sorted(values, std::greater()))
    return false;
  const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  double spread = 0;
  double steps = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    spread += (values[i] - mean) * (values[i] - mean);
    steps += (values[i] - values[i - 1]) * (values[i] - values[i - 1]);
  }
  // In no order, the squared steps add up to twice the spread.
  return steps < 0.5 * spread &&
         std::ranges::max(values.last(values.size() / 10 + 1)) <= std::ranges::max(values) / 25;
}

/// PyEER's form: line k counts the scores equal to k.
Buffer<double> scores_counted_by(std::span<const double> counts, const std::string& file) {
  if (!std::ranges::all_of(counts, is_tally) || std::reduce(counts.begin(), counts.end()) > most_rows) {
    throw InputError(
        fmt::format("a histogram holds whole numbers, which add up to at most {}", with_commas(most_rows)),
        {file}, "leave out `format` if these are scores");
  }
  Buffer<double> scores;
  for (std::size_t k = 0; k < counts.size(); ++k)
    scores.insert(scores.end(), static_cast<std::size_t>(counts[k]), static_cast<double>(k));
  return scores;
}

using ValueList = std::shared_ptr<const MatrixScores>;

ValueList list_of(Buffer<double> values) { return std::make_shared<MatrixScores>(std::move(values), 1); }

/// An array stays where it is.
ValueList open_values(const Reading& list, const FailureMarkers& failure) {
  if (list.shape != Reading::array) return list_of(read_values(list, failure));
  return scores_in(list.sheet.file, vector_in(*list.sheet.file, "scores"), failure);
}

Buffer<double> first_values(const MatrixScores& list, std::size_t most = SIZE_MAX) {
  Buffer<double> values(std::min(list.matrix().columns, most));
  for_each_range(values.size(), [&](std::size_t begin, std::size_t end) {
    list.read_row(0, begin, std::span(values).subspan(begin, end - begin));
  });
  return values;
}

bool looks_like_histogram(const MatrixScores& list) {
  constexpr std::size_t few = 1024;
  return std::ranges::all_of(first_values(list, few), is_tally) && looks_like_histogram(first_values(list));
}

TwoLists two_lists(const std::string& file, ValueList mated, ValueList others, const std::string& name) {
  Listing listing = nameless_listing(file, mated->matrix().columns + others->matrix().columns);
  listing.score_names = {name};
  listing.pairs.kinds = {2, {0, 1}};
  listing.pairs.kind.reserve(listing.size());
  append_copies(listing.pairs.kind, mated->matrix().columns, 1);
  append_copies(listing.pairs.kind, others->matrix().columns, 0);
  return {std::move(listing), chained(std::move(mated), std::move(others))};
}

}  // namespace

Buffer<double> read_values(const Reading& list, const FailureMarkers& failure) {
  if (list.shape == Reading::array) return first_values(*open_values(list, failure));
  return std::move(
      read_columns(list.sheet, {{}, {{list.first_value, list.value_count, failure}}}).numbers[0]);
}

std::string list_name(const Reading& list) {
  return list.shape == Reading::array ? "" : list.sheet.names[list.first_value];
}

bool is_array_of_truth(const FileBytes& file) {
  const mb::Matrix matrix = npy_in(file);
  if (std::min(matrix.rows, matrix.columns) != 1) return false;
  const mb::Matrix list = vector_in(file, "labels");
  for (std::size_t i = 0; i < list.columns; ++i) {
    if (const double value = list.at(0, i); value != 0 && std::abs(value) != 1) return false;
  }
  return true;
}

Listing read_truth_array(const FileBytes& file) {
  const mb::Matrix matrix = vector_in(file, "labels");
  Buffer<float> values(matrix.columns);
  for_each_range(values.size(), [&](std::size_t begin, std::size_t end) {
    matrix.read(0, begin, end - begin, &values[begin]);
  });
  const auto first_other = std::ranges::find_if(values, [](float value) { return value != 1; });
  const float non_mated = first_other != values.end() && *first_other == -1 ? -1 : 0;
  Listing listing = nameless_listing(file.path(), values.size());
  listing.pairs.kinds = {2, {0, 1}};
  listing.pairs.kind.resize(values.size());
  // A product, since a branch on the label could not be predicted.
  const auto says_nothing = [non_mated](double value) { return (value - 1) * (value - non_mated) != 0; };
  for_each_range(values.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) listing.pairs.kind[i] = values[i] == 1 ? 1 : 0;
  });
  if (const auto odd = std::ranges::find_if(values, says_nothing); odd != values.end()) {
    throw InputError(fmt::format("element {} is {}, which does not say whether the pair is mated",
                                 odd - values.begin(), *odd),
                     {file.path()},
                     "write 1 and 0, or 1 and -1; the subjects of samples go in `samples` (`--samples`)");
  }
  return listing;
}

TwoLists read_two_lists(const ScoresRequest& request, InputContext& context) {
  std::string name;
  const auto read = [&](const std::string& path) {
    const Reading list = detect_list(open_input(path, request.where, context), request);
    name = list_name(list);
    return open_values(list, FailureMarkers(request.failure));
  };
  const ValueList scores = read(request.mated);
  ValueList others = read(request.non_mated);
  if (request.format == "histogram")
    others = list_of(scores_counted_by(first_values(*others), request.non_mated));
  if (request.format.empty() || request.format == "pyeer") {
    if (looks_like_histogram(*others)) {
      throw InputError(
          "the list has the shape of a histogram: whole numbers that change smoothly and die away",
          {request.non_mated},
          fmt::format(
              "if line k counts the non-mated scores equal to k, from 0, state {}; if they are scores, {}",
              setting("format", "histogram"), setting("format", "list")));
    }
    if (looks_like_histogram(*scores)) {
      throw InputError(
          "the list has the shape of a histogram: whole numbers that change smoothly and die away",
          {request.mated},
          "write each mated score on a line; if these are scores, state " + setting("format", "list"));
    }
  }
  add_once(context.remarks,
           fmt::format("{} is read as {} mated scores and {} as {} non-mated ones.",
                       shown_file(request.mated), with_commas(scores->matrix().columns),
                       shown_file(request.non_mated), with_commas(others->matrix().columns)));
  return two_lists(request.mated, scores, others, name);
}

TwoLists read_side_by_side(const Reading& lists, const ScoresRequest& request, Notes& notes) {
  const FailureMarkers failure(request.failure);
  const std::array columns{lists.find(ColumnRole::mated_score)->index,
                           lists.find(ColumnRole::non_mated_score)->index};
  // Markers are applied once the shorter list has lost the empty cells below it.
  FailureMarkers words = failure;
  words.numbers.clear();
  auto read = read_columns(lists.sheet, {{}, {{columns[0], 1, words}, {columns[1], 1, words}}}).numbers;
  for (auto& list : read) {
    while (!list.empty() && std::isnan(list.back())) list.pop_back();
    for (const double marker : failure.numbers) std::ranges::replace(list, marker, undefined);
  }
  const auto& names = lists.sheet.names;
  add_once(notes.remarks,
           fmt::format("{} is read as {} mated scores in {} and {} non-mated ones in {}.",
                       shown_file(request.file), with_commas(read[0].size()), shown(names[columns[0]]),
                       with_commas(read[1].size()), shown(names[columns[1]])));
  return two_lists(request.file, list_of(std::move(read[0])), list_of(std::move(read[1])), names[columns[0]]);
}

}  // namespace matchbench
