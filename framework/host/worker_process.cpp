#include "host/worker_process.hpp"

#include <cxxabi.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <utility>

#include "base/context.hpp"
#include "base/log.hpp"
#include "host/process_usage.hpp"
#include "host/worker_launch.hpp"

namespace matchbench {
namespace {

constexpr int worker_tick_milliseconds = 20;
/// The worker's own clock judges a call that returns; this covers the way there and back.
constexpr double worker_slack_seconds = 0.1;
constexpr double sending_seconds = 60;

struct WorkerLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

/// The lines that follow the cause of a crash.
std::string shown_backtrace(const std::string& sent) {
  constexpr std::size_t longest_name = 120;
  std::string shown;
  std::istringstream lines(sent);
  for (std::string name, place; std::getline(std::getline(lines, name, '\t'), place);) {
    name = demangled(name);
    if (name.size() > longest_name) name = name.substr(0, longest_name) + "...";
    shown += fmt::format("\n    in {} ({})", name, place);
  }
  return shown +
         "\n  help: to debug it, give the system `isolation: none` and run `gdb --args matchbench run ...`";
}

std::uint64_t half_of_physical_memory() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE) / 2;
}

}  // namespace

WorkerProcess::WorkerProcess(std::uint64_t memory, const std::vector<std::string>& library_folders)
    : memory_(memory != 0 ? memory : half_of_physical_memory()) {
  auto sockets =
      mb::open_ends([](int* ends) { return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends); });
  auto output = mb::open_pipe();
  mb::Program program = worker_program(library_folders);
  program.descriptors = {
      {STDOUT_FILENO, output[1].get()}, {STDERR_FILENO, output[1].get()}, {worker_socket, sockets[1].get()}};
  socket_ = std::move(sockets[0]);
  output_ = std::move(output[0]);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  keeper_ = mb::spawn(std::move(program));
}

WorkerProcess::~WorkerProcess() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  mb::await_end(keeper_);
}

Reply WorkerProcess::call(Frame frame, std::string_view request, double seconds) {
  try {
    pending_ = frame;
    last_output_.clear();
    queued_before_ = queued_seconds(family_);
    allow(sending_seconds);
    send(Packer().value(FrameHeader{frame, request.size()}).bytes());
    send(request);
    allow(seconds);
    Reply reply = receive_reply();
    pending_.reset();
    if (frame == Frame::start) family_ = process_family(worker_);
    check_memory();
    check_deadline(reply.seconds, 0);
    return reply;
  } catch (const WorkerLost& lost) {
    return {Outcome::fault, lost.what()};
  }
}

void WorkerProcess::stop() {
  constexpr double seconds = 2;
  if (!pending_) call(Frame::stop, {}, seconds);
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
    Unpacker entry(body);
    if (header.frame == Frame::reply) return unpack_reply(entry);
    if (header.frame == Frame::hello) {
      worker_ = entry.value<pid_t>();
      family_ = {worker_};
    } else if (header.frame == Frame::backtrace) {
      backtrace_ = shown_backtrace(body);
    } else {
      const auto level = entry.value<LogLevel>();
      log(level, entry.text());
    }
  }
}

void WorkerProcess::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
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
    const ssize_t got = ::recv(socket_.get(), room.data(), room.size(), MSG_DONTWAIT);
    if (got > 0) room = room.subspan(got);
    open = got > 0 || (got < 0 && errno == EAGAIN);
  }
}

/// Waits one tick at most. With no `events` the socket is closed, and only the worker's end is awaited.
void WorkerProcess::wait_for(std::int16_t events) {
  std::array<pollfd, 2> watched{{{events != 0 ? socket_.get() : -1, events, 0}, {output_.get(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), events != 0 ? worker_tick_milliseconds : 1);
  if (watched[1].revents != 0) drain_output();
  if (watched[0].revents == 0) {
    if (pending_ != Frame::stop) throw_if_cancelled();
    check_alive();
    family_ = process_family(worker_);
    check_memory();
  }
  // A job that was suspended and resumed has not hung.
  waited_ += std::min(std::exchange(tick_, {}).seconds(), worker_slack_seconds);
  check_deadline(waited_, worker_slack_seconds);
}

/// A busy machine is not the matcher's fault. The cap is for a matcher that crowds out itself.
void WorkerProcess::check_deadline(double seconds, double slack) const {
  const double late = seconds - allowed_ - slack;
  if (late <= 0 || late <= std::min(queued_seconds(family_) - queued_before_, 20 * allowed_)) return;
  throw WorkerLost(fmt::format("took longer than its limit of {:g} s", allowed_));
}

void WorkerProcess::check_alive() {
  siginfo_t end{};
  if (::waitid(P_PID, keeper_, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0) return;
  drain_output();
  std::string cause = mb::Ending{end.si_code != CLD_EXITED, end.si_status}.text();
  std::ranges::replace_if(
      last_output_, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  last_output_.erase(last_output_.find_last_not_of(' ') + 1);
  if (!last_output_.empty()) cause += " after printing: " + last_output_;
  throw WorkerLost(cause + backtrace_);
}

void WorkerProcess::check_memory() const {
  if (peak_resident_bytes(family_) > memory_) {
    throw WorkerLost(fmt::format("used more than its limit of {} MiB of memory", memory_ >> 20U));
  }
}

void WorkerProcess::drain_output() {
  constexpr std::size_t kept = 200;
  std::array<char, 65536> room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t got = ::read(output_.get(), room.data(), room.size());
  if (got == 0) output_ = mb::Descriptor();
  if (got <= 0) return;
  const std::string_view printed(room.data(), got);
  log(LogLevel::debug, printed);
  last_output_ += printed;
  last_output_.erase(0, last_output_.size() - std::min(last_output_.size(), kept));
}

}  // namespace matchbench
