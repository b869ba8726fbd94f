// Starting another program, never through a shell. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

namespace mb {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }

 private:
  int number_;
};

/// The two ends of what `make` opens, as `pipe2` and `socketpair` do.
template <class Make>
std::array<Descriptor, 2> open_ends(const Make& make) {
  std::array<int, 2> ends{};
  if (make(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// The end to read, then the end to write.
inline std::array<Descriptor, 2> open_pipe() {
  return open_ends([](int* ends) { return ::pipe2(ends, O_CLOEXEC); });
}

/// The file that a program's name stands for when it is started in `folder`; empty if there is none.
inline std::filesystem::path find_program(const std::string& name, const std::filesystem::path& folder = {}) {
  const char* search = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  std::istringstream places(name.find('/') != std::string::npos ? "."
                                                                : (search != nullptr ? search : "/usr/bin"));
  for (std::string place; std::getline(places, place, ':');) {
    std::filesystem::path path = folder / place / name;
    if (::access(path.c_str(), X_OK) == 0 && is_regular_file(path)) return path;
  }
  return {};
}

struct Program {
  std::vector<std::string> words;  ///< The first is looked for on PATH, unless it holds a slash.
  std::string folder;              ///< Where it starts; empty for where the caller is.
  std::map<int, int> descriptors;  ///< For each of its numbers, ours. Its standard input is empty.
  std::map<std::string, std::string> variables;  ///< In addition to the caller's, or in their place.
  bool own_group = false;                        ///< The terminal's Ctrl-C then does not reach it.
};

/// Starts a program, for which the caller must wait. Throws a std::system_error if it cannot be run.
inline pid_t spawn(Program program) {
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> list(texts.size() + 1);
    std::ranges::transform(texts, list.begin(), [](std::string& text) { return text.data(); });
    return list;
  };
  std::vector<std::string> variables;
  for (const auto& [name, value] : program.variables) variables.push_back((name + '=').append(value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!program.variables.contains({*entry, std::strcspn(*entry, "=")})) variables.emplace_back(*entry);
  }
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  std::vector<Descriptor> copies;  // Above all of its numbers, so that none is overwritten before its turn.
  for (const auto& [its, ours] : program.descriptors) {
    copies.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, program.descriptors.rbegin()->first + 1));
    ::posix_spawn_file_actions_adddup2(&actions, copies.back().get(), its);
  }
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!program.folder.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, program.folder.c_str());
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  if (program.own_group) ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t id = 0;
  const int code = ::posix_spawnp(&id, program.words.at(0).c_str(), &actions, &attributes,
                                  pointers(program.words).data(), pointers(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0)
    throw std::system_error(code, std::generic_category(), "cannot run `" + program.words[0] + "`");
  return id;
}

/// How a process ended.
struct Ending {
  bool crashed = false;
  int number = 0;  ///< The signal if it crashed; otherwise its exit status.

  bool succeeded() const { return !crashed && number == 0; }
  std::string text() const {
    if (!crashed) return "exited with status " + std::to_string(number);
    return "crashed with signal " + std::to_string(number) + " (" + ::strsignal(number) + ")";
  }
};

inline Ending await_end(pid_t id) {
  siginfo_t end{};
  while (::waitid(P_PID, id, &end, WEXITED) != 0) {
    if (errno != EINTR) return {false, -1};
  }
  return {end.si_code != CLD_EXITED, end.si_status};
}

struct Finished {
  Ending ending;
  std::string output, errors;  ///< The last 16 MiB or more of each.
};

/// Runs a program to its end, and collects what it prints, unless `descriptors` sends that elsewhere.
inline Finished run_program(Program program) {
  constexpr std::size_t most = std::size_t{16} << 20U;
  auto output = open_pipe();
  auto errors = open_pipe();
  program.descriptors.insert({{STDOUT_FILENO, output[1].get()}, {STDERR_FILENO, errors[1].get()}});
  const pid_t id = spawn(std::move(program));
  output[1] = Descriptor();
  errors[1] = Descriptor();
  std::array<std::string, 2> printed;
  std::array<pollfd, 2> open{{{output[0].get(), POLLIN, 0}, {errors[0].get(), POLLIN, 0}}};
  while (open[0].fd >= 0 || open[1].fd >= 0) {
    if (::poll(open.data(), open.size(), -1) <= 0) continue;
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (open[i].revents == 0) continue;
      std::array<char, 4096> room{};
      const ssize_t got = ::read(open[i].fd, room.data(), room.size());
      if (got <= 0) open[i].fd = -1;
      if (got > 0) printed[i].append(room.data(), got);
      if (printed[i].size() > 2 * most) printed[i].erase(0, most);
    }
  }
  return {await_end(id), std::move(printed[0]), std::move(printed[1])};
}

}  // namespace mb
