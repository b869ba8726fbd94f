// What the caller lends to one evaluation. Nothing of it is global, so several evaluations can run at once.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/arrays.hpp"
#include "base/log.hpp"
#include "base/machine.hpp"
#include "base/progress.hpp"
#include "matchbench/abi.h"

namespace matchbench {

class InputWatch;
class MemoryMeter;

/// The three functions may be called from any thread, and from several at once.
struct Context {
  Machine machine;
  std::vector<std::string> plugin_folders;  ///< Searched besides MATCHBENCH_PLUGIN_PATH and the product's.
  std::vector<const mb_plugin*> plugins;    ///< The caller's own, which run in its process.
  /// Arrays and tables in the caller's memory, by the name that the experiment gives in place of a path.
  std::map<std::string, Arrays, std::less<>> inputs;

  std::function<void(LogLevel, std::string_view)> log = log_to_standard_error;
  std::function<void(const ProgressReport&)> progress;
  std::function<bool()> cancelled;
  /// Whether the caller handles the SIGBUS of a mapped file that is cut short. If not, writers of a mapped
  /// input are made to wait, or it is copied.
  bool handles_bus_errors = false;

  InputWatch* watch = nullptr;  ///< These two are made by `run_within`.
  MemoryMeter* meter = nullptr;
};

/// Thrown out of an evaluation soon after its context's `cancelled` gives true.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the evaluation was cancelled"; }
};

/// Runs `body` on the context's threads, all of which have it as their current context.
void run_within(const Context& lent, const std::function<void()>& body);

/// That of the innermost `run_within`. Outside of any, it is a default one.
const Context& current_context();

/// For every loop that may take over a tenth of a second; never for a destructor. It also throws if an
/// input has changed or the memory budget is used up.
void throw_if_cancelled();

/// Lends a context to a thread that the engine started for itself.
class ContextScope {
 public:
  explicit ContextScope(const Context& context);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  const Context* outer_;
};

}  // namespace matchbench
