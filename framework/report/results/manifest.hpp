// The list of what matchbench wrote in an output folder. A file is ours only while it is listed and
// unchanged, so one that the user has edited is theirs.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <utility>

namespace matchbench {

inline constexpr auto manifest_name = "matchbench-files.txt";

/// Relative paths with hashes. While a run replaces a file, both of its hashes are listed.
using Manifest = std::set<std::pair<std::string, std::string>>;

/// Empty if the folder has none. Throws an InputError if another file has its name.
Manifest read_manifest(const std::filesystem::path& folder);
std::string manifest_text(const Manifest& manifest);

/// Empty if nothing is there. A link or a folder gets a hash that no content has.
std::string hash_on_disk(const std::filesystem::path& path);

[[noreturn]] void refuse_to_replace(const std::filesystem::path& path, bool input = false);

}  // namespace matchbench
