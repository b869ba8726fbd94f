// What the fuzz targets share.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

namespace fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// An input's first byte chooses what to do. The rest is up to three files, parted by `\n====\n`.
struct Input {
  Input(const unsigned char* data, std::size_t size) : choice(size == 0 ? 0 : data[0]) {
    constexpr std::string_view divider = "\n====\n";
    static const std::array descriptors{::memfd_create("a", 0), ::memfd_create("b", 0),
                                        ::memfd_create("c", 0)};
    std::string_view rest(reinterpret_cast<const char*>(data), size);
    rest.remove_prefix(std::min<std::size_t>(size, 1));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const auto text = texts.at(i) = rest.substr(0, rest.find(divider));
      rest.remove_prefix(std::min(text.size() + divider.size(), rest.size()));
      require(::ftruncate(descriptors.at(i), 0) == 0);
      require(::pwrite(descriptors.at(i), text.data(), text.size(), 0) == std::ssize(text));
      if (i == 0 || !text.empty()) paths.at(i) = "/proc/self/fd/" + std::to_string(descriptors.at(i));
    }
  }

  unsigned choice;
  std::array<std::string_view, 3> texts;
  std::array<std::string, 3> paths;  ///< Empty for a later file that is not there.
};

}  // namespace fuzz
