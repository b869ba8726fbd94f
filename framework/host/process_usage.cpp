#include "host/process_usage.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "matchbench/process.hpp"

namespace matchbench {
namespace {

/// The number after the first `label` in one of a process's files; 0 if it is not there.
std::uint64_t process_figure(pid_t id, std::string_view name, const char* label) {
  const mb::Descriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> text{};
  if (::read(file.get(), text.data(), text.size() - 1) < 0) return 0;
  const char* found = std::strstr(text.data(), label);
  return found == nullptr ? 0 : std::strtoull(found + std::strlen(label), nullptr, 10);
}

}  // namespace

std::vector<pid_t> process_family(pid_t id) {
  std::vector<pid_t> family{id};
  for (std::size_t i = 0; i < family.size(); ++i) {
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", family[i]));
    for (pid_t child = 0; children >> child;) family.push_back(child);
  }
  return family;
}

std::uint64_t peak_resident_bytes(std::span<const pid_t> ids) {
  std::uint64_t peak = 0;
  for (const pid_t id : ids) peak = std::max(peak, process_figure(id, "status", "VmHWM:") * 1024);
  return peak;
}

double queued_seconds(std::span<const pid_t> ids) {
  std::uint64_t nanoseconds = 0;
  for (const pid_t id : ids) nanoseconds += process_figure(id, "schedstat", " ");
  return 1e-9 * static_cast<double>(nanoseconds);
}

}  // namespace matchbench
