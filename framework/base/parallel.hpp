// Parallel loops. A thread that waits for one takes up no other work, so it may hold a lock or scratch space.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "base/buffer.hpp"

namespace matchbench {

std::size_t thread_count();

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body);

/// Cuts `count` small steps into runs that are worth a task each.
void for_each_range(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& body);

/// Appends `count` copies of `value`. Threads share the work, most of which is to fault in the pages.
template <class T>
void append_copies(Buffer<T>& values, std::size_t count, T value) {
  values.resize(values.size() + count);
  for_each_range(count,
                 [added = values.data() + values.size() - count, value](std::size_t begin, std::size_t end) {
                   std::fill(added + begin, added + end, value);
                 });
}

}  // namespace matchbench
