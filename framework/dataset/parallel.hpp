// The readers' parallel loops.
#pragma once

#include <cstddef>
#include <functional>

namespace matchbench {

std::size_t thread_count();

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body);

/// Cuts `count` small steps into runs that are worth a task each.
void for_each_range(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& body);

}  // namespace matchbench
