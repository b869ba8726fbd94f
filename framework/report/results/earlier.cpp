#include "report/results/earlier.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>

#include "base/log.hpp"
#include "base/text.hpp"

namespace matchbench {
namespace {

bool is_record(const std::string& name) {
  return name.starts_with("draws/") || name.starts_with("trials/") || name.starts_with("models/");
}

/// Named after the local time at which `record` was written.
std::filesystem::path new_dated_folder(const std::filesystem::path& parent,
                                       const std::filesystem::path& record) {
  const auto written = std::chrono::file_clock::to_sys(last_write_time(record));
  const std::time_t seconds = std::chrono::system_clock::to_time_t(written);
  std::tm local{};
  ::localtime_r(&seconds, &local);
  const auto date = fmt::format("{:%Y-%m-%d_%H%M%S}", local);
  auto folder = parent / date;
  for (int number = 2; !create_directories(folder); ++number)
    folder = parent / fmt::format("{}_{}", date, number);
  return folder;
}

}  // namespace

void keep_earlier_records(const std::filesystem::path& folder, const std::vector<std::string>& outgoing) {
  std::vector<std::string> records;
  std::ranges::copy_if(outgoing, std::back_inserter(records), is_record);
  if (records.empty()) return;
  const auto dated = new_dated_folder(folder / "earlier", folder / records.front());
  // Where the resolved one has its spare name, the other is the user's own.
  for (const char* name : {"experiment.resolved.yaml", "experiment.yaml"}) {
    if (is_regular_file(folder / name) && copy_file(folder / name, dated / name)) break;
  }
  for (const auto& name : records) {
    create_directories((dated / name).parent_path());
    std::filesystem::rename(folder / name, dated / name);
  }
  log(LogLevel::warning, fmt::format("moved the earlier {} to {}", join(records, ", "), dated.string()));
}

}  // namespace matchbench
