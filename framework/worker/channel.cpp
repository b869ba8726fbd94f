#include "worker/channel.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <string>

#include "base/log.hpp"

namespace matchbench {

bool is_the_worker() {
  static const pid_t worker = ::getpid();
  return ::getpid() == worker;
}

void receive_from_host(void* room, std::size_t size) {
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t got = ::recv(worker_socket, static_cast<char*>(room) + filled, size - filled, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) ::_exit(1);
    if (got > 0) filled += got;
  }
}

void write_to_host(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(worker_socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) ::_exit(1);
    if (sent > 0) bytes.remove_prefix(sent);
  }
}

void send_to_host(Frame frame, std::string_view body) {
  static std::mutex mutex;
  if (!is_the_worker()) return;
  const std::string message = Packer().value(frame).text(body).take();
  const std::scoped_lock lock(mutex);
  write_to_host(message);
}

/// In this program, the log is the host's.
void log(LogLevel level, std::string_view text) {
  send_to_host(Frame::log, Packer().value(level).text(text).bytes());
}

}  // namespace matchbench
