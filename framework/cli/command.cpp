#include "cli/command.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <system_error>

#include "base/error.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? given_.at(name).back() : fallback;
}

std::optional<std::uint32_t> Arguments::whole(const std::string& name, std::uint32_t least,
                                              std::uint32_t most) const {
  if (!has(name)) return std::nullopt;
  const auto number = mb::parse_number<std::uint32_t>(text(name));
  if (number >= least && number <= most) return number;
  throw InputError(
      fmt::format("`{}` takes a whole number from {} to {}, not `{}`", name, least, most, text(name)));
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace matchbench
