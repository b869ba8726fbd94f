// Loading one plugin library into this process.
#pragma once

#include <string>
#include <vector>

#include "host/plugins.hpp"

namespace matchbench {

/// What a file in a plugin folder turned out to be.
struct LibraryContents {
  enum class Fault : std::uint32_t { none, no_symbol, unusable, crashed };

  std::vector<PluginInfo> plugins;
  Fault fault = Fault::none;
  std::string cause;
};

/// Loads a library for good and checks its tables.
LibraryContents read_library(const std::string& path);

/// Checks the tables of a plugin that is already in this process.
PluginInfo read_lent_plugin(const mb_plugin* plugin);

/// A plugin's tables, grown to this release's size.
struct LoadedPlugin {
  mb_plugin table;
  PluginCalls calls;
};

/// Of a plugin that `read_library` described.
LoadedPlugin load_plugin(const PluginInfo& info);

}  // namespace matchbench
