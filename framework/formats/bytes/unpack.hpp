// gzip and zstd.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "formats/bytes/file_bytes.hpp"

namespace matchbench {

bool is_packed(std::string_view bytes);

/// Unpacks every member of `packed`, or as much as makes `enough` true. Damage is blamed on `path`.
Mapping unpack(std::string_view packed, const std::string& path,
               const std::function<bool(std::string_view)>& enough);

}  // namespace matchbench
