#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace matchbench {

/// Numbers below a count, in sets that can be joined.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count), sizes_(count, 1) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The member that stands for its set.
  std::uint32_t root(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  std::uint32_t size(std::uint32_t member) { return sizes_[root(member)]; }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    if (a == b) return;
    if (sizes_[a] < sizes_[b]) std::swap(a, b);
    parents_[b] = a;
    sizes_[a] += sizes_[b];
  }

 private:
  std::vector<std::uint32_t> parents_, sizes_;
};

}  // namespace matchbench
