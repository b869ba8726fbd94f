// Names the columns of rows that have no header.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "dataset/notes.hpp"
#include "formats/detection/headerless.hpp"
#include "formats/text/rewriting.hpp"

namespace matchbench {
namespace {

using Header = std::vector<std::string>;

Header bob_header(std::size_t width) {
  Header header{"reference_subject", "probe_subject", "probe_id", "score"};
  if (width == 5) header.insert(header.begin() + 1, "-");
  return header;
}

/// Gives each column a name in turn: the score, the truth, attack types, and then the subjects or the ids.
class HeaderGuesser {
 public:
  HeaderGuesser(const Sheet& sheet, const ScoresRequest& request, const Expected& expected)
      : sheet_(sheet),
        request_(request),
        expected_(expected),
        columns_(profile_columns(sheet, request.failure)),
        header_(columns_.size()) {}

  std::optional<Header> guess() {
    if (!first_row_is_data()) return std::nullopt;
    if (is_bob()) return bob_header(header_.size());
    const auto fractions = unnamed(&ColumnProfile::is_fractions);
    if (fractions.size() > 1 && unnamed(&ColumnProfile::is_truths).empty()) return std::nullopt;
    for (const auto column : fractions)
      header_[column] = wants_scores() && column == fractions[0] ? "score" : "-";
    if (fractions.empty() && wants_scores() && !name_whole_scores()) return std::nullopt;
    const bool one_truth = name_truth();
    name_attack_types();
    const bool clear_ids = !name_subjects() && name_ids();
    if (!one_truth || !clear_ids || (fractions.size() > 1 && wants_scores())) refuse();
    return header_;
  }

 private:
  bool wants_scores() const { return expected_.content == Expected::scores; }
  bool has(std::string_view name) const { return std::ranges::count(header_, name) != 0; }

  template <class Test>
  std::vector<std::size_t> unnamed(const Test& test) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (header_[column].empty() && std::invoke(test, columns_[column])) columns.push_back(column);
    }
    return columns;
  }

  std::vector<std::size_t> left() const {
    return unnamed([](const auto&) { return true; });
  }

  /// A word above numbers is a header, and an empty corner is a matrix's.
  bool first_row_is_data() const {
    const auto& row = sheet_.head[0];
    for (std::size_t column = 0; column < std::min(row.size(), columns_.size()); ++column) {
      const bool number =
          is_number_or_missing(row[column]) || std::ranges::count(request_.failure, row[column]) != 0;
      if (!number && share_meeting(sheet_, column, is_number) >= 0.5) return false;
      if (columns_[column].is_truths() && !is_truth(row[column]) && !is_attack_word(row[column]))
        return false;
    }
    return !row[0].empty();
  }

  /// In bob's four or five columns, the claimed and the real subjects come from one set of names.
  bool is_bob() const {
    const std::size_t width = header_.size();
    if (!wants_scores() || (width != 4 && width != 5)) return false;
    if (!request_.format.empty()) return request_.format == "bob";
    const ColumnProfile& claimed = columns_[0];
    const ColumnProfile& real = columns_[width - 3];
    const auto is_label = [](const auto& column) {
      return !column.is_fractions() && !(column.is_truths() && column.has(is_truth_word));
    };
    if (!std::all_of(columns_.begin(), columns_.end() - 1, is_label) || columns_[width - 2].is_truths() ||
        columns_.back().is_truths() || columns_.back().is_text() ||
        std::ranges::none_of(claimed.values, [&](const auto& name) { return real.values.contains(name); }))
      return false;
    const bool matrix =
        claimed.values.size() == claimed.filled &&
        std::all_of(columns_.begin() + 1, columns_.end(), std::mem_fn(&ColumnProfile::is_numbers));
    if ((sheet_.delimiter == ' ' || sheet_.delimiter == '\t') && !matrix &&
        !(claimed.is_truths() && claimed.varies()))
      return true;
    Header trials{"mated", "probe_id", "reference_id", "score"};
    if (width == 5) trials.insert(trials.end() - 1, "-");
    const std::string other = claimed.is_truths()
                                  ? "if the first is the truth, state " + list_setting("header", trials)
                                  : "if it is a matrix, state " + setting("format", "matrix");
    const std::string bob =
        "if they are bob's, with two subjects, state " + list_setting("header", bob_header(width));
    throw InputError("the columns have no names, and could be read in more than one way",
                     sheet_.locate_header(), claimed.is_truths() ? other + "; " + bob : bob + "; " + other);
  }

  /// The last column of numbers, but in `id id 1` the last is a score, and in `1 92` it is not the label.
  bool name_whole_scores() {
    auto columns = unnamed(&ColumnProfile::is_wholes);
    const bool ids_first = header_.size() == 3 && columns_[2].is_numbers() && !columns_[0].counts_rows;
    if (columns.empty() || ids_first)
      columns = unnamed(
          [](const auto& column) { return column.is_numbers() || column.kind == ColumnProfile::empty; });
    if (!columns.empty()) header_[columns.back()] = "score";
    return !columns.empty();
  }

