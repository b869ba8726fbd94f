#include "base/input_watch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "matchbench/process.hpp"

namespace matchbench {
namespace {

struct WatchedFolder {
  std::string folder = std::filesystem::temp_directory_path() / "matchbench-watch-XXXXXX";
  std::string model;
  InputWatch watch;

  WatchedFolder() {
    REQUIRE(::mkdtemp(folder.data()) != nullptr);
    model = folder + "/model.bin";
    std::ofstream(model) << "weights";
  }
  ~WatchedFolder() { std::filesystem::remove_all(folder); }
};

TEST_CASE_METHOD(WatchedFolder, "a file that comes or goes changes its folder, unless it is a log") {
  watch.add(folder);
  std::ofstream(folder + "/vendor.log") << "started";
  CHECK_NOTHROW(watch.check());
  const std::string name = GENERATE("a.bin", "model.bin", "z.bin");
  if (!std::filesystem::remove(folder + '/' + name)) std::ofstream(folder + '/' + name) << "more";
  CHECK_THROWS_WITH(watch.check(), Catch::Contains(name + "` changed"));
}

TEST_CASE_METHOD(WatchedFolder, "a change is remembered after it is undone") {
  watch.add(folder);
  std::ofstream(folder + "/other.bin") << "more";
  CHECK_THROWS(watch.check());
  std::filesystem::remove(folder + "/other.bin");
  CHECK_THROWS(watch.poll());
}

TEST_CASE_METHOD(WatchedFolder, "a new hard link is no change, and hides none") {
  watch.add(model);
  const auto modified = std::filesystem::last_write_time(model);
  std::filesystem::create_hard_link(model, folder + "/link.bin");
  CHECK_NOTHROW(watch.check());
  // The clock that stamps files ticks every few milliseconds.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::ofstream(folder + "/link.bin") << "WEIGHTS";
  std::filesystem::last_write_time(model, modified);
  CHECK_THROWS_WITH(watch.check(), Catch::Contains("model.bin` changed"));
}

TEST_CASE_METHOD(WatchedFolder, "a leased file cannot be cut short, and the attempt counts as a change") {
  const auto cut_short = [&] {
    return mb::Descriptor(::open(model.c_str(), O_WRONLY | O_TRUNC | O_NONBLOCK)).get() >= 0;
  };
  const mb::Descriptor file(::open(model.c_str(), O_RDONLY));
  auto lease = watch.lease(model, file.get());
  REQUIRE(lease != nullptr);
  CHECK_NOTHROW(watch.check());
  CHECK_FALSE(cut_short());
  CHECK(std::filesystem::file_size(model) == 7);
  CHECK_THROWS_WITH(watch.check(), Catch::Contains("model.bin` changed"));
  lease.reset();
  CHECK(cut_short());
}

}  // namespace
}  // namespace matchbench
