#include "formats/bytes/extent.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <string_view>
#include <vector>

#include "formats/bytes/unpack.hpp"

namespace matchbench {
namespace {

class ExtentCounter {
 public:
  void add(std::string_view part) {
    if (bytes_ == 0) start_ = part.substr(0, 8);
    bytes_ += static_cast<double>(part.size());
    if (is_binary(start_)) return;
    const auto ends_cell = [](char byte) { return byte == ',' || byte == ';' || (byte > 0 && byte <= ' '); };
    counted_.lines +=
        static_cast<double>(std::max(std::ranges::count(part, '\n'), std::ranges::count(part, '\r')));
    for (const auto* first = part.begin(); first < part.end();) {
      const auto* last = std::find_if(first, part.end(), ends_cell);
      if (last != first) add_cell({first, last});
      first = last == part.end() ? last : last + 1;
    }
  }

  /// For a file that holds `times` as much as was added.
  Extent scaled(double times, bool packed) const {
    return {packed || is_utf16(start_) ? times * bytes_ : 0, times * counted_.lines, times * counted_.cells,
            times * counted_.names, times * counted_.name_bytes};
  }

 private:
  void add_cell(std::string_view cell) {
    counted_.cells += 1;
    const auto in_number = [](char byte) {
      return (byte >= '+' && byte <= '9' && byte != '/') || byte == 'e' || byte == 'E';
    };
    if (cell.find('.') != std::string_view::npos && std::ranges::all_of(cell, in_number)) return;
    auto seen = seen_[hash_bytes(cell).low % seen_.size()];
    if (seen) return;
    seen = true;
    counted_.names += 1;
    counted_.name_bytes += static_cast<double>(cell.size());
  }

  std::string start_;
  double bytes_ = 0;
  Extent counted_;
  std::vector<bool> seen_ = std::vector<bool>(std::size_t{1} << 26U);  ///< By hash. Few share one.
};

}  // namespace

Extent extent_of(const std::string& input) {
  const std::string path = InputPath(input).file;
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return {};
  const Mapping stored = read_raw(path);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  const auto in_time = [&] { return std::chrono::steady_clock::now() < deadline; };
  const std::size_t size = stored.bytes().size();
  const bool packed = is_packed(stored.bytes());
  ExtentCounter counter;
  std::size_t seen = 0;
  if (packed) {
    unpack(stored.bytes(), path, [&](Mapping& plain, std::size_t left) {
      counter.add(plain.bytes());
      plain.clear();
      seen = size - left;
      return !in_time();
    });
  }
  while (!packed && seen < size && (seen == 0 || in_time())) {
    const auto part = stored.bytes().substr(seen, std::size_t{1} << 20U);
    counter.add(part);
    seen += part.size();
  }
  return counter.scaled(static_cast<double>(size) / static_cast<double>(std::max<std::size_t>(seen, 1)),
                        packed);
}

}  // namespace matchbench
