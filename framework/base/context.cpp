#include "base/context.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <optional>
#include <utility>

#include "base/input_watch.hpp"
#include "base/memory.hpp"

namespace matchbench {
namespace {

// A plugin's log function takes no context, so the context has to follow the thread.
thread_local const Context* thread_context = nullptr;

/// Gives the context to each of the pool's threads for as long as it works in the arena.
class ContextLender : public tbb::task_scheduler_observer {
 public:
  ContextLender(tbb::task_arena& arena, const Context& context)
      : task_scheduler_observer(arena), context_(&context) {
    observe(true);
  }
  ContextLender(const ContextLender&) = delete;
  ContextLender& operator=(const ContextLender&) = delete;
  ~ContextLender() override { observe(false); }

  void on_scheduler_entry(bool is_worker) override {
    if (is_worker) thread_context = context_;
  }
  void on_scheduler_exit(bool is_worker) override {
    if (is_worker) thread_context = nullptr;
  }

 private:
  const Context* context_;
};

}  // namespace

void run_within(const Context& lent, const std::function<void()>& body) {
  if (thread_context == &lent && lent.watch != nullptr) return body();
  InputWatch watch;
  MemoryMeter meter;
  Context context = lent;
  context.watch = &watch;
  context.meter = &meter;
  const int threads = static_cast<int>(context.machine.threads);
  // The pool has one thread a processor unless it is told otherwise. It is never made smaller, as it is
  // shared.
  std::optional<tbb::global_control> larger_pool;
  if (threads > tbb::info::default_concurrency())
    larger_pool.emplace(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena arena(threads);
  const ContextLender lender(arena, context);
  arena.execute([&] {
    const ContextScope scope(context);
    body();
  });
}

const Context& current_context() {
  static const Context none;
  return thread_context != nullptr ? *thread_context : none;
}

void throw_if_cancelled() {
  const Context& context = current_context();
  if (context.cancelled && context.cancelled()) throw Cancelled();
  if (context.watch != nullptr) context.watch->poll();
  if (context.meter != nullptr) context.meter->poll();
}

ContextScope::ContextScope(const Context& context) : outer_(std::exchange(thread_context, &context)) {}

ContextScope::~ContextScope() { thread_context = outer_; }

}  // namespace matchbench
