#include "report/results/manifest.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/error.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

constexpr std::string_view manifest_header = "# Files that matchbench wrote and may replace, format 1\n";

}  // namespace

Manifest read_manifest(const std::filesystem::path& folder) {
  const auto path = folder / manifest_name;
  if (!exists(symlink_status(path))) return {};
  std::ifstream lines(path);
  std::string path_text;
  if (!std::getline(lines, path_text) || path_text + '\n' != manifest_header) refuse_to_replace(path);
  Manifest manifest;
  for (std::string hash; std::getline(lines >> hash >> std::ws, path_text);) {
    const auto listed = std::filesystem::path(path_text).lexically_normal();
    if (listed.is_relative() && *listed.begin() != "..") manifest.emplace(path_text, hash);
  }
  return manifest;
}

std::string manifest_text(const Manifest& manifest) {
  std::string text(manifest_header);
  for (const auto& [path, hash] : manifest) text += fmt::format("{}  {}\n", hash, path);
  return text;
}

std::string hash_on_disk(const std::filesystem::path& path) {
  const auto status = symlink_status(path);
  if (!exists(status)) return "";
  return is_regular_file(status) ? hash_file_content(path).hex() : "not a file";
}

void refuse_to_replace(const std::filesystem::path& path, bool input) {
  throw InputError(input ? "the results would replace this input"
                         : "the results would replace this file, which is not as matchbench wrote it",
                   {.file = path}, "move it, or choose another folder with --out");
}

}  // namespace matchbench
