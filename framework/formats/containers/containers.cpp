#include "formats/containers/containers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/modules.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

Contents opened_by(std::string_view module, const InputPath& path, std::string_view bytes) {
  const auto open = reinterpret_cast<decltype(&matchbench_open_container)>(
      module_function(fmt::format("containers/{}", module), "matchbench_open_container",
                      "the reader of " + shown(path.file)));
  Contents contents;
  open(path, bytes, contents);
  return contents;
}

/// `name` in snake case and without `word`, if that is one of its words.
std::optional<std::string> without_word(std::string_view name, std::string_view word) {
  std::string words = '_' + snake_case(name) + '_';
  const std::string sought = '_' + snake_case(word) + '_';
  const auto at = words.find(sought);
  if (at == std::string::npos) return std::nullopt;
  return snake_case(words.replace(at, sought.size(), "_"));
}

}  // namespace

std::optional<Contents> open_container(const InputPath& path, std::string_view bytes) {
  const bool zip = bytes.starts_with("PK\x03\x04");
  if (zip || bytes.starts_with("MATLAB 5.0 MAT") || bytes.starts_with("MATLAB 7.3 MAT")) {
    Contents contents = opened_by(zip ? "zip" : "matlab", path, bytes);
    if (!contents.arrays.empty()) contents.arrays = arrays_in_part(std::move(contents.arrays), path);
    // The name of a file's only array tells nothing that its place in the experiment does not.
    if (contents.arrays.size() == 1) contents.arrays[0].name.clear();
    return contents;
  }
  if (path.part.empty()) return std::nullopt;
  throw InputError(fmt::format("the file has no parts, so it has none called {}", shown(path.part)),
                   {path.file}, "`#` names a workbook's sheet, or an array of an .npz or .mat file");
}

mb::Matrix npy_array(std::string_view bytes, const std::string& place) try {
  return mb::parse_npy(bytes, true);
} catch (const mb::Refusal& refusal) {
  throw InputError(refusal.what(), {place});
}

bool is_in_part(std::string_view name, std::string_view part) {
  return part.empty() || name == part || without_word(name, part);
}

Arrays arrays_in_part(Arrays arrays, const InputPath& path) {
  if (path.part.empty()) return arrays;
  if (const auto named = std::ranges::find(arrays, path.part, &Array::name); named != arrays.end()) {
    named->name.clear();
    return {*named};
  }
  std::erase_if(arrays, [&](const Array& array) { return !is_in_part(array.name, path.part); });
  for (Array& array : arrays) array.name = *without_word(array.name, path.part);
  if (arrays.empty()) throw InputError(fmt::format("there is no array {}", shown(path.part)), {path.file});
  return arrays;
}

}  // namespace matchbench
