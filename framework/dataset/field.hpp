#pragma once

#include <cstddef>
#include <string_view>

namespace matchbench {

/// A text past which sixteen bytes are readable, so that it can be loaded in whole words.
struct Field {
  const char* data;
  std::size_t size;
  operator std::string_view() const { return {data, size}; }
};

}  // namespace matchbench
