#include "host/worker_launch.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "host/plugins.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

/// The highest N among the symbol versions GLIBCXX_3.4.N in a copy of libstdc++.
std::uint64_t runtime_version(const std::string& path) {
  const std::string mark = "GLIBCXX_3.4.";
  const std::string bytes = read_whole_file(path);
  std::uint64_t highest = 0;
  for (auto at = bytes.find(mark); at != std::string::npos; at = bytes.find(mark, at + 1))
    highest = std::max<std::uint64_t>(highest, std::strtoull(&bytes[at + mark.size()], nullptr, 10));
  return highest;
}

std::string own_runtime() {
  Dl_info found{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "_ZSt9terminatev"), &found);
  return found.dli_fname != nullptr ? found.dli_fname : "";
}

}  // namespace

mb::Program worker_program(std::vector<std::string> library_folders) {
  mb::Program program{.words = {own_plugin_folder() + "/matchbench-worker"}, .own_group = true};
  // A process has one libstdc++. The newer of two serves both the plugin and the vendor's library.
  for (const auto& folder : library_folders) {
    const std::string theirs = folder + "/libstdc++.so.6";
    if (!std::filesystem::is_regular_file(theirs)) continue;
    if (const std::string ours = own_runtime(); runtime_version(theirs) < runtime_version(ours))
      program.words.push_back(ours);
    break;
  }
  const char* inherited = std::getenv("LD_LIBRARY_PATH");  // NOLINT(concurrency-mt-unsafe)
  if (inherited != nullptr && *inherited != '\0') library_folders.emplace_back(inherited);
  if (!library_folders.empty()) program.variables["LD_LIBRARY_PATH"] = join(library_folders, ":");
  return program;
}

}  // namespace matchbench
