#include "cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>

#include "base/error.hpp"
#include "base/input_watch.hpp"
#include "cli/command.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

/// The signal comes from a plain read of mapped bytes, so its thread holds no lock that the check needs.
void blame_changed_input(int number) {
  static std::atomic_flag entered;
  while (entered.test_and_set()) ::pause();
  try {
    require_unchanged_inputs();
  } catch (const InputError& error) {
    write_all(STDERR_FILENO, std::string(error.what()) + '\n');
    ::_exit(exit_bad_input);
  }
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

}  // namespace

void handle_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGBUS, blame_changed_input));  // NOLINT(bugprone-signal-handler)
}

}  // namespace matchbench
