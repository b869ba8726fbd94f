// Files that hold arrays or sheets rather than text: NumPy's, MATLAB's, Excel's, and zip archives.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/arrays.hpp"
#include "base/input_path.hpp"
#include "formats/bytes/file_bytes.hpp"

namespace matchbench {

/// Arrays, or else the bytes of a sheet as CSV or of a file that was zipped.
struct Contents {
  Arrays arrays;
  Mapping bytes;
};

/// Nothing if `bytes` are no container. Refuses a part that it does not have.
std::optional<Contents> open_container(const InputPath& path, std::string_view bytes);

/// The array in the bytes of a .npy file, which stay the caller's. `place` is for messages.
mb::Matrix npy_array(std::string_view bytes, const std::string& place);

/// Whether `part` takes in the array `name`: it is that name or one of its words, or is empty.
bool is_in_part(std::string_view name, std::string_view part);

/// The array called `path.part`, nameless; or else those with that word in their names, without it.
Arrays arrays_in_part(Arrays arrays, const InputPath& path);

/// Refuses a file that is of a known format which is not read, with the way to convert it.
void refuse_foreign_format(std::string_view bytes, const std::string& path);

/// What each library of `modules` exports. They are loaded on demand, as what they link takes long to load.
extern "C" void matchbench_open_container(const InputPath& path, std::string_view bytes, Contents& contents);

}  // namespace matchbench
