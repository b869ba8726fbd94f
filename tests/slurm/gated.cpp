// A matcher that notes which Slurm task did what, and that a test can hold up in one task.
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <fstream>

#include "matchbench/matcher.hpp"

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "none" : value;
}

class Gated {
 public:
  static constexpr auto name = "gated";
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE;
  static constexpr std::array options{
      mb::text_option("folder", "holds `calls`, and `hold-JOB-TASK` to hold a task up")};

  explicit Gated(const mb::Settings& settings) : folder_(settings.text("folder")) {}

  std::vector<double> extract(const mb::Sample& sample) const {
    note("extract");
    const auto text = mb::as<char>(sample.content);
    return {mb::parse_number<double>({text.data(), text.size()}).value()};
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    note("compare");
    while (access((folder_ + "/hold-" + task_).c_str(), F_OK) == 0) usleep(50'000);
    auto score = scores.begin();
    for (const auto& probe : probes) {
      for (const auto& reference : references) {
        *score++ = -std::abs(mb::as<double>(probe)[0] - mb::as<double>(reference)[0]);
      }
    }
  }

 private:
  void note(const std::string& call) const {
    std::ofstream(folder_ + "/calls", std::ios::app) << task_ + ' ' + call + '\n';
  }

  std::string folder_;
  std::string task_ = variable("SLURM_JOB_NAME") + '-' + variable("SLURM_ARRAY_TASK_ID");
};

}  // namespace

MATCHBENCH_PLUGINS(Gated)
