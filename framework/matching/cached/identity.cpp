#include "matching/cached/identity.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/input_watch.hpp"
#include "host/worker_protocol.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// Zero if one of them is gone.
Hash hash_files(const std::vector<std::string>& paths) {
  std::vector<Hash> hashes;
  for (const auto& path : paths) {
    if (!std::filesystem::is_regular_file(path)) return {};
    watch_input(path);
    hashes.push_back(hash_path(path));
  }
  std::ranges::sort(hashes);
  return hash_bytes(bytes_of(hashes));
}

/// Changes when a library appears where the loader may prefer it to the one that it took before.
Hash hash_library_names(const PluginUse& use) {
  const char* search_path = std::getenv("LD_LIBRARY_PATH");  // NOLINT(concurrency-mt-unsafe)
  std::vector<std::string> folders = named_library_folders(use);
  folders.push_back(std::filesystem::path(use.plugin.library).parent_path());
  std::istringstream listed(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(listed, folder, ':');) folders.push_back(folder);
  Key key;
  for (const auto& folder : folders) {
    std::set<std::string> names;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      if (entry.path().filename().string().find(".so") != std::string::npos) names.insert(entry.path());
    }
    for (const auto& name : names) key.add(name);
  }
  return key.hash();
}

/// PATH, PYTHONPATH and their like decide which program or module a name stands for.
Hash hash_search_paths() {
  std::set<std::string_view> found;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.substr(0, variable.find('=')).ends_with("PATH")) found.insert(variable);
  }
  Key key;
  for (const auto variable : found) key.add(variable);
  return key.hash();
}

/// Such a file may have been loaded in another state than the one that was hashed.
bool any_written_since(const std::vector<std::string>& paths, std::filesystem::file_time_type time) {
  constexpr std::chrono::milliseconds clock_tick{10};
  std::error_code gone;
  return std::ranges::any_of(paths, [&](const std::string& path) {
    return std::filesystem::last_write_time(path, gone) + clock_tick >= time;
  });
}

}  // namespace

MatcherLimits limits_of(const Setup& setup) {
  const MatcherSpec& spec = setup.spec;
  const unsigned threads = setup.machine.threads;
  const MatcherLimits usual;
  return {spec.start_seconds.value_or(usual.start_seconds),
          spec.extract_seconds.value_or(usual.extract_seconds),
          spec.compare_seconds.value_or(usual.compare_seconds), spec.memory.value_or(usual.memory),
          std::max(threads / spec.workers.value_or(threads), 1U)};
}

Hash hash_configuration(const Setup& setup) {
  const PluginUse& use = setup.spec.use;
  watch_input(use.plugin.library);
  Key key;
  key.add(hash_path(use.plugin.library)).add(use.plugin.name).add(setup.seed);
  for (const auto& option : use.plugin.options) {
    const auto found = use.options.find(option.name);
    if (found == use.options.end()) continue;
    key.add(option.name)
        .add(option.type == MB_OPTION_PATH ? hash_path(found->second) : hash_bytes(found->second));
  }
  return key.hash();
}

Identity::Identity(const Setup& setup, const Cache& cache) : configuration(hash_configuration(setup)) {
  Key key;
  key.add(configuration).add(setup.spec.use.plugin.library).add(hash_library_names(setup.spec.use));
  for (const auto& [name, value] : setup.spec.use.options) key.add(value);
  place = key.add(hash_search_paths()).hash();
  if (const auto entry = cache.get("matchers", place)) {
    Unpacker in(*entry);
    facts = unpack_facts(in);
    files = hash_files(facts.files);
    cached = files == in.value<Hash>() && files != Hash{};
  }
  if (cached) return;
  const auto began = std::filesystem::file_time_type::clock::now();
  StartedMatcher started = start_matcher(setup.spec.use, setup.seed, limits_of(setup));
  facts = std::move(started.facts);
  files = hash_files(facts.files);
  if (setup.spec.isolated && setup.spec.sole && !any_written_since(facts.files, began))
    runner = std::move(started.runner);
}

void Identity::remember(const Cache& cache) {
  if (std::exchange(cached, true)) return;
  Packer entry;
  pack_facts(entry, facts);
  cache.put("matchers", place, entry.value(files).bytes());
}

/// Limits decide what fails, so they are part of the keys.
Shelves shelves_for(const Setup& setup, const Identity& identity) {
  const MatcherLimits limits = limits_of(setup);
  const auto shelf = [&](std::string_view name, double seconds) {
    Key key;
    key.add(identity.configuration).add(identity.files);
    if (setup.spec.isolated) key.add(std::bit_cast<std::uint64_t>(seconds)).add(limits.memory);
    return fmt::format("{}/{}", name, key.hash().hex());
  };
  return {Cache(setup.machine.cache), shelf("templates", limits.extract_seconds),
          shelf("scores", limits.compare_seconds)};
}

}  // namespace matchbench::matching
