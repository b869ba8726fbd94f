#include "host/worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "host/worker.hpp"

namespace matchbench {
namespace {

constexpr int worker_tick_milliseconds = 20;
/// The worker's own clock judges a call that returns; this covers the way there and back.
constexpr double worker_slack_seconds = 0.1;
constexpr double sending_seconds = 60;

struct WorkerLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require_for_worker(int code) {
  if (code != 0) throw std::system_error(code, std::generic_category(), "cannot start a worker process");
}

std::vector<std::string> worker_environment(std::vector<std::string> library_folders) {
  const std::string search = "LD_LIBRARY_PATH=";
  std::vector<std::string> entries;
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string entry = *next;
    if (!entry.starts_with(search)) {
      entries.push_back(entry);
    } else if (entry != search) {
      library_folders.push_back(entry.substr(search.size()));
    }
  }
  if (!library_folders.empty()) entries.push_back(search + join(library_folders, ":"));
  return entries;
}

pid_t spawn_worker(int socket, int output, std::vector<std::string> environment) {
  std::vector<char*> variables(environment.size() + 1);
  std::ranges::transform(environment, variables.begin(), [](std::string& entry) { return entry.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, socket, worker_socket);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::string name = program_path();
  std::string command = worker_argument;
  const std::array<char*, 3> words{name.data(), command.data(), nullptr};
  pid_t id = 0;
  const int code =
      ::posix_spawn(&id, "/proc/self/exe", &actions, &attributes, words.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  require_for_worker(code);
  return id;
}

/// The number after the first `label` in one of a process's files; 0 if it is not there.
std::uint64_t process_figure(pid_t id, std::string_view name, const char* label) {
  const Descriptor file(::open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4096> text{};
  if (::read(file.get(), text.data(), text.size() - 1) < 0) return 0;
  const char* found = std::strstr(text.data(), label);
  return found == nullptr ? 0 : std::strtoull(found + std::strlen(label), nullptr, 10);
}

/// The peak, so that a limit does not depend on when it is checked.
std::uint64_t peak_resident_bytes(pid_t id) { return process_figure(id, "status", "VmHWM:") * 1024; }

/// How long its calling thread has been ready to run, but without a processor.
double queued_seconds(pid_t id) { return 1e-9 * static_cast<double>(process_figure(id, "schedstat", " ")); }

std::uint64_t half_of_physical_memory() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE) / 2;
}

}  // namespace

WorkerProcess::WorkerProcess(std::uint64_t memory, const std::vector<std::string>& library_folders)
    : memory_(memory != 0 ? memory : half_of_physical_memory()) {
  std::array<int, 2> ends{};
  require_for_worker(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno);
  socket_ = std::make_unique<Descriptor>(ends[0]);
  const Descriptor its_socket(ends[1]);
  require_for_worker(::pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno);
  output_ = std::make_unique<Descriptor>(ends[0]);
  const Descriptor its_output(ends[1]);
  ::fcntl(output_->get(), F_SETFL, O_NONBLOCK);
  keeper_ = spawn_worker(its_socket.get(), its_output.get(), worker_environment(library_folders));
}

WorkerProcess::~WorkerProcess() {
  ::shutdown(socket_->get(), SHUT_RDWR);
  while (::waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) continue;
}

Reply WorkerProcess::call(Frame frame, std::string_view request, double seconds) {
  try {
    last_output_.clear();
    queued_before_ = queued_seconds(worker_);
    allow(sending_seconds);
    send(Packer().value(FrameHeader{frame, request.size()}).bytes());
    send(request);
    allow(seconds);
    Reply reply = receive_reply();
    check_memory();
    check_deadline(reply.seconds, 0);
    return reply;
  } catch (const WorkerLost& lost) {
    return {Outcome::fault, lost.what()};
  }
}

void WorkerProcess::allow(double seconds) {
  allowed_ = seconds;
  waited_ = 0;
  tick_ = {};
}

Reply WorkerProcess::receive_reply() {
  while (true) {
    FrameHeader header{};
    receive({reinterpret_cast<char*>(&header), sizeof header});
    if (header.frame < Frame::hello || header.frame > Frame::reply || header.size > memory_) {
      throw WorkerLost("wrote to the worker's own socket");
    }
    std::string body(header.size, '\0');
    receive(body);
    if (header.frame == Frame::reply) return unpack_reply(body);
    Unpacker entry(body);
    if (header.frame == Frame::hello) {
      worker_ = entry.value<pid_t>();
    } else {
      const auto level = entry.value<LogLevel>();
      log(level, entry.text());
    }
  }
}

void WorkerProcess::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_->get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) {
      bytes.remove_prefix(sent);
    } else {
      wait_for(errno == EAGAIN ? POLLOUT : 0);
    }
  }
}

void WorkerProcess::receive(std::span<char> room) {
  for (bool open = true; !room.empty();) {
    wait_for(open ? POLLIN : 0);
    const ssize_t got = ::recv(socket_->get(), room.data(), room.size(), MSG_DONTWAIT);
    if (got > 0) room = room.subspan(got);
    open = got > 0 || (got < 0 && errno == EAGAIN);
  }
}

/// Waits one tick at most. With no `events` the socket is closed, and only the worker's end is awaited.
void WorkerProcess::wait_for(std::int16_t events) {
  std::array<pollfd, 2> watched{
      {{events != 0 ? socket_->get() : -1, events, 0}, {output_->get(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), events != 0 ? worker_tick_milliseconds : 1);
  if (watched[1].revents != 0) drain_output();
  if (watched[0].revents == 0) {
    check_alive();
    check_memory();
  }
  // A job that was suspended and resumed has not hung.
  waited_ += std::min(std::exchange(tick_, {}).seconds(), worker_slack_seconds);
  check_deadline(waited_, worker_slack_seconds);
}

/// A busy machine is not the matcher's fault. The cap is for a matcher that crowds out itself.
void WorkerProcess::check_deadline(double seconds, double slack) const {
  const double late = seconds - allowed_ - slack;
  if (late <= 0 || late <= std::min(queued_seconds(worker_) - queued_before_, 20 * allowed_)) return;
  throw WorkerLost(fmt::format("took longer than its limit of {:g} s", allowed_));
}

void WorkerProcess::check_alive() {
  siginfo_t end{};
  if (::waitid(P_PID, keeper_, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0) return;
  drain_output();
  std::string cause = end.si_code == CLD_EXITED ? fmt::format("exited with status {}", end.si_status)
                                                : fmt::format("crashed with signal {} ({})", end.si_status,
                                                              ::strsignal(end.si_status));
  std::ranges::replace_if(
      last_output_, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  last_output_.erase(last_output_.find_last_not_of(' ') + 1);
  if (!last_output_.empty()) cause += " after printing: " + last_output_;
  throw WorkerLost(cause);
}

void WorkerProcess::check_memory() const {
  if (peak_resident_bytes(worker_) > memory_) {
    throw WorkerLost(fmt::format("used more than its limit of {} MiB of memory", memory_ >> 20U));
  }
}

void WorkerProcess::drain_output() {
  constexpr std::size_t kept = 200;
  std::array<char, 65536> room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t got = ::read(output_->get(), room.data(), room.size());
  if (got == 0) output_ = std::make_unique<Descriptor>(-1);
  if (got <= 0) return;
  const std::string_view printed(room.data(), got);
  log(LogLevel::debug, printed);
  last_output_ += printed;
  last_output_.erase(0, last_output_.size() - std::min(last_output_.size(), kept));
}

}  // namespace matchbench
