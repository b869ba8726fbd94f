// The first step of reading a table: what each column holds, going by its first rows and by others from all
// through it.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/sheet.hpp"

namespace matchbench {

using CellTest = bool (*)(std::string_view);

struct ColumnProfile {
  enum Kind {
    empty,   ///< Or only `NaN` and the like.
    truths,  ///< 1/0, yes/no, target/nontarget; perhaps with attacks.
    wholes,
    fractions,
    text
  };
  std::size_t index = 0;
  std::string name;  ///< As the file spells it.
  Kind kind = empty;
  std::set<std::string> values;  ///< Without the missing ones.
  std::size_t filled = 0;        ///< The cells that those are in.
  bool counts_rows = false;      ///< Whether the first rows go up by one.
  bool mostly_truths = false;    ///< As `truths` is, but other numbers may be among them.
  bool has_words = false;        ///< Whether any value is not a number.

  bool is_truths() const { return kind == truths; }
  bool is_wholes() const { return kind == wholes; }
  bool is_fractions() const { return kind == fractions; }
  bool is_text() const { return kind == text; }
  bool is_numbers() const { return kind == wholes || kind == fractions || (kind == truths && !has_words); }
  /// Like labels, as opposed to ids or measurements.
  bool is_few_valued() const { return kind != fractions && values.size() <= 20; }
  bool is_distinct() const { return values.size() == filled; }
  bool varies() const { return values.size() > 1; }
  bool has(CellTest test) const;
  bool is_all(CellTest test) const;
};

/// One for each of the sheet's columns. The `failure` markers count as missing.
std::vector<ColumnProfile> profile_columns(const Sheet& sheet, const std::vector<std::string>& failure = {});

/// The sheet's first rows, and a few from each of some places up to its end, since many files are sorted.
/// They may be of any width.
std::vector<std::vector<std::string>> sampled_rows(const Sheet& sheet);

/// The share of the sheet's first rows in which `column` meets `test`.
double share_meeting(const Sheet& sheet, std::size_t column, CellTest test);

/// Whether what stands below some name is of the same sort: a number, a word of truth, or a file's name.
bool header_is_data(const Sheet& sheet);

bool is_number(std::string_view text);
bool is_number_or_missing(std::string_view text);
/// Whether it is a number with a decimal mark.
bool is_fraction(std::string_view text);
bool is_truth(std::string_view text);
bool is_truth_word(std::string_view text);

}  // namespace matchbench
