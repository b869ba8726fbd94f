// What reading took for granted, and only the figures can show to be wrong.
#pragma once

#include <optional>
#include <string>

namespace matchbench {

/// Where a list's stated truth came from.
struct TruthOrigin {
  std::string column;           ///< Empty if it is no column of a table.
  std::string non_mated_value;  ///< As the file spells it, if it is only a number or a `no`.
  bool stated = false;          ///< The user has said which value means mated.
  bool named = true;            ///< The column's name says that it is the truth.
  std::string advice;           ///< With no truth, or no mated pair: the key that may supply it.
  std::string overruling;       ///< Beside subjects: how to let the column overrule them.
};

struct Assumptions {
  TruthOrigin truth;
  std::string distance_column;  ///< The scores' column, if its name says that they are distances.
  bool by_position = false;     ///< Scores met their samples or pairs by the order of rows alone.
  bool no_markers = false;      ///< The user has not said whether any score marks a failure.
};

/// The keys `placeholders` and `instances`: true for `distinct`, and unset if the user has not said.
struct IdentityRules {
  std::optional<bool> distinct_placeholders, distinct_instances;
};

}  // namespace matchbench
