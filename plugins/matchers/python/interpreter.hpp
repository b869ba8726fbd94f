// A Python process that runs bridge.py, which describes what the two say to each other.
#pragma once

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "matchbench/plugin.hpp"
#include "matchbench/process.hpp"

namespace python {

class Interpreter {
 public:
  Interpreter(const std::string& program, const std::string& folder) {
    auto ends =
        mb::open_ends([](int* made) { return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, made); });
    socket_ = std::move(ends[0]);
    try {
      id_ = mb::spawn({.words = {program, "-u", bridge_path()},
                       .folder = folder,
                       .descriptors = {{3, ends[1].get()}, {4, last_words_.get()}}});
    } catch (const std::system_error& error) {
      throw mb::Refusal(error.what() +
                        std::string("\n  help: set `interpreter` to your environment's python"));
    }
  }
  /// One that is running already, and listens at `path`.
  explicit Interpreter(const std::string& path) : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    path.copy(static_cast<char*>(address.sun_path), sizeof address.sun_path - 1);
    if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw mb::Refusal("its Python object is gone; pass the object to `matchbench.run` again");
  }
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  /// The bridge ends when its socket closes, and Python then runs the user's exit handlers.
  ~Interpreter() {
    socket_ = mb::Descriptor();
    if (id_ != 0) mb::await_end(id_);
  }

  /// The parts of the answer after its status. Throws what the bridge reports, or how it died.
  std::vector<std::string> ask(const std::vector<std::string_view>& parts) {
    std::vector<std::uint64_t> sizes{parts.size()};
    for (const auto part : parts) sizes.push_back(part.size());
    request_.assign(reinterpret_cast<const char*>(sizes.data()), sizes.size() * sizeof sizes[0]);
    for (const auto part : parts) request_ += part;
    transfer(request_.data(), request_.size(),
             [&](char* at, std::size_t count) { return ::send(socket_.get(), at, count, MSG_NOSIGNAL); });

    receive(sizes.data(), sizeof sizes[0]);
    sizes.resize(sizes[0]);
    receive(sizes.data(), sizes.size() * sizeof sizes[0]);
    std::vector<std::string> answer;
    for (const auto size : sizes) receive(answer.emplace_back(size, '\0').data(), size);
    if (answer.at(0) == "refused") throw mb::Refusal(answer.at(1));
    if (answer.at(0) == "failed") throw std::runtime_error(answer.at(1));
    answer.erase(answer.begin());
    return answer;
  }

 private:
  static std::string bridge_path() {
    Dl_info plugin{};
    ::dladdr(reinterpret_cast<void*>(&bridge_path), &plugin);
    return std::filesystem::path(plugin.dli_fname).parent_path() / "python_matcher" / "bridge.py";
  }

  void receive(void* room, std::size_t size) {
    transfer(static_cast<char*>(room), size,
             [&](char* at, std::size_t count) { return ::recv(socket_.get(), at, count, 0); });
  }

  template <class Move>
  void transfer(char* bytes, std::size_t size, const Move& move) {
    for (std::size_t done = 0; done < size;) {
      const ssize_t moved = move(bytes + done, size - done);
      if (moved == 0 || (moved < 0 && errno != EINTR)) report_death();
      if (moved > 0) done += moved;
    }
  }

  [[noreturn]] void report_death() {
    if (id_ != 0) ending_ = mb::await_end(std::exchange(id_, 0)).text();
    std::string words(800, '\0');
    words.resize(std::max<ssize_t>(::pread(last_words_.get(), words.data(), words.size(), 0), 0));
    throw std::runtime_error("Python " + ending_ + (words.empty() ? "" : "\n") + words);
  }

  mb::Descriptor socket_;
  mb::Descriptor last_words_{::memfd_create("traceback", MFD_CLOEXEC)};  ///< What `faulthandler` writes.
  std::string request_;                                                  // Kept for its memory.
  pid_t id_ = 0;
  std::string ending_ = "hung up";
};

}  // namespace python
