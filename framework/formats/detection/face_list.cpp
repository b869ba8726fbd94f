// Tells the lists of pairs of face benchmarks.
#include <algorithm>
#include <set>

#include "dataset/words.hpp"
#include "formats/detection/headerless.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

using Cells = std::span<const std::string>;

bool is_count(std::string_view text) { return mb::parse_number<std::uint32_t>(text).has_value(); }

/// 3 for `name i j`, 4 for `name1 i name2 j`, and otherwise 0.
std::size_t lfw_fields(Cells row, bool scored) {
  if (row.back().empty()) row = row.first(row.size() - 1);
  if (scored && !row.empty()) row = row.first(row.size() - 1);
  return (row.size() == 3 || row.size() == 4) && is_count(row[1]) && is_count(row.back()) ? row.size() : 0;
}

enum class Likeness { none, possible, sure };

/// It is sure if the first line counts the pairs, or if there are lines of both kinds.
Likeness likeness_to_lfw(const Sheet& sheet, bool scored) {
  const auto sampled = sampled_rows(sheet);
  const bool counted = sampled[0].size() <= 2 && std::ranges::all_of(sampled[0], is_count);
  const auto rows = std::span(sampled).subspan(counted ? 1 : 0);
  if (rows.empty() || lfw_fields(rows[0], scored) == 0) return Likeness::none;
  std::set<std::size_t> kinds;
  for (const Cells row : rows) kinds.insert(lfw_fields(row, scored));
  const bool named = !is_number(rows[0][0]);
  if (named && kinds == std::set<std::size_t>{3, 4}) return Likeness::sure;
  if (counted) return named ? Likeness::sure : Likeness::possible;
  const auto unlike_trials = [&](Cells row) {
    return lfw_fields(row, scored) == 4 || (lfw_fields(row, scored) == 3 && !is_truth(row[2]));
  };
  return named && !is_truth(rows[0][0]) && std::ranges::any_of(rows, unlike_trials) ? Likeness::possible
                                                                                    : Likeness::none;
}

bool has_two_lines_a_pair(const Sheet& sheet) {
  for (std::size_t i = 0; i < sheet.head.size(); ++i) {
    const auto& row = sheet.head[i];
    if (row.size() != 2 || !is_file_name(row[0]) || !is_count(row[1]) || row[1] != sheet.head[i - i % 2][1])
      return false;
  }
  return sheet.head.size() > 1;
}

}  // namespace

bool has_lfw_header(const Sheet& sheet) {
  const auto& row = sheet.head[0];
  return sheet.head.size() > 1 && row.size() > 2 && name_key(row[1]) == "imagenum1" &&
         name_key(row[2]) == "imagenum2";
}

std::optional<Reading> as_face_list(const Sheet& sheet, const std::string& format, const Expected& expected) {
  const bool stated = format == "lfw";
  if (!format.empty() && !stated) return std::nullopt;
  Sheet body = sheet;
  if (has_lfw_header(body)) skip_first_row(body);
  const auto list = [&](Reading::Shape shape, const char* title) {
    return Reading{.shape = shape, .title = title, .sheet = body, .loose_ids = true};
  };
  if (expected.content != Expected::scores) {
    if (stated || likeness_to_lfw(body, false) != Likeness::none) return list(Reading::lfw, "an LFW list");
    if (has_two_lines_a_pair(body)) return list(Reading::two_lines, "a list with two lines for each pair");
    return std::nullopt;
  }
  if (likeness_to_lfw(body, true) >= (stated ? Likeness::possible : Likeness::sure))
    return list(Reading::scored_lfw, "an LFW list with scores");
  if (likeness_to_lfw(body, false) != Likeness::sure) return std::nullopt;
  throw InputError("this is an LFW list of pairs, which holds no scores", {sheet.file->path()},
                   "name it as the `truth` of a file of scores, or as an experiment's `pairs.list`");
}

}  // namespace matchbench
