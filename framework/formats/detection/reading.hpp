// How a file is to be read. It is decided here, once; the readers obey it.
#pragma once

#include <string>

#include "formats/detection/contents.hpp"
#include "formats/detection/roles.hpp"
#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

struct Reading {
  enum Shape {
    rows,       ///< A row for each pair, whose columns `roles` explains.
    lfw,        ///< `name i j` and `name1 i name2 j`.
    two_lines,  ///< Each pair as two lines of `image label`.
    values,     ///< Scores alone, in the adjacent columns `roles.scores`.
    two_lists,  ///< The mated scores in the first of `roles.scores`, and the non-mated in the second.
    matrix,     ///< As text.
    array,
    openbr
  };
  Shape shape;
  std::string title;  ///< Such as "bob's CSV".
  Sheet sheet;        ///< Only `file` is set for a binary format. Rows with no header are given names.
  Roles roles;
  TableContents contents;
  bool loose_ids = false;  ///< Its ids may differ from the sample table's by folder and extension.
};

/// Obeys the request's keys, and refuses content that could be read in two ways.
Reading detect_reading(const SharedFile& file, const ScoresRequest& request, const Expected& expected,
                       InputContext& context);

/// For a file that the user has said to be a list of scores.
Reading detect_list(const SharedFile& file, const ScoresRequest& request);

bool is_openbr(std::string_view bytes);

}  // namespace matchbench
