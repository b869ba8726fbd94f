#pragma once

#include <span>
#include <string>

#include "host/plugins.hpp"

namespace matchbench {

/// A JSON Schema (draft 7) of the experiment file that knows the options of `plugins` and allows others.
std::string experiment_schema(std::span<const PluginInfo> plugins);

}  // namespace matchbench
