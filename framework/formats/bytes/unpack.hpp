// gzip and zstd.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "formats/bytes/file_bytes.hpp"

namespace matchbench {

bool is_packed(std::string_view bytes);

/// Is shown what has been unpacked, which it may clear, and how many packed bytes are left.
using Enough = std::function<bool(Mapping& plain, std::size_t left)>;

/// Unpacks every member of `packed`, or as much as makes `enough` true. Damage is blamed on `path`.
Mapping unpack(std::string_view packed, const std::string& path, const Enough& enough);

}  // namespace matchbench
