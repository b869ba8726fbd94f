// Memory for templates, which the ABI promises to align.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "matchbench/abi.h"

namespace matchbench {

inline std::string_view view_of(mb_bytes bytes) { return {static_cast<const char*>(bytes.data), bytes.size}; }

/// Hands out room at multiples of 64 bytes, which stays in place while the store lives.
class AlignedStore {
 public:
  static std::size_t padded(std::size_t size) { return std::max<std::size_t>((size + 63) / 64, 1) * 64; }

  char* room(std::size_t size) {
    constexpr std::size_t least_block = std::size_t{64} << 10U;
    const std::size_t needed = padded(size);
    if (blocks_.empty() || used_ + needed > blocks_.back().size()) {
      blocks_.emplace_back(std::max(needed, least_block / needed * needed));
      used_ = 0;
    }
    used_ += needed;
    return &blocks_.back()[used_ - needed];
  }

  mb_bytes keep(std::string_view bytes) {
    char* place = room(bytes.size());
    std::ranges::copy(bytes, place);
    return {place, bytes.size()};
  }

 private:
  std::vector<Buffer<char>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace matchbench
