// What the identification metrics share.
#pragma once

#include <string>

#include "matchbench/metric.hpp"

namespace identification {

inline constexpr double deepest_rank = 1e9;
inline constexpr const char* no_mated_searches = "no probe has a mate in the gallery";

/// Searches, split by whether the gallery holds their mate.
struct Searches {
  explicit Searches(std::span<const mb_search> all) {
    const auto end =
        std::ranges::partition_point(all, [](const auto& s) { return s.rank != MB_RANK_NO_MATE; });
    mated = {all.begin(), end};
    non_mated = {end, all.end()};
  }

  std::span<const mb_search> mated, non_mated;
};

template <class Test>
std::uint64_t count(std::span<const mb_search> searches, const Test& test) {
  std::uint64_t total = 0;
  for (const mb_search& search : searches) total += test(search) ? search.weight : 0;
  return total;
}

inline std::uint64_t count(std::span<const mb_search> searches) {
  return count(searches, [](const mb_search& /*search*/) { return true; });
}

/// Completes the description of the share of searches whose mate is among the first `rank`.
inline void describe_rank(const mb::Describer& about, mb::OutputDescription rate, std::uint32_t rank) {
  const std::string label = "rank-" + std::to_string(rank) + " rate";
  const std::string meaning =
      rank == 1 ? "how often a search puts the right person first"
                : "how often a search puts the right person among the first " + std::to_string(rank);
  rate.label = label.c_str();
  rate.meaning = meaning.c_str();
  rate.role = mb::Role::success_rate;
  rate.by_rank = true;
  about.output(rate);
}

}  // namespace identification
