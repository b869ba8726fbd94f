// The host's hold on one worker process.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/worker_protocol.hpp"
#include "matchbench/process.hpp"

namespace matchbench {

/// The worker program, which forks into a keeper and its worker. They end, with every process that the worker
/// started, when this object or the host does.
class WorkerProcess {
 public:
  /// `memory` is as in MatcherLimits. The worker's loader looks in `library_folders` first.
  explicit WorkerProcess(std::uint64_t memory, const std::vector<std::string>& library_folders = {});
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  /// If the worker dies or passes a limit, the reply is a fault. It is of no use after any fault.
  Reply call(Frame frame, std::string_view request, double seconds);
  /// Gives an idle matcher a moment to let go of what it holds, such as a licence.
  void stop();

 private:
  void allow(double seconds);
  void send(std::string_view bytes);
  void receive(std::span<char> room);
  Reply receive_reply();
  void wait_for(std::int16_t events);
  void check_alive();
  void check_memory() const;
  void drain_output();
  void check_deadline(double seconds, double slack) const;

  pid_t keeper_ = 0, worker_ = 0;  ///< The worker's is 0 until it has said hello.
  std::vector<pid_t> family_;      ///< The worker and the processes below it, as last seen.
  mb::Descriptor socket_, output_;
  std::optional<Frame> pending_;  ///< The request that has no reply yet.
  std::uint64_t memory_;
  double allowed_ = 0, waited_ = 0, queued_before_ = 0;
  Stopwatch tick_;
  std::string last_output_, backtrace_;
};

}  // namespace matchbench
