// Which shape a file has: a table of pairs, a matrix, or one of the lists.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/context.hpp"
#include "formats/detection/headerless.hpp"
#include "formats/detection/roles.hpp"
#include "formats/limits.hpp"
#include "formats/text/rewriting.hpp"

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

/// As `# <speaker> <utterance> <score> <trial type>` is, which has more words than the rows have fields.
bool header_is_comment(const Sheet& sheet) {
  return sheet.text()[sheet.header] == '#' && !sheet.head.empty() &&
         sheet.head[0].size() < sheet.names.size();
}

/// Whether a row's label is also a column's.
bool labels_meet(const Sheet& sheet) {
  return std::ranges::any_of(sheet.head,
                             [&](const auto& row) { return std::ranges::count(sheet.names, row[0]) != 0; });
}

/// Whether the header's names are those of a table of pairs.
bool names_pairs(const Reading& table) {
  const Sheet& sheet = table.sheet;
  // A matrix's labels may be `s1` and `s2`, or `subject1` and `subject2`, but then scores stand below them.
  const auto names = [&](std::size_t side) {
    const Column* column =
        table.find(table.has(id_roles.at(side)) ? id_roles.at(side) : subject_roles.at(side));
    return column != nullptr && share_meeting(sheet, column->index, is_fraction) <= 0.5;
  };
  const bool like_matrix = (sheet.names[0].empty() || labels_meet(sheet)) && numeric_after_labels(sheet);
  const auto is_called_score = [](const Column* column) {
    return column->index != 0 && (column->role == ColumnRole::score || is_score_name(column->name));
  };
  const auto is_called_truth = [](const Column* column) {
    return as_truth(column->name).value_or(TruthName{column->standing}).standing != Standing::unnamed;
  };
  return (names(0) && names(1) && !like_matrix) || table.has(ColumnRole::pair_id) ||
         std::ranges::any_of(table.scores(), is_called_score) ||
         std::ranges::any_of(table.truths(), is_called_truth);
}

/// Whether a header that names no pairs is a matrix's labels. A lone column of numbers is not, nor are
/// columns with a truth among them, or whole numbers before fractions, unless the rows have the same labels.
bool labels_a_matrix(const Reading& table) {
  const auto& columns = table.columns;
  const bool ids_first = columns.size() == 3 && columns[1].is_wholes() && columns[2].is_fractions();
  const bool like_pairs = table.has(ColumnRole::truth) || columns.size() == 2 || ids_first;
  return numeric_after_labels(table.sheet) &&
         (!like_pairs || labels_meet(table.sheet) || std::ranges::any_of(table.sheet.names, is_number));
}

