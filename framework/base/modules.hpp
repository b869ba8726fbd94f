// Parts of the engine whose libraries take long to load, and which are therefore loaded when first needed.
#pragma once

#include <string_view>

namespace matchbench {

/// A function that `module`, such as `containers/zip`, exports. `what` names the module for users.
void* module_function(std::string_view module, const char* function, std::string_view what);

}  // namespace matchbench
