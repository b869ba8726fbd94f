#include "report/charts/gnuplot.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <future>
#include <system_error>

#include "report/results/folder.hpp"
#include "report/wording/wording.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

class GnuplotFolder {
 public:
  GnuplotFolder() {
    if (::mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make a temporary folder");
    }
  }
  GnuplotFolder(const GnuplotFolder&) = delete;
  GnuplotFolder& operator=(const GnuplotFolder&) = delete;
  ~GnuplotFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  /// Gives what gnuplot said. Reading standard input, it goes on to the next figure after an error.
  [[nodiscard]] std::string run(const std::string& script) const {
    write("script", script);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addchdir_np(&actions, path_.c_str());
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "script", O_RDONLY, 0);
    ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0600);
    ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    std::string program = "gnuplot";
    std::string no_start_up_files = "--default-settings";
    const std::array<char*, 3> arguments{program.data(), no_start_up_files.data(), nullptr};
    pid_t child = 0;
    const int code = ::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    if (code == ENOENT)
      throw std::runtime_error("gnuplot is not installed (on Debian or Ubuntu: gnuplot-nox)");
    if (code != 0) throw std::system_error(code, std::generic_category(), "cannot start gnuplot");
    while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return read("log");
  }

  void write(const std::string& name, const std::string& content) const {
    write_whole_file(path_ + '/' + name, content);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    const auto path = path_ + '/' + name;
    return std::filesystem::exists(path) ? read_whole_file(path) : "";
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "matchbench-figures-XXXXXX";
};

/// Draws every second figure, and gives the reason if any is missing.
std::string draw_alternate_figures(std::span<const Chart> figures, std::size_t first, bool simulated,
                                   std::vector<Drawing>& drawn) try {
  if (first >= figures.size()) return "";
  const GnuplotFolder folder;
  std::string script;
  for (auto index = first; index < figures.size(); index += 2) {
    // Not in the script itself, as gnuplot reads standard input a byte at a time.
    folder.write(fmt::format("{}.gp", index), figure_script(figures[index], index, simulated));
    script += fmt::format("load '{}.gp'\n", index);
  }
  const auto said = folder.run(script);
  std::string fault;
  for (auto index = first; index < figures.size(); index += 2) {
    Drawing drawing{folder.read(fmt::format("{}.svg", index)), folder.read(fmt::format("{}.pdf", index))};
    if (drawing.svg.find("</svg>") != std::string::npos && !drawing.pdf.empty()) {
      drawn[index] = std::move(drawing);
    } else {
      fault = fmt::format("gnuplot failed on {}: {}", figures[index].name,
                          printable(said.substr(said.size() - std::min<std::size_t>(said.size(), 200))));
    }
  }
  return fault;
} catch (const std::runtime_error& error) {
  return error.what();
}

}  // namespace

Drawings draw_figures(std::span<const Chart> figures, bool simulated) {
  Drawings drawings{.drawn = std::vector<Drawing>(figures.size())};
  auto other = std::async(std::launch::async,
                          [&] { return draw_alternate_figures(figures, 1, simulated, drawings.drawn); });
  drawings.fault = draw_alternate_figures(figures, 0, simulated, drawings.drawn);
  if (auto fault = other.get(); drawings.fault.empty()) drawings.fault = std::move(fault);
  return drawings;
}

}  // namespace matchbench