  /// False if several columns may be the truth.
  bool name_truth() {
    auto columns =
        unnamed([](const auto& column) { return column.is_truths() && column.has(is_truth_word); });
    if (columns.empty()) {
      // Ones and zeros may be ids, if there would otherwise not be two.
      const auto is_id_number = [&](std::size_t column) {
        return columns_[column].is_numbers() && !columns_[column].counts_rows;
      };
      const bool numbers =
          std::ranges::all_of(left(), is_id_number) && unnamed(&ColumnProfile::is_truths).size() < 2;
      if (left().size() == 2 && (expected_.truth_elsewhere || numbers)) return true;
      columns = unnamed([](const auto& column) { return column.is_truths() && column.varies(); });
      if (columns.empty() && left().size() != 2) columns = unnamed(&ColumnProfile::is_truths);
    }
    if (!columns.empty()) header_[columns.back()] = "mated";
    if (columns.size() <= 1 || (!wants_scores() && header_.size() == 3)) return true;
    for (const auto column : std::span(columns).first(columns.size() - 1)) header_[column] = "-";
    return false;
  }

  void name_attack_types() {
    const auto columns =
        unnamed([&](const auto& column) { return column.is_few_valued() && column.has(is_bona_fide_word); });
    if (!columns.empty()) header_[columns[0]] = "attack_type";
  }

  /// Kaldi's and SpeechBrain's lists are `enrolment test`; PyEER's are `query template`.
  bool reference_first() const {
    if (expected_.reference_first) return *expected_.reference_first;
    if (!request_.format.empty()) return request_.format == "kaldi";
    const auto truth = static_cast<std::size_t>(std::ranges::find(header_, "mated") - header_.begin());
    return truth < header_.size() && truth >= 2 && (has("score") || columns_[truth].has_words);
  }

  /// Among more columns than two ids, two that agree just where the truth says so are likely the subjects.
  bool name_subjects() {
    const auto truth = static_cast<std::size_t>(std::ranges::find(header_, "mated") - header_.begin());
    const auto columns = unnamed(&ColumnProfile::varies);
    if (columns.size() < 4 || truth == header_.size() || !columns_[truth].varies()) return false;
    const auto rows = sampled_rows(sheet_);
    for (const auto first : columns) {
      for (const auto second : columns) {
        const auto fits = [&](const auto& row) {
          return row.size() != header_.size() || parse_truth(row[truth]) == (row[first] == row[second]);
        };
        if (first >= second || !std::ranges::all_of(rows, fits)) continue;
        std::ranges::replace(header_, std::string(), std::string("-"));
        header_[first] = "probe_subject";
        header_[second] = "reference_subject";
        return true;
      }
    }
    return false;
  }

  /// False if the columns that are left may be more than ids.
  bool name_ids() {
    if (left().size() % 2 == 1 && left()[0] == 0 && columns_[0].counts_rows) header_[0] = "-";
    for (const auto column : unnamed([](const auto& each) { return each.values.size() <= 1; })) {
      if (left().size() > 2) header_[column] = "-";
    }
    // A key may describe its trials, by codec or the like. Among scores, such a column might name systems.
    const auto described = unnamed(&ColumnProfile::is_few_valued);
    if (!wants_scores() && left().size() == described.size() + 2) {
      for (const auto column : described) header_[column] = "-";
    }
    auto ids = left();
    for (const auto column : ids) header_[column] = "-";
    std::ranges::stable_partition(
        ids, [&](std::size_t column) { return ids.size() <= 2 || columns_[column].values.size() > 2; });
    if (ids.size() >= 2) {
      header_[ids[0]] = reference_first() ? "reference_id" : "probe_id";
      header_[ids[1]] = reference_first() ? "probe_id" : "reference_id";
    }
    if (ids.size() != 1) return ids.size() <= 2;
    const ColumnProfile& only = columns_[ids[0]];
    if (!only.counts_rows && 2 * only.values.size() > only.filled) header_[ids[0]] = "pair_id";
    // A few names beside the scores may be systems, whose scores must not be pooled.
    constexpr std::size_t most_systems = 8;
    if (!wants_scores() || has("pair_id") || !only.varies() || only.values.size() > most_systems) return true;
    header_[ids[0]] = "system";
    return only.is_all(is_network_word);
  }

  [[noreturn]] void refuse() const {
    const auto& row = sheet_.head.back();
    const auto printed = std::ranges::find_if(
        row, [](const auto& cell) { return cell.ends_with(']') || cell.ends_with(')'); });
    throw InputError("the columns have no names, and are not recognised", sheet_.locate_header(),
                     either({printed == row.end() ? "" : printed_form_advice(sheet_.file->path(), *printed),
                             fmt::format("name them in order, with `-` for one to pass over; they may be {}",
                                         list_setting(expected_.key("header"), header_))}));
  }

  const Sheet& sheet_;
  const ScoresRequest& request_;
  const Expected& expected_;
  std::vector<ColumnProfile> columns_;
  Header header_;
};

}  // namespace

std::optional<Header> guess_header(const Sheet& sheet, const ScoresRequest& request,
                                   const Expected& expected) {
  return sheet.names.size() > widest_headerless ? std::nullopt
                                                : HeaderGuesser(sheet, request, expected).guess();
}

}  // namespace matchbench
