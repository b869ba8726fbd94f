// Tells a file's format from its content.
#pragma once

#include <string>

#include "formats/detection/roles.hpp"
#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

struct Recognised {
  enum Shape {
    rows,  ///< A row for each pair, whose columns `roles` explains.
    lfw,
    values,  ///< Scores alone, in the order of a list of pairs.
    matrix,  ///< As text.
    npy,
    openbr
  };
  Shape shape;
  std::string title;  ///< Such as "bob's four-column scores".
  Sheet sheet;        ///< Only `file` is set for a binary format.
  Roles roles;
  bool loose_ids = false;  ///< Its ids may differ from the sample table's by folder and extension.
};

enum class Content { scores, pairs };

/// Goes by `request.format` if there is one, and refuses content that could be read in two ways.
Recognised recognise(const SharedFile& file, const ScoresRequest& request, Content content,
                     InputContext& context);

bool is_openbr(std::string_view bytes);

}  // namespace matchbench
