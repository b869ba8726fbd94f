// Parallel loops. A thread that waits for one takes up no other work, so it may hold a lock or scratch space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "base/buffer.hpp"

namespace matchbench {

std::size_t thread_count();

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body);

/// Cuts `count` small steps into runs that are worth a task each.
void for_each_range(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& body);

/// Appends `count` copies of `value`. Many zeros take neither time nor memory until they are changed.
void append_copies(Buffer<std::uint32_t>& values, std::size_t count, std::uint32_t value);

}  // namespace matchbench
