#include "formats/detection/reading.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/context.hpp"
#include "formats/detection/headerless.hpp"
#include "formats/limits.hpp"

namespace matchbench {
namespace {

/// Whether numbers follow each row's first cell. One stray column is left for the reader to point at.
bool numeric_after_labels(const Sheet& sheet) {
  constexpr std::size_t sampled = 20;
  std::size_t strays = 0;
  for (std::size_t column = 1; column < std::min(sheet.names.size(), sampled); ++column) {
    if (share_meeting(sheet, column, is_number_or_missing) == 0) strays += column == 1 ? 2 : 1;
  }
  return sheet.names.size() > 1 && strays <= (sheet.names.size() > 5 ? 1 : 0);
}

/// Whether what would be a matrix's labels are a pair's ids, truth and score, or a row of scores.
bool starts_with_scores(const Sheet& sheet) {
  constexpr std::size_t widest_pair = 6;
  const bool pair = sheet.names.size() <= widest_pair && !sheet.head.empty() &&
                    sheet.head[0].size() == sheet.names.size() && std::ranges::all_of(sheet.names, is_number);
  return pair || std::ranges::any_of(sheet.names, is_fraction);
}

/// Whether a row's label is also a column's.
bool labels_meet(const Sheet& sheet) {
  return std::ranges::any_of(sheet.head,
                             [&](const auto& row) { return std::ranges::count(sheet.names, row[0]) != 0; });
}

/// Whether the header's names are those of a table of pairs.
bool names_pairs(const Reading& table) {
  const Sheet& sheet = table.sheet;
  const Roles& roles = table.roles;
  // A matrix's labels may be `s1` and `s2`, or `subject1` and `subject2`, but then scores stand below them.
  const auto names = [&](const SideRoles& side) {
    return side.named() && share_meeting(sheet, side.id ? *side.id : *side.subject, is_fraction) <= 0.5;
  };
  const bool corner = sheet.names[0].empty() || labels_meet(sheet);
  const bool ids_are_numbers = numeric_after_labels(sheet);
  if (names(roles.sides[0]) && names(roles.sides[1]) && !(corner && ids_are_numbers)) return true;
  const auto called_score = [&](std::size_t column) {
    return column != 0 && is_score_name(sheet.names[column]);
  };
  if (std::ranges::any_of(roles.scores, called_score) || (roles.certain && roles.scores[0] != 0)) return true;
  return roles.pair_id || std::ranges::any_of(roles.truths, [&](const TruthColumn& truth) {
           return as_truth(sheet.names[truth.column]).value_or(TruthName{truth.standing}).standing !=
                  Standing::unnamed;
         });
}

/// Whether a header that names no pairs is a matrix's labels. A lone column of numbers is not, nor are
/// columns with a truth among them, or whole numbers before fractions, unless the rows have the same labels.
bool labels_a_matrix(const Reading& table) {
  const Sheet& sheet = table.sheet;
  const bool ids_first = sheet.names.size() == 3 && table.contents[1].kind == ColumnContents::wholes &&
                         table.contents[2].kind == ColumnContents::fractions;
  const bool like_pairs = !table.roles.truths.empty() || sheet.names.size() == 2 || ids_first;
  return numeric_after_labels(sheet) &&
         (!like_pairs || labels_meet(sheet) || std::ranges::any_of(sheet.names, is_number));
}

std::optional<Reading> as_lists_side_by_side(const Sheet& sheet) {
  const std::size_t first = sheet.names.size() == 3 && is_row_number_name(sheet.names[0]) ? 1 : 0;
  if (sheet.names.size() != first + 2) return std::nullopt;
  const auto left = class_in_name(sheet.names[first]);
  const auto right = class_in_name(sheet.names[first + 1]);
  if (!left || !right || left == right) return std::nullopt;
  Reading lists{Reading::two_lists, "two lists of scores", sheet, {}, contents_of(sheet, {})};
  lists.roles.scores = {*left ? first : first + 1, *left ? first + 1 : first};
  const auto has_scores = [&](std::size_t column) {
    return lists.contents[column].kind == ColumnContents::wholes ||
           lists.contents[column].kind == ColumnContents::fractions;
  };
  return std::ranges::all_of(lists.roles.scores, has_scores) ? std::optional(std::move(lists)) : std::nullopt;
}

class Detector {
 public:
  Detector(const SharedFile& file, const ScoresRequest& request, const Expected& expected,
           InputContext& context)
      : file_(file), request_(request), expected_(expected), context_(context), format_(request.format) {}

