#include "formats/detection/recognise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/limits.hpp"

namespace matchbench {
namespace {

/// A format with no header. Each letter is a column: `p` and `r` the probe's and reference's ids, `P` and `R`
/// their subjects, `t` the truth, `s` the score and `-` anything.
struct BareLayout {
  std::string_view format, columns, title;
};

constexpr auto bare_score_layouts = std::to_array<BareLayout>({
    {"bob", "ts", "bob's two-column scores"},
    {"kaldi", "st", "scores with their truth"},
    {"kaldi", "prs", "Kaldi or PyEER scores"},
    {"pyeer", "prs", "PyEER scores"},
    {"kaldi", "prst", "Kaldi scores with their truth"},
    {"kaldi", "prts", "Kaldi trials with their scores"},
    {"bob", "RPps", "bob's four-column scores"},
    {"bob", "R-Pps", "bob's five-column scores"},
});

constexpr auto bare_pair_layouts = std::to_array<BareLayout>({
    {"kaldi", "prt", "trials with their truth last"},
    {"ijb", "prt", "IJB template pairs"},
    {"voxceleb", "tpr", "VoxCeleb trials"},
    {"pyeer", "pr", "pairs of ids"},
});

bool is_count(std::string_view text) { return mb::parse_number<std::uint32_t>(text).has_value(); }
bool is_truth_word(std::string_view text) { return is_truth(text) && !is_number_or_missing(text); }
bool is_number(std::string_view text) { return read_number(text, DecimalMark::point).status == Number::fine; }

bool suits_truth(const Sheet& sheet, std::size_t column) {
  // Among four columns, a 1 or a 0 may be a label of bob's.
  const auto test = sheet.names.size() == 4 ? is_truth_word : is_truth;
  const std::string& first = sheet.head[0][column];
  // A word above ones and zeros is a header.
  if (is_truth_word(first) && share_meeting(sheet, column, is_number) > 0) return false;
  return test(first) && share_meeting(sheet, column, test) >= 0.9;
}

bool suits_scores(const Sheet& sheet, std::size_t column, const std::vector<std::string>& failure) {
  const std::string& first = sheet.head[0][column];
  if (!is_number_or_missing(first) && std::ranges::count(failure, first) == 0) return false;
  return !failure.empty() || share_meeting(sheet, column, is_number_or_missing) >= 0.5;
}

/// Whether the first rows suit a layout. Damage in a few of them is left for the reader to report.
bool suits(const Sheet& sheet, const BareLayout& layout, const std::vector<std::string>& failure) {
  if (layout.columns.size() != sheet.names.size()) return false;
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    const char role = layout.columns[column];
    const bool fits = role == 's'   ? suits_scores(sheet, column, failure)
                      : role == 't' ? suits_truth(sheet, column)
                                    : share_meeting(sheet, column, is_fraction) <= 0.5;
    if (!fits) return false;
  }
  return true;
}

Recognised with_layout(Sheet sheet, const BareLayout& layout) {
  const auto column = [&](char role) {
    const std::size_t found = layout.columns.find(role);
    return found == std::string_view::npos ? std::nullopt : std::optional(found);
  };
  Roles roles{{{{column('p'), column('P')}, {column('r'), column('R')}}}, column('t')};
  if (const auto score = column('s')) roles.scores = {*score};
  roles.certain = true;
  return {Recognised::rows, std::string(layout.title), std::move(sheet), std::move(roles)};
}

bool looks_like_lfw(const Sheet& sheet) {
  const auto rows = std::span(sheet.head).subspan(sheet.names.size() == 2 ? 1 : 0);
  const auto fits = [](const auto& row) {
    return (row.size() == 3 || row.size() == 4) && is_count(row[1]) && is_count(row.back());
  };
  if (rows.empty() || !fits(rows[0])) return false;
  if (sheet.names.size() == 2) return is_count(sheet.head[0][0]) && is_count(sheet.head[0][1]);
  return std::ranges::any_of(
             rows,
             [](const auto& row) { return row.size() == 4 || (row.size() == 3 && !is_truth(row[2])); }) &&
         !is_truth(rows[0][0]);
}

/// bob's columns have no names, so other tables of four or five columns must not be taken for them.
void refuse_if_not_surely_bob(const Sheet& sheet) {
  std::set<std::string> firsts;
  for (const auto& row : sheet.head) firsts.insert(row[0]);
  bool numeric = true;
  for (std::size_t column = 1; column < sheet.names.size(); ++column) {
    numeric = numeric && share_meeting(sheet, column, is_number_or_missing) == 1;
  }
  const bool spaced = sheet.delimiter == ' ' || sheet.delimiter == '\t';
  const bool truth = share_meeting(sheet, sheet.names.size() - 2, is_truth) == 1 ||
                     (firsts.size() == 2 && share_meeting(sheet, 0, is_truth) == 1);
  const bool matrix = numeric && firsts.size() == sheet.head.size();
  if (spaced && !truth && !matrix) return;
  throw InputError(
      "the columns have no names, and could be read in more than one way", sheet.locate_header(),
      "state `format: bob` or `format: matrix`, or add a header such as `probe_id,reference_id,mated,score`");
}

std::optional<Recognised> as_bare(const SharedFile& file, const ScoresRequest& request, Content content) {
  const std::string& format = request.format;
  const bool scores = content == Content::scores;
  if (const std::string_view start = file->bytes().substr(0, 4096);
      scores && start.find('"') == std::string_view::npos) {
    Sheet values = sheet_without_header(file, ' ');
    const bool numbers = values.names.size() == 1 && share_meeting(values, 0, is_number_or_missing) > 0.5;
    // `1,5` is a label and a score, unless the truth is elsewhere.
    const auto labelled = [](std::string_view cell) {
      return cell.starts_with("1,") || cell.starts_with("0,") || cell.starts_with("-1,");
    };
    const bool two_columns = request.truth.empty() && share_meeting(values, 0, labelled) == 1;
    if (numbers && !two_columns) return Recognised{Recognised::values, "a list of scores", std::move(values)};
  }
  Sheet sheet = sheet_without_header(file);
  if (scores && format.empty() && sheet.names.size() == 2 && looks_like_lfw(sheet) &&
      !is_number(sheet.head[1][0])) {
    throw InputError("this is an LFW list of pairs, which holds no scores", {file->path()},
                     "name it as the `truth` of a file of scores, or as an experiment's `pairs.list`");
  }
  if (!scores && (format == "lfw" || (format.empty() && looks_like_lfw(sheet)))) {
    return Recognised{Recognised::lfw, "an LFW list", std::move(sheet), {}, true};
  }
  const std::span<const BareLayout> layouts =
      scores ? std::span<const BareLayout>(bare_score_layouts) : bare_pair_layouts;
  for (const auto& layout : layouts) {
    if ((!format.empty() && format != layout.format) || !suits(sheet, layout, request.failure)) continue;
    if (format.empty() && layout.columns[0] == 'R') refuse_if_not_surely_bob(sheet);
    return with_layout(std::move(sheet), layout);
  }
  return std::nullopt;
}

/// Whether numbers follow each row's first cell. One stray column is left for the reader to point at.
bool numeric_after_labels(const Sheet& sheet) {
  constexpr std::size_t sampled = 20;
  std::size_t strays = 0;
  for (std::size_t column = 1; column < std::min(sheet.names.size(), sampled); ++column) {
    if (share_meeting(sheet, column, is_number_or_missing) == 0) strays += column == 1 ? 2 : 1;
  }
  return sheet.names.size() > 1 && strays <= (sheet.names.size() > 5 ? 1 : 0);
}

/// A row such as `utt1 utt2 target` has known names, but what stands below them is of the same sort.
bool header_is_data(const Sheet& sheet) {
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    for (const auto test : {is_number, is_truth_word}) {
      if (test(sheet.names[column]) && share_meeting(sheet, column, test) > 0.5) return true;
    }
  }
  return false;
}