/// Two columns that are called `mated_score` and `non_mated_score`; or the only two, under any names for the
/// two classes.
std::optional<Reading> as_two_lists(Reading table) {
  const auto is_list = [](const Column& column) {
    return (column.is_wholes() || column.is_fractions()) && class_in_name(column.word);
  };
  auto lists = columns_where(table.columns, [](const Column& column) {
    return column.word == "mated_score" || column.word == "non_mated_score";
  });
  const std::size_t numbering = is_row_number_name(table.columns[0].name) ? 1 : 0;
  if (table.columns.size() == numbering + 2) lists = columns_where(table.columns, is_list);
  if (lists.size() != 2 || class_in_name(lists[0]->word) == class_in_name(lists[1]->word))
    return std::nullopt;
  for (Column* list : lists)
    list->role = class_in_name(list->word) == true ? ColumnRole::mated_score : ColumnRole::non_mated_score;
  table.shape = Reading::two_lists;
  table.title = "two lists of scores";
  return table;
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
    const bool is_table = format_ == "table" || format_ == "frvt" || !request_.scale.empty() ||
                          !request_.names.empty() || !request_.column.empty();
    if (sheet.names.size() > 2 * most_score_columns) return as_wide(sheet, is_table);
    Reading table = profiled_table(sheet, request_);
    if (wants_scores() && (!is_table || request_.names.contains("mated_score"))) {
      if (auto lists = as_two_lists(table)) return std::move(*lists);
    }
    return is_table ? with_roles(std::move(table)) : by_first_row(std::move(table));
  }

 private:
  bool wants_scores() const { return expected_.content == Expected::scores; }

  /// The first row is data, a table's header or a matrix's labels.
  Reading by_first_row(Reading table) const {
    const Sheet& sheet = table.sheet;
    // This must not record the attributes of a table that is none.
    InputContext scratch{.attributes = context_.attributes};
    Reading tried = table;
    assign_named_roles(tried, request_, expected_, scratch);
    const bool named = names_pairs(tried);
    if (!named || header_is_data(sheet) || header_is_comment(sheet) ||
        has_lfw_header(headerless_sheet(file_))) {
      if (auto headerless = as_headerless()) return std::move(*headerless);
    }
    const bool header = named ? std::ranges::none_of(sheet.names, is_fraction)
                              : std::ranges::none_of(sheet.names, is_number) && !labels_a_matrix(tried) &&
                                    (!tried.scores().empty() || tried.has(ColumnRole::truth));
    return header ? with_roles(std::move(table)) : as_labelled_matrix(sheet);
  }

  Reading as_wide(const Sheet& sheet, bool is_table) const {
    if (is_table) {
      throw InputError(
          fmt::format("the table has more than the limit of {} columns", with_commas(2 * most_score_columns)),
          sheet.locate_header(), "keep only the columns that are needed");
    }
    auto list = as_headerless();
    return list ? std::move(*list) : as_labelled_matrix(sheet);
  }

  Reading as_matrix() const {
    return {Reading::matrix, "a matrix", sheet_with_header(file_, [](std::string_view) { return false; })};
  }

  Reading as_labelled_matrix(const Sheet& sheet) const {
    if (!format_.empty() || !wants_scores() || !numeric_after_labels(sheet) || starts_with_scores(sheet))
      refuse(sheet);
    return as_matrix();
  }

  Reading with_roles(Reading table) const {
    assign_named_roles(table, request_, expected_, context_);
    if (table.sheet.headed) guess_unnamed_roles(table, request_, expected_);
    for (const std::size_t side : {0, 1}) {
      if (request_.labels == "subjects") take_ids_for_subjects(table, side);
    }
    const auto is_bobs = [](const Column& column) {
      return column.sided && column.sided->marker == "bio_ref";
    };
    if (std::ranges::any_of(table.columns, is_bobs)) {
      table.title = "bob's CSV";
      // Its templates' ids are only labels.
      for (Column& column : table.columns) {
        if (column.role != ColumnRole::reference_id || request_.labels == "samples") continue;
        column.role = ColumnRole::none;
        column.ignored = true;
      }
    }
    table.loose_ids = table.has(ColumnRole::return_code);
    if (table.loose_ids) table.title = "an FRVT match log";
    return table;
  }

  Reading with_header(Sheet sheet, const std::vector<std::string>& header) const {
    if (header.size() != sheet.names.size()) {
      throw InputError(fmt::format("`{}` names {} columns, but the file has {}", expected_.key("header"),
                                   header.size(), sheet.names.size()),
                       sheet.locate_header(), "name each column, with `-` for one to pass over");
    }
    sheet.names = header;
    Reading table = with_roles(profiled_table(sheet, request_));
    table.title = "a table with no header";
    return table;
  }

  std::optional<Reading> as_headerless() const {
    if (auto list = wants_scores() ? as_plain_list(file_, request_, expected_) : std::nullopt) return list;
    Sheet sheet = headerless_sheet(file_);
    if (auto faces = as_face_list(sheet, format_, expected_)) return faces;
    const auto header = guess_header(sheet, request_, expected_);
    if (!header) return std::nullopt;
    Reading table = with_header(std::move(sheet), *header);
    // Ones and zeros that only we have called `mated` may be a matcher's decisions.
    for (Column& column : table.columns) {
      if (column.standing == Standing::certain && format_.empty() && !column.has(is_class_word))
        column.standing = Standing::likely;
    }
    return table;
  }

  std::string header_advice(const Sheet& sheet) const {
    if (sheet.names.size() < 3 || sheet.names.size() > widest_headerless) return "";
    std::vector<std::string> example{"probe_subject", "reference_subject", "score"};
    example.resize(sheet.names.size(), "-");
    return "for a table, name its columns, as with " + list_setting(expected_.key("header"), example);
  }

  [[noreturn]] void refuse(const Sheet& sheet) const {
    if (numeric_after_labels(sheet) && starts_with_scores(sheet)) {
      throw InputError(
          "the first row holds scores, so nothing says whose they are", sheet.locate_header(),
          either({transposing_advice(sheet),
                  "for a matrix, name its sample tables as `probes` and `references`, or state " +
                      setting("format", "matrix") + " if these are its labels",
                  header_advice(sheet)}));
    }
    if (!format_.empty()) {
      throw InputError(fmt::format("the file is not in format `{}`", format_), sheet.locate_header(),
                       "leave out `format` to have it recognised");
    }
    const std::string by_hand =
        sheet.names.size() == 1
            ? "part them with commas, semicolons, tabs, bars or spaces"
            : "say which are `probe_id`, `reference_id`, `probe_subject`, `reference_subject`, `mated` "
              "or `score`, each as with " +
                  setting(expected_.key("names"), "mated", "COLUMN");
    throw InputError("the columns are not recognised", sheet.locate_header(),
                     either({printed_form_advice(sheet), by_hand}));
  }

  const SharedFile& file_;
  const ScoresRequest& request_;
  const Expected& expected_;
  InputContext& context_;
  const std::string& format_;
};

[[noreturn]] void refuse_arrays(const FileBytes& file) {
  std::vector<std::string> names;
  for (const Array& array : file.arrays())
    names.push_back(fmt::format("{} ({} x {})", shown(array.name), array.values.rows, array.values.columns));
  throw InputError("the file's arrays are not the columns of one table: " + join(names, ", "), {file.path()},
                   fmt::format("name each that is needed after a `#`, as in `{0}#SCORES --truth {0}#LABELS` "
                               "or `--mated {0}#GENUINE --non-mated {0}#IMPOSTOR`",
                               file.path()));
}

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
  if (file->bytes().empty() && !file->arrays().empty()) refuse_arrays(*file);
  if (!array && !is_openbr(file->bytes())) return Detector(file, request, expected, context).detect();
  if (expected.content == Expected::pairs || (expected.content == Expected::truth && !array) ||
      !request.scale.empty())
    throw InputError("the file is a matrix, where a table with a row for each pair is needed",
                     {file->path()});
  return {array ? Reading::array : Reading::openbr, array ? "an array" : "an OpenBR matrix", {file}};
}

}  // namespace matchbench
