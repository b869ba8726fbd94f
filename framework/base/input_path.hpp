// What a path in an experiment may name: a file, a part of one, or an input in the caller's memory.
#pragma once

#include <string>

#include "base/arrays.hpp"
#include "base/content_hash.hpp"

namespace matchbench {

/// `book.xlsx#People` is a sheet and `e.npz#labels` an array, unless a file has that very name.
struct InputPath {
  explicit InputPath(const std::string& path);
  std::string file, part;
};

/// The current context's input of this name, or null.
const Arrays* input_in_memory(const std::string& path);

/// `path` from the root. The name of an input in memory stays as it is.
std::string absolute_input(const std::string& path);

/// An array's stored bytes.
std::string_view bytes_of(const mb::Matrix& matrix);

/// Of the arrays' names, shapes and values.
Hash hash_arrays(const Arrays& arrays);

}  // namespace matchbench
