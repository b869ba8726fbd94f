#include "worker/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "host/worker_protocol.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// Reaps orphans meanwhile, but not the worker, whose id must go on naming its process group.
void await_worker_or_hang_up(pid_t worker, int child_signals) {
  std::array<pollfd, 2> watched{{{worker_socket, POLLRDHUP, 0}, {child_signals, POLLIN, 0}}};
  while (watched[0].revents == 0) {
    siginfo_t end{};
    ::waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT);
    if (end.si_pid == worker) return;
    if (end.si_pid != 0) {
      ::waitpid(end.si_pid, nullptr, 0);
    } else if (::poll(watched.data(), watched.size(), -1) > 0 && watched[1].revents != 0) {
      signalfd_siginfo heard{};
      if (::read(child_signals, &heard, sizeof heard) < 0) return;
    }
  }
}

/// Each one's own children then become this process's. Returns whether there was any.
bool kill_own_children() {
  bool any = false;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", absent)) {
    const auto id = mb::parse_number<pid_t>(entry.path().filename().string());
    siginfo_t end{};
    const bool own = id && ::waitid(P_PID, *id, &end, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (own && ::kill(*id, SIGKILL) == 0) any |= ::waitpid(*id, nullptr, 0) > 0;
  }
  return any;
}

/// Empty if there is no room for one, which most matchers do not mind.
std::string make_temporary_folder() {
  std::error_code error;
  std::string path = absolute(std::filesystem::temp_directory_path(error) / "matchbench-XXXXXX");
  if (error || ::mkdtemp(path.data()) == nullptr) return {};
  ::setenv("MATCHBENCH_TMPDIR", path.c_str(), 1);
  return path;
}

[[noreturn]] void end_with_status(int status) {
  if (WIFSIGNALED(status)) {
    sigset_t none;
    ::sigemptyset(&none);
    static_cast<void>(std::signal(WTERMSIG(status), SIG_DFL));
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    static_cast<void>(std::raise(WTERMSIG(status)));
  }
  ::_exit(WEXITSTATUS(status));
}

}  // namespace

void fork_kept_worker() {
  sigset_t signals;
  sigset_t usual;
  ::sigfillset(&signals);
  ::pthread_sigmask(SIG_BLOCK, &signals, &usual);
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "mb-keeper");
  const std::string temporary = make_temporary_folder();
  const pid_t worker = ::fork();
  if (worker < 0) throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
  if (worker == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::setpgid(0, 0);
    ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    return;
  }
  await_worker_or_hang_up(worker, ::signalfd(-1, &signals, 0));
  ::kill(worker, SIGKILL);
  ::kill(-worker, SIGKILL);
  int status = 0;
  ::waitpid(worker, &status, 0);
  while (::waitpid(-1, nullptr, WNOHANG) >= 0 && kill_own_children()) continue;
  std::error_code ignored;
  std::filesystem::remove_all(temporary, ignored);
  end_with_status(status);
}

}  // namespace matchbench
