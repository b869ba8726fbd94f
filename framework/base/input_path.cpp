#include "base/input_path.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/context.hpp"

namespace matchbench {

InputPath::InputPath(const std::string& path) : file(path) {
  const auto mark = path.rfind('#');
  if (mark == std::string::npos) return;
  const std::string whole = path.substr(0, mark);
  std::error_code absent;
  if (std::filesystem::exists(path, absent)) return;
  if (!std::filesystem::is_regular_file(whole, absent) && !current_context().inputs.contains(whole)) return;
  file = whole;
  part = path.substr(mark + 1);
}

const Arrays* input_in_memory(const std::string& path) {
  const auto& inputs = current_context().inputs;
  const auto found = inputs.empty() ? inputs.end() : inputs.find(InputPath(path).file);
  return found == inputs.end() ? nullptr : &found->second;
}

std::string absolute_input(const std::string& path) {
  return input_in_memory(path) != nullptr ? path : std::filesystem::absolute(path).string();
}

std::string_view bytes_of(const mb::Matrix& matrix) {
  return {matrix.data, matrix.rows * matrix.columns * matrix.width};
}

Hash hash_arrays(const Arrays& arrays) {
  std::string parts;
  const auto add = [&](const mb::Matrix& matrix) {
    parts += fmt::format(" {}x{}{}{}{:d}{:d} {}", matrix.rows, matrix.columns, matrix.kind, matrix.width,
                         matrix.swapped, matrix.column_major, FileHash(bytes_of(matrix)).finish().hex());
  };
  for (const Array& array : arrays) {
    parts += '\n' + array.name;
    add(array.values);
    if (array.labels) add(*array.labels);
  }
  return hash_bytes(parts);
}

}  // namespace matchbench
