#include "base/resources.hpp"

#include <sys/resource.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// Anything but a positive number, such as `max`, `-1` or nothing, sets no limit.
double limit_from(const std::string& word) {
  const double number = mb::parse_number<double>(word).value_or(0);
  return number > 0 ? number : no_limit;
}

double limit_in_file(const std::filesystem::path& file, int position = 0) {
  std::ifstream stream(file);
  std::string word;
  while (position-- >= 0) stream >> word;
  return limit_from(word);
}

double limit_in_variable(const char* name) {
  const char* value = std::getenv(name);
  return limit_from(value == nullptr ? "" : value);
}

void narrow_to_group(Resources& limits, const std::filesystem::path& group, bool version_2) {
  const double quota = limit_in_file(group / (version_2 ? "cpu.max" : "cpu.cfs_quota_us"));
  if (quota != no_limit) {
    const double period =
        version_2 ? limit_in_file(group / "cpu.max", 1) : limit_in_file(group / "cpu.cfs_period_us");
    limits.processors = std::min(limits.processors, quota / period);
  }
  limits.bytes =
      std::min(limits.bytes, limit_in_file(group / (version_2 ? "memory.max" : "memory.limit_in_bytes")));
}

/// Version 1 mounts controllers under their names, alone or together in any order.
std::vector<std::filesystem::path> mount_points(const std::filesystem::path& top,
                                                const std::string& controllers) {
  if (controllers.empty()) return {top};
  const auto lists = [](const std::string& names, const std::string& name) {
    return ("," + names + ",").find("," + name + ",") != std::string::npos;
  };
  std::vector<std::filesystem::path> found;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(top, absent)) {
    for (const char* name : {"cpu", "memory"}) {
      if (lists(controllers, name) && lists(entry.path().filename(), name)) found.push_back(entry.path());
    }
  }
  return found;
}

}  // namespace

Resources cgroup_limits(const std::filesystem::path& root) {
  Resources limits;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    for (std::filesystem::path group : mount_points(root / "sys/fs/cgroup", controllers)) {
      // An ancestor's limit binds too, and in a container the mount point is itself the group.
      narrow_to_group(limits, group, controllers.empty());
      for (const auto& part : std::filesystem::path(path).relative_path()) {
        narrow_to_group(limits, group /= part, controllers.empty());
      }
    }
  }
  return limits;
}

Resources granted_resources() {
  constexpr double mebibyte = 1U << 20U;
  const Resources group = cgroup_limits("/");
  const double slurm_processors =
      std::min(limit_in_variable("SLURM_CPUS_PER_TASK"), limit_in_variable("SLURM_CPUS_ON_NODE"));
  const double slurm_bytes = mebibyte * std::min(limit_in_variable("SLURM_MEM_PER_NODE"),
                                                 limit_in_variable("SLURM_MEM_PER_CPU") * slurm_processors);
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return {
      std::min({static_cast<double>(tbb::info::default_concurrency()), group.processors, slurm_processors}),
      std::min({physical, static_cast<double>(address_space.rlim_cur), group.bytes, slurm_bytes})};
}

}  // namespace matchbench
