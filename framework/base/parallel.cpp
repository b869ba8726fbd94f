#include "base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <memory>
#include <span>

namespace matchbench {

std::size_t thread_count() {
  return std::min<std::size_t>(
      tbb::this_task_arena::max_concurrency(),
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, body); });
}

void for_each_range(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) {
  constexpr std::size_t run = std::size_t{1} << 17U;
  for_each_index((count + run - 1) / run,
                 [&](std::size_t i) { body(i * run, std::min(count, (i + 1) * run)); });
}

void append_copies(Buffer<std::uint32_t>& values, std::size_t count, std::uint32_t value) {
  values.resize(values.size() + count);
  auto added = std::span(values).last(count);
  void* pages = added.data();
  std::size_t bytes = added.size_bytes();
  // Pages that are given back read as zeros.
  if (value == 0 && std::align(huge_page, huge_page, pages, bytes) != nullptr &&
      ::madvise(pages, bytes - bytes % huge_page, MADV_DONTNEED) == 0) {
    std::fill(added.data(), static_cast<std::uint32_t*>(pages), 0);
    added = added.last(bytes % huge_page / sizeof value);
  }
  for_each_range(added.size(), [added, value](std::size_t begin, std::size_t end) {
    std::ranges::fill(added.subspan(begin, end - begin), value);
  });
}

}  // namespace matchbench
