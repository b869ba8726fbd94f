#include "base/resources.hpp"

#include <unistd.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <string>

namespace matchbench {
namespace {

Resources limits_with_files(const std::map<std::string, std::string>& files) {
  const auto root =
      std::filesystem::temp_directory_path() / ("matchbench-cgroup-" + std::to_string(getpid()));
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << content << '\n';
  }
  const Resources limits = cgroup_limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST_CASE("the tightest ancestor of a version 2 group binds") {
  const Resources limits = limits_with_files({{"proc/self/cgroup", "0::/job/step"},
                                              {"sys/fs/cgroup/job/cpu.max", "250000 100000"},
                                              {"sys/fs/cgroup/job/memory.max", "4096"},
                                              {"sys/fs/cgroup/job/step/cpu.max", "max 100000"},
                                              {"sys/fs/cgroup/job/step/memory.max", "8192"}});
  CHECK(limits.processors == 2.5);
  CHECK(limits.bytes == 4096);
}

TEST_CASE("a container's version 1 group is mounted at the top") {
  const Resources limits =
      limits_with_files({{"proc/self/cgroup", "4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "150000"},
                         {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000"},
                         {"sys/fs/cgroup/memory/memory.limit_in_bytes", "1024"}});
  CHECK(limits.processors == 3);
  CHECK(limits.bytes == 1024);
}

TEST_CASE("version 1 controllers are found in any order and company") {
  const std::string listed = GENERATE("cpuacct,cpu", "cpu,cpuacct", "cpuset,cpu,cpuacct");
  const std::string mounted = GENERATE("cpuacct,cpu", "cpu,cpuacct", "cpu");
  const Resources limits =
      limits_with_files({{"proc/self/cgroup", "3:" + listed + ":/job\n2:blkio,memory:/job"},
                         {"sys/fs/cgroup/" + mounted + "/job/cpu.cfs_quota_us", "200000"},
                         {"sys/fs/cgroup/" + mounted + "/job/cpu.cfs_period_us", "100000"},
                         {"sys/fs/cgroup/memory,blkio/job/memory.limit_in_bytes", "1024"}});
  CHECK(limits.processors == 2);
  CHECK(limits.bytes == 1024);
}

TEST_CASE("a quota of -1 and a missing file set no limit") {
  const Resources limits = limits_with_files({{"proc/self/cgroup", "1:cpu:/"},
                                              {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                                              {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}});
  CHECK(std::isinf(limits.processors));
  CHECK(std::isinf(limits.bytes));
}

TEST_CASE("Slurm's grant binds") {
  setenv("SLURM_CPUS_PER_TASK", "1", 1);
  setenv("SLURM_MEM_PER_CPU", "100", 1);
  const Resources granted = granted_resources();
  unsetenv("SLURM_CPUS_PER_TASK");
  unsetenv("SLURM_MEM_PER_CPU");
  CHECK(granted.processors <= 1);
  CHECK(granted.bytes == 100 * 1024 * 1024);
}

}  // namespace
}  // namespace matchbench
