// A vector for large arrays of numbers.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

namespace matchbench {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;
inline constexpr std::size_t worth_huge_pages = 2 * huge_page;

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
  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes >= worth_huge_pages ? huge_page : 64};
  }
};

template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// A plain vector of `count` elements, in huge pages as far as it fills them.
template <class T>
std::vector<T> large_vector(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  void* start = values.data();
  if (std::size_t bytes = count * sizeof(T); std::align(huge_page, huge_page, start, bytes) != nullptr)
    ::madvise(start, bytes, MADV_HUGEPAGE);
  values.resize(count);
  return values;
}

}  // namespace matchbench
