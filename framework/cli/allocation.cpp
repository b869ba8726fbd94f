// The program's allocations all draw on the memory budget. In another host the library cannot see them one by
// one, and notices their sum when it next polls.
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "base/memory.hpp"

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

void* checked(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

}  // namespace

// The standard library's other forms call these two, and its `delete` calls `free`.
// NOLINTBEGIN(misc-new-delete-overloads)
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  matchbench::draw_memory(bytes);
  return checked(std::malloc(bytes > 0 ? bytes : 1));
}

[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  matchbench::draw_memory(bytes);
  return checked(::memalign(static_cast<std::size_t>(alignment), bytes));
}
// NOLINTEND(misc-new-delete-overloads)

#endif
