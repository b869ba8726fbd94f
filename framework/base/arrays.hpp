// Arrays that lie in the caller's memory or came out of a container, such as an .npz file.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "matchbench/npy.hpp"

namespace matchbench {

struct Array {
  std::string name;  ///< Empty for an array that stands alone.
  /// Besides numbers, its `kind` may be NumPy's `S` or `U`: text of `width` bytes, padded with zeros.
  mb::Matrix values;
  /// If set, `values` are positions among these, and a negative one is a missing value.
  std::optional<mb::Matrix> labels;
  std::shared_ptr<const void> owner;  ///< Of the bytes, unless the caller keeps them.
};

/// One nameless array, or the columns of a table.
using Arrays = std::vector<Array>;

}  // namespace matchbench