/// Whether what would be a matrix's labels are a pair's ids, truth and score, or a row of scores.
bool starts_with_scores(const Sheet& sheet) {
  constexpr std::size_t widest_pair = 6;
  const bool pair = sheet.names.size() <= widest_pair && !sheet.head.empty() &&
                    sheet.head[0].size() == sheet.names.size() && std::ranges::all_of(sheet.names, is_number);
  return pair || std::ranges::any_of(sheet.names, is_fraction);
}

bool names_pairs(const Sheet& sheet, const Roles& roles) {
  // A matrix's labels may be `s1` and `s2`, or `subject1` and `subject2`, but then scores stand below them.
  const auto names = [&](const SideRoles& side) {
    return side.named() && share_meeting(sheet, side.id ? *side.id : *side.subject, is_fraction) <= 0.5;
  };
  const bool sides = names(roles.sides[0]) && names(roles.sides[1]);
  const bool corner = sheet.names[0].empty() ||
                      (!sheet.head.empty() && std::ranges::count(sheet.names, sheet.head[0][0]) != 0);
  const auto called_score = [&](std::size_t column) {
    return column != 0 && is_score_name(sheet.names[column]);
  };
  if (std::ranges::any_of(roles.scores, called_score) || (roles.certain && roles.scores[0] != 0)) return true;
  return roles.mated || roles.pair_id || (sides && !(corner && numeric_after_labels(sheet)));
}

