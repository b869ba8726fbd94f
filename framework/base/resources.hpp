// What this process may use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace matchbench {

struct Resources {
  double processors = std::numeric_limits<double>::infinity();
  double bytes = std::numeric_limits<double>::infinity();
};

/// The tightest limits of the process's control groups, version 1 or 2, in the file system at `root`.
Resources cgroup_limits(const std::filesystem::path& root);

/// The least of what the machine, the affinity mask, resource limits, control groups and Slurm allow.
Resources granted_resources();

}  // namespace matchbench
