// How the readers use and fill an InputContext.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/words.hpp"
#include "formats/bytes/file_bytes.hpp"
#include "formats/inputs.hpp"

namespace matchbench {

inline SharedFile open_input(const std::string& path, const Location& named_at, InputContext& context) {
  auto file = std::make_shared<const FileBytes>(path, named_at);
  add_once(context.files, path);
  context.hashes.try_emplace(path, file->hash());
  return file;
}

/// The experiment's spellings of an attribute that a file offers: none if it is not used,
/// unless it is wanted `always`.
inline std::vector<std::string> wanted_as(std::string_view attribute, InputContext& context,
                                          bool always = false) {
  const std::string key = name_key(attribute);
  std::vector<std::string> spellings;
  if (key.empty()) return spellings;
  context.offered.insert(snake_case(attribute));
  for (const auto& name : context.attributes) {
    if (name_key(name) == key && name != "id" && name != "subject") add_once(spellings, name);
  }
  context.found.insert(spellings.begin(), spellings.end());
  if (always && spellings.empty()) spellings.push_back(snake_case(attribute));
  return spellings;
}

}  // namespace matchbench
