// A vector for large arrays of numbers.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace matchbench {

/// Leaves new elements unset and asks for huge pages: zeroing and faulting in a large array cost more
/// than filling it.
template <class T>
struct BufferAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    void* memory = ::operator new(bytes, alignment(bytes));
    if (bytes >= worth_huge_pages) ::madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) { ::operator delete(memory, alignment(count * sizeof(T))); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20U;
  static constexpr std::size_t worth_huge_pages = 2 * huge_page;
  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes >= worth_huge_pages ? huge_page : 64};
  }
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace matchbench
