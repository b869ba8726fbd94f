// Breaking messages into lines.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace matchbench {

/// For lines of 100 columns, after a margin of `indent`. A text that has lines of its own keeps them.
std::string wrapped(std::string_view text, std::size_t indent);

}  // namespace matchbench
