// Matchers that go wrong on request. A sample is a number as text; one with a `!` after it is marked.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <thread>

#include "matchbench/matcher.hpp"

namespace {

struct Reading {
  double value;
  double marked;
};

[[noreturn]] void hang() {
  while (true) ::pause();
}

void leak(std::size_t megabytes) {
  if (::mmap(nullptr, megabytes << 20U, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
             -1, 0) == MAP_FAILED) {
    std::abort();
  }
}

class Faulty {
 public:
  static constexpr auto name = "faulty";
  static constexpr std::array options{
      mb::choice_option("fault", "what goes wrong",
                        "none|crash|abort|hang|throw|exit|greed|refuse|nan|print|log|leak|threads|fork|"
                        "fork_and_crash|fork_and_hang|busy|unsafe|stale|drift|garble",
                        "none"),
      mb::choice_option("at",
                        "when: on starting, on a marked sample, on a pair with one, on a pair of two, ...",
                        "start|extract|template|probe|pair|compare|always", "extract"),
      mb::text_option("journal", "a file that gets a line for each call", mb::unset),
      mb::text_option("outage", "a file that loses a byte with each fault; there is none once it is empty",
                      mb::unset),
      mb::path_option("model", "a file with a number that is added to each score", mb::unset),
      mb::integer_option("size", "a template's bytes", "16", 16),
      mb::integer_option("pause", "microseconds that each call sleeps", "0")};

  explicit Faulty(const mb::Settings& settings)
      : fault_(settings.text("fault")),
        at_(settings.text("at")),
        pause_(settings.integer("pause")),
        size_(settings.integer("size")),
        log_(settings.log()) {
    if (settings.has("journal")) journal_.open(settings.text("journal"), std::ios::app);
    if (settings.has("outage")) outage_ = settings.text("outage");
    if (settings.has("model")) std::ifstream(settings.text("model")) >> offset_;
    enter("start", at_ == "start");
  }

  std::vector<Reading> extract(const mb::Sample& sample) {
    const std::string text(static_cast<const char*>(sample.content.data), sample.content.size);
    const bool marked = text.ends_with('!');
    const double drift = enter("extract", at_ == "always" || (at_ == "extract" && marked));
    const Reading reading{std::strtod(text.c_str(), nullptr) + drift, marked ? 1.0 : 0.0};
    std::vector<Reading> made(size_ / sizeof reading, reading);
    return made;
  }

  double compare(mb::Template probe, mb::Template reference) {
    const Reading a = mb::as<Reading>(probe)[0];
    const Reading b = mb::as<Reading>(reference)[0];
    const bool due = at_ == "always" || at_ == "compare" || (at_ == "template" && a.marked + b.marked > 0) ||
                     (at_ == "probe" && a.marked > 0) || (at_ == "pair" && a.marked + b.marked > 1);
    return offset_ - std::abs(a.value - b.value) + enter("compare", due);
  }

 private:
  /// Returns what is to be added to the call's result.
  double enter(const char* call, bool due) {
    journal_ << call << ' ' << ::getpid() << std::endl;
    if (pause_ > 0) ::usleep(pause_);
    if (!due || (!outage_.empty() && std::filesystem::file_size(outage_) == 0)) return 0;
    if (!outage_.empty()) std::filesystem::resize_file(outage_, std::filesystem::file_size(outage_) - 1);
    ++faults_;
    misbehave();
    fail();
    if (fault_ == "drift") return faults_;
    return fault_ == "nan" ? mb::nan : 0;
  }

  void misbehave() {
    if (fault_ == "print") {
      std::cout << std::string(100000, '~') << std::endl;
      std::cerr << "~~~" << std::endl;
    }
    if (fault_ == "log") log_(MB_LOG_WARNING, "the lens is dusty");
    if (fault_ == "leak") leak(1);
    if (fault_ == "greed") leak(200);
    for (const auto start = std::clock(); fault_ == "busy" && std::clock() - start < CLOCKS_PER_SEC / 10;)
      continue;
    if (fault_ == "threads") std::thread(hang).detach();
    if (fault_.starts_with("fork")) {
      const pid_t child = ::fork();
      if (child == 0) hang();
      start_daemon();
      journal_ << "child " << child << std::endl;
    }
    if (fault_ == "unsafe") {
      static std::atomic<bool> busy;
      if (busy.exchange(true)) std::abort();
      ::usleep(20);
      busy = false;
    }
  }

  /// A grandchild in a session of its own, whose parent is gone.
  void start_daemon() {
    const pid_t child = ::fork();
    if (child != 0) return static_cast<void>(::waitpid(child, nullptr, 0));
    ::setsid();
    const pid_t daemon = ::fork();
    if (daemon == 0) hang();
    journal_ << "daemon " << daemon << std::endl;
    ::_exit(0);
  }

  void fail() const {
    if (fault_.ends_with("crash")) static_cast<void>(std::raise(SIGSEGV));
    if (fault_.ends_with("hang")) hang();
    if (fault_ == "abort") {
      std::cerr << "out of cheese" << std::endl;
      std::abort();
    }
    if (fault_ == "exit") std::exit(0);
    if (fault_ == "refuse") throw mb::Refusal("too blurred");
    if (fault_ == "garble") throw mb::Refusal("<b>caf\xE9\n" + std::string(2000, '\xFF'));
    if (fault_ == "throw" || (fault_ == "stale" && faults_ > 50))
      throw std::runtime_error("lost its licence");
  }

  std::string fault_, at_, outage_;
  useconds_t pause_;
  std::size_t size_;
  decltype(mb_setup::log) log_;
  std::ofstream journal_;
  double offset_ = 0;
  int faults_ = 0;
};

/// Scores blocks, in the host if allowed to. Negative samples are refused, and templates vary in size.
class Blocks {
 public:
  static constexpr auto name = "blocks";
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP;
  static constexpr std::array options{
      mb::choice_option("fault", "what goes wrong", "none|large|context", "none")};

  explicit Blocks(const mb::Settings& settings) : fault_(settings.text("fault")) {}

  static void extract(const mb::Sample& sample, mb::Output<std::byte> out) {
    const std::string text(static_cast<const char*>(sample.content.data), sample.content.size);
    const std::array value{std::strtod(text.c_str(), nullptr)};
    if (value[0] < 0) throw mb::Refusal("negative");
    out.write(value);
    out.write(std::string(text.size() % 3 * 50, ' '));
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    if (fault_ == "large" && scores.size() > 7) std::abort();
    auto score = scores.begin();
    for (const mb::Template probe : probes) {
      for (const mb::Template reference : references) {
        *score++ = -std::abs(mb::as<double>(probe)[0] - mb::as<double>(reference)[0]) +
                   (fault_ == "context" ? static_cast<double>(scores.size()) : 0);
      }
    }
  }

 private:
  std::string fault_;
};

}  // namespace

MATCHBENCH_PLUGINS(Faulty, Blocks)