  Reading detect() {
    if (!request_.header.empty()) return with_header(headerless_sheet(file_), request_.header);
    if (format_ == "list" || format_ == "histogram") return detect_list(file_, request_);
    if (wants_scores() && (format_ == "matrix" || !request_.probes.empty())) return as_matrix();
    const Sheet sheet = sheet_with_header(file_, known_pair_columns(request_, context_));
    const bool stated = format_ == "table" || format_ == "frvt" || !request_.scale.empty() ||
                        !request_.names.empty() || !request_.column.empty();
    if (sheet.names.size() <= 2 * most_score_columns) return stated ? as_table(sheet) : by_first_row(sheet);
    if (!stated) {
      if (auto list = as_headerless()) return std::move(*list);
      return as_labelled_matrix(sheet);
    }
    throw InputError(
        fmt::format("the table has more than the limit of {} columns", with_commas(2 * most_score_columns)),
        sheet.locate_header(), "keep only the columns that are needed");
  }

 private:
  bool wants_scores() const { return expected_.content == Expected::scores; }

  /// The first row is one of four things: the names of two lists, data, a matrix's labels or a table's
  /// header.
  Reading by_first_row(const Sheet& sheet) const {
    if (auto lists = wants_scores() ? as_lists_side_by_side(sheet) : std::nullopt) return std::move(*lists);
    // This must not record the attributes of a table that is none.
    InputContext scratch{.attributes = context_.attributes};
    const Reading tried = by_names(sheet, scratch);
    const bool named = names_pairs(tried);
    if (!named || header_is_data(sheet) || as_face_list(headerless_sheet(file_), "")) {
      if (auto headerless = as_headerless()) return std::move(*headerless);
    }
    const bool header = named ? std::ranges::none_of(sheet.names, is_fraction)
                              : std::ranges::none_of(sheet.names, is_number) && !labels_a_matrix(tried) &&
                                    !(tried.roles.scores.empty() && tried.roles.truths.empty());
    return header ? as_table(sheet) : as_labelled_matrix(sheet);
  }

  Reading as_matrix() const {
    return {Reading::matrix, "a matrix", sheet_with_header(file_, [](std::string_view) { return false; })};
  }

  Reading as_labelled_matrix(const Sheet& sheet) const {
    if (!format_.empty() || !wants_scores() || !numeric_after_labels(sheet) || starts_with_scores(sheet))
      refuse(sheet);
    return as_matrix();
  }

  Reading by_names(const Sheet& sheet, InputContext& context) const {
    Reading table{Reading::rows, "a table", sheet, {}, contents_of(sheet, request_.failure)};
    table.roles = assign_roles(sheet, table.contents, request_, expected_, context);
    return table;
  }

  Reading as_table(const Sheet& sheet) const {
    Reading table = by_names(sheet, context_);
    Roles& roles = table.roles;
    if (sheet.headed) guess_unnamed_roles(roles, sheet, table.contents, request_, expected_);
    for (auto& side : roles.sides) {
      if (request_.labels == "subjects" && !side.subject) std::swap(side.subject, side.id);
    }
    if (roles.bob && request_.labels != "samples") roles.sides[1].id.reset();
    table.loose_ids = roles.status.has_value();
    if (roles.status || roles.bob) table.title = roles.status ? "an FRVT match log" : "bob's CSV";
    return table;
  }

