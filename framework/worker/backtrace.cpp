// All of this runs in a signal handler, perhaps over a damaged heap: it allocates nothing.
#include "worker/backtrace.hpp"

#include <dlfcn.h>
#include <libbacktrace/backtrace.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <utility>

#include "worker/channel.hpp"

namespace matchbench {
namespace {

class Backtrace {
 public:
  void send() {
    if (state_ == nullptr) return;
    ::backtrace_simple(state_, 0, on_call, ignore, this);
    write_to_host({reinterpret_cast<const char*>(&message_), sizeof(FrameHeader) + message_.header.size});
  }

 private:
  static constexpr int most_lines = 12;

  static void ignore(void* /*self*/, const char* /*text*/, int /*code*/) {}

  static const char* base_name(const char* path) {
    const char* slash = std::strrchr(path, '/');
    return slash != nullptr ? slash + 1 : path;
  }

  /// Passes over the handler, and stops where the stack comes back to the worker's own code.
  static int on_call(void* context, std::uintptr_t address) {
    auto& self = *static_cast<Backtrace*>(context);
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&send_backtraces), &own);
    self.library_ = {};
    ::dladdr(reinterpret_cast<void*>(address), &self.library_);  // NOLINT(performance-no-int-to-ptr)
    if (self.library_.dli_fbase == own.dli_fbase) return self.lines_;
    // The first call outside the worker is the C library's return from the handler.
    if (!std::exchange(self.past_handler_, true)) return 0;
    const int before = self.lines_;
    ::backtrace_pcinfo(self.state_, address, on_source_line, ignore, context);
    if (self.lines_ == before) ::backtrace_syminfo(self.state_, address, on_symbol, ignore, context);
    return self.lines_ >= most_lines ? 1 : 0;
  }

  static int on_source_line(void* self, std::uintptr_t /*address*/, const char* file, int line,
                            const char* function) {
    if (file != nullptr) static_cast<Backtrace*>(self)->add(function, file, ":%zu", line);
    return 0;
  }

  static void on_symbol(void* context, std::uintptr_t address, const char* function, std::uintptr_t /*start*/,
                        std::uintptr_t /*size*/) {
    auto& self = *static_cast<Backtrace*>(context);
    self.add(function, self.library_.dli_fname != nullptr ? self.library_.dli_fname : "", "+0x%zx",
             address - reinterpret_cast<std::uintptr_t>(self.library_.dli_fbase));
  }

  void add(const char* function, const char* file, const char* number_format, std::size_t number) {
    if (++lines_ > most_lines) return;
    std::array<char, 24> place{};
    static_cast<void>(std::snprintf(place.data(), place.size(), number_format, number));
    auto& size = message_.header.size;
    size += std::snprintf(&message_.text[size], message_.text.size() - size, "%.500s\t%.100s%s\n",
                          function != nullptr ? function : "?", base_name(file), place.data());
  }

  struct {
    FrameHeader header{Frame::backtrace, 0};
    std::array<char, std::size_t{640} * most_lines> text{};
  } message_;
  backtrace_state* state_ = ::backtrace_create_state(nullptr, 0, ignore, nullptr);
  Dl_info library_{};
  int lines_ = 0;
  bool past_handler_ = false;
};

void on_fatal_signal(int signal) {
  if (is_the_worker()) Backtrace().send();
  static_cast<void>(std::raise(signal));
}

}  // namespace

void send_backtraces() {
  static std::array<char, std::size_t{256} << 10U> spare_stack;  // For when the stack has overflowed.
  const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) ::sigaction(signal, &action, nullptr);
}

}  // namespace matchbench
