#include "base/modules.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/error.hpp"

namespace matchbench {

void* module_function(std::string_view module, const char* function, std::string_view what) {
  // The loader takes $ORIGIN for the folder of this library. A module is never unloaded.
  void* library = ::dlopen(fmt::format("$ORIGIN/matchbench/{}.so", module).c_str(), RTLD_NOW);
  void* found = library == nullptr ? nullptr : ::dlsym(library, function);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): the message is the thread's own.
  if (found == nullptr) throw InputError(fmt::format("{} cannot be loaded: {}", what, ::dlerror()));
  return found;
}

}  // namespace matchbench