  Reading with_header(Sheet sheet, const std::vector<std::string>& header) const {
    if (header.size() != sheet.names.size()) {
      throw InputError(fmt::format("`{}` names {} columns, but the file has {}", expected_.key("header"),
                                   header.size(), sheet.names.size()),
                       sheet.locate_header(), "name each column, with `-` for one to pass over");
    }
    sheet.names = header;
    Reading table = as_table(sheet);
    table.title = "a table with no header";
    return table;
  }

  std::optional<Reading> as_headerless() const {
    if (auto list = wants_scores() ? as_plain_list(file_, request_, expected_) : std::nullopt) return list;
    Sheet sheet = headerless_sheet(file_);
    auto faces = as_face_list(sheet, format_);
    if (faces && !wants_scores()) return faces;
    if (faces && faces->shape == Reading::lfw && sheet.names.size() <= 2 && !is_number(sheet.head[1][0])) {
      throw InputError("this is an LFW list of pairs, which holds no scores", {file_->path()},
                       "name it as the `truth` of a file of scores, or as an experiment's `pairs.list`");
    }
    const auto header = guess_header(sheet, request_, expected_);
    if (!header) return std::nullopt;
    Reading table = with_header(std::move(sheet), *header);
    // Ones and zeros with no name may be a matcher's decisions.
    for (TruthColumn& truth : table.roles.truths) {
      if (format_.empty() && !table.contents[truth.column].has(is_class_word))
        truth.standing = Standing::likely;
    }
    return table;
  }

  [[noreturn]] void refuse(const Sheet& sheet) const {
    const std::vector<std::string> example{"probe_subject", "reference_subject", "score"};
    if (numeric_after_labels(sheet) && starts_with_scores(sheet)) {
      throw InputError(
          "the first row holds scores, so nothing says whose they are", sheet.locate_header(),
          fmt::format("for a matrix, name its sample tables as `probes` and `references`, or state "
                      "{} if these are its labels; for a table, name its columns, as with {}",
                      setting("format", "matrix"), list_setting(expected_.key("header"), example)));
    }
    if (!format_.empty()) {
      throw InputError(fmt::format("the file is not in format `{}`", format_), sheet.locate_header(),
                       "leave out `format` to have it recognised");
    }
    throw InputError(
        "the columns are not recognised", sheet.locate_header(),
        sheet.names.size() == 1
            ? "part them with commas, semicolons, tabs, bars or spaces"
            : "say which are `probe_id`, `reference_id`, `probe_subject`, `reference_subject`, `mated` "
              "or `score`, each as with " +
                  setting(expected_.key("names"), "mated", "COLUMN"));
  }

  const SharedFile& file_;
  const ScoresRequest& request_;
  const Expected& expected_;
  InputContext& context_;
  const std::string& format_;
};

}  // namespace

std::vector<std::string> score_formats() {
  return {"table", "matrix",   "list", "histogram", "npy",  "bob",   "pyeer",
          "kaldi", "voxceleb", "lfw",  "ijb",       "frvt", "openbr"};
}

bool is_openbr(std::string_view bytes) {
  const bool starts = bytes.starts_with("S2\n") || bytes.starts_with("D2\n");
  const auto start = bytes.substr(0, 65'536);
  return starts &&
         (start.find("\nMF ") != std::string_view::npos || start.find("\nMB ") != std::string_view::npos);
}

Reading detect_reading(const SharedFile& file, const ScoresRequest& request, const Expected& expected,
                       InputContext& context) {
  const bool array = file->is_array();
  if (array && request.probes.empty() && request.templates.empty() && is_narrow_table(file->arrays()[0])) {
    const auto text = std::make_shared<const FileBytes>(file->path(), table_text(file->arrays()));
    return Detector(text, request, expected, context).detect();
  }
  if (!array && !is_openbr(file->bytes())) return Detector(file, request, expected, context).detect();
  if (expected.content == Expected::pairs || (expected.content == Expected::truth && !array) ||
      !request.scale.empty())
    throw InputError("the file is a matrix, where a table with a row for each pair is needed",
                     {file->path()});
  return {array ? Reading::array : Reading::openbr, array ? "an array" : "an OpenBR matrix", {file}};
}

}  // namespace matchbench
