#include "matching/cached/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/input_watch.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// Zero if one of them is gone.
Hash hash_libraries(const std::vector<std::string>& paths) {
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

}  // namespace

MatcherLimits limits_of(const MatcherSpec& spec) {
  const MatcherLimits usual;
  return {spec.start_seconds.value_or(usual.start_seconds),
          spec.extract_seconds.value_or(usual.extract_seconds),
          spec.compare_seconds.value_or(usual.compare_seconds), spec.memory.value_or(usual.memory)};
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
  place = key.hash();
  if (const auto entry = cache.get("matchers", place)) {
    Unpacker in(*entry);
    facts = {in.value<std::uint32_t>(), in.value<std::uint64_t>(), in.texts()};
    libraries = hash_libraries(facts.libraries);
    cached = libraries == in.value<Hash>() && libraries != Hash{};
  }
  if (cached) return;
  facts = try_matcher(setup.spec.use, setup.seed, limits_of(setup.spec));
  libraries = hash_libraries(facts.libraries);
}

void Identity::remember(const Cache& cache) {
  if (std::exchange(cached, true)) return;
  cache.put(
      "matchers", place,
      Packer().value(facts.flags).value(facts.sample_count).texts(facts.libraries).value(libraries).bytes());
}

/// Limits decide what fails, so they are part of the keys.
Shelves shelves_for(const Setup& setup, const Identity& identity) {
  const MatcherLimits limits = limits_of(setup.spec);
  const auto shelf = [&](std::string_view name, double seconds) {
    Key key;
    key.add(identity.configuration).add(identity.libraries);
    if (setup.spec.isolated) key.add(std::bit_cast<std::uint64_t>(seconds)).add(limits.memory);
    return fmt::format("{}/{}", name, key.hash().hex());
  };
  return {Cache(setup.machine.cache), shelf("templates", limits.extract_seconds),
          shelf("scores", limits.compare_seconds)};
}

}  // namespace matchbench::matching
