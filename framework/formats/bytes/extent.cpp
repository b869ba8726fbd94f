#include "formats/bytes/extent.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <string_view>

#include "formats/bytes/unpack.hpp"

namespace matchbench {

Extent extent_of(const std::string& input) {
  const std::string path = InputPath(input).file;
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return {};
  const Mapping stored = read_raw(path);
  const bool packed = is_packed(stored.bytes());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  Extent seen;
  bool binary = false;
  bool held = packed;
  std::size_t unseen = stored.bytes().size();
  const auto enough = [&](std::string_view part, std::size_t left) {
    if (seen.text == 0) {
      binary = is_binary(part);
      held |= is_utf16(part);
    }
    seen.text += static_cast<double>(part.size());
    unseen = left;
    std::uint32_t feeds = 0;
    std::uint32_t returns = 0;
    std::uint32_t gaps = 0;
    for (const char byte : binary ? std::string_view() : part) {
      feeds += byte == '\n' ? 1 : 0;
      returns += byte == '\r' ? 1 : 0;
      gaps += byte == ',' || byte == ';' || byte == '\t' || byte == ' ' || byte == '|' ? 1 : 0;
    }
    seen.lines += std::max(feeds, returns);
    seen.cells += std::max(feeds, returns) + gaps;
    return std::chrono::steady_clock::now() > deadline;
  };
  if (packed) {
    unpack(stored.bytes(), path, [&](Mapping& plain, std::size_t left) {
      const bool done = enough(plain.bytes(), left);
      plain.clear();
      return done;
    });
  } else {
    for (std::string_view rest = stored.bytes(); !rest.empty();) {
      const auto part = rest.substr(0, std::size_t{1} << 20U);
      rest.remove_prefix(part.size());
      if (enough(part, rest.size())) break;
    }
  }
  const auto size = static_cast<double>(stored.bytes().size());
  const double scale = size / std::max(size - static_cast<double>(unseen), 1.0);
  return {held ? seen.text * scale : 0, binary ? 0 : seen.text * scale, seen.lines * scale,
          seen.cells * scale};
}

}  // namespace matchbench