Recognised as_table(Sheet sheet, Roles roles) {
  const bool frvt = roles.status.has_value();
  const char* title = frvt ? "an FRVT match log" : roles.bob ? "bob's CSV" : "a table";
  return {Recognised::rows, title, std::move(sheet), std::move(roles), frvt};
}

Recognised recognise_text(const SharedFile& file, const ScoresRequest& request, Content content,
                          InputContext& context) {
  const std::string& format = request.format;
  Sheet sheet = sheet_with_header(file, known_pair_columns(request, context));
  const bool matrix = content == Content::scores && (format == "matrix" || !request.probes.empty());
  const bool table = format == "table" || format == "frvt" || !request.scale.empty() ||
                     !request.names.empty() || !request.column.empty();
  const bool too_wide = sheet.names.size() > 2 * most_score_columns;
  if (table && too_wide) {
    throw InputError(
        fmt::format("the table has more than the limit of {} columns", with_commas(2 * most_score_columns)),
        sheet.locate_header(), "keep only the columns that are needed");
  }
  if (!matrix && !too_wide) {
    InputContext trial{.attributes = context.attributes};
    const bool named = table || names_pairs(sheet, assign_roles(sheet, request, trial));
    if (!named || (!table && header_is_data(sheet))) {
      if (auto bare = as_bare(file, request, content)) return std::move(*bare);
    }
    if (table || (named && std::ranges::none_of(sheet.names, is_fraction))) {
      Roles roles = assign_roles(sheet, request, context);
      return as_table(std::move(sheet), std::move(roles));
    }
  }
  if (!matrix && numeric_after_labels(sheet) && starts_with_scores(sheet)) {
    throw InputError(
        "the first row holds scores, so nothing says whose they are", sheet.locate_header(),
        "add a header such as `probe_subject,reference_subject,score`; for a matrix, name its sample tables "
        "as `probes` and `references`, or state `format: matrix` if these are its labels");
  }
  if (matrix || (format.empty() && content == Content::scores && numeric_after_labels(sheet))) {
    return {Recognised::matrix, "a matrix", sheet_with_header(file, [](std::string_view) { return false; })};
  }
  if (!format.empty()) {
    throw InputError(fmt::format("the file is not in format `{}`", format), sheet.locate_header(),
                     "leave out `format` to have it recognised");
  }
  throw InputError(
      "the columns are not recognised", sheet.locate_header(),
      "name them `probe_id`, `reference_id`, `probe_subject`, `reference_subject` (or `mated`) and "
      "`score`, or map them in an experiment, as in `names: {probe_id: image_a}`");
}

}  // namespace

std::vector<std::string> score_formats() {
  return {"table", "matrix", "npy", "bob", "pyeer", "kaldi", "voxceleb", "lfw", "ijb", "frvt", "openbr"};
}

bool is_openbr(std::string_view bytes) {
  const bool starts = bytes.starts_with("S2\n") || bytes.starts_with("D2\n");
  const auto start = bytes.substr(0, 65'536);
  return starts &&
         (start.find("\nMF ") != std::string_view::npos || start.find("\nMB ") != std::string_view::npos);
}

Recognised recognise(const SharedFile& file, const ScoresRequest& request, Content content,
                     InputContext& context) {
  const bool npy = file->is_array();
  if (!npy && !is_openbr(file->bytes())) {
    Recognised text = recognise_text(file, request, content, context);
    for (auto& side : text.roles.sides) {
      if (request.labels == "subjects" && !side.subject) std::swap(side.subject, side.id);
    }
    if (text.roles.bob && request.labels != "samples") text.roles.sides[1].id.reset();
    return text;
  }
  if (content == Content::pairs || !request.scale.empty()) {
    throw InputError("the file is a matrix, where a table with a row for each pair is needed",
                     {file->path()});
  }
  return {npy ? Recognised::npy : Recognised::openbr, npy ? "a NumPy array" : "an OpenBR matrix", {file}};
}

}  // namespace matchbench
