// One plugin of each kind, with a mistake that `check-plugin` must find.
#include <cmath>

#include "matchbench/design.hpp"
#include "matchbench/fusion.hpp"
#include "matchbench/matcher.hpp"
#include "matchbench/metric.hpp"

namespace {

struct ReadsItsNeighbour {
  static constexpr auto name = "neighbour";

  static void apply(const mb::Columns& columns, std::span<double> fused) {
    for (std::size_t pair = 0; pair < fused.size(); ++pair) fused[pair] = columns[1][pair] - columns[1][0];
  }
};

struct FallsAfterAll {
  static constexpr auto name = "difference";

  static bool rises() { return true; }

  static void apply(const mb::Columns& columns, std::span<double> fused) {
    for (std::size_t pair = 0; pair < fused.size(); ++pair) fused[pair] = columns[0][pair] - columns[1][pair];
  }
};

struct DividesByZero {
  static constexpr auto name = "division";
  static constexpr std::array outputs{mb::proportion_output("failed", MB_OUTPUT_OF_MATED)};

  static mb::Figure evaluate(const mb::Evidence& seen) {
    return static_cast<double>(seen.roc.failed_mated()) / static_cast<double>(seen.roc.mated());
  }
};

struct IgnoresTheSeed {
  static constexpr auto name = "unseeded";

  static std::vector<mb::Pick> select(const mb::Population& /*population*/, mb::Random& /*random*/) {
    static std::uint32_t next = 0;
    return {{next++, 0, 0, 1}};
  }
};

struct UndeclaredDistance {
  static constexpr auto name = "distance";

  static std::span<const unsigned char> extract(const mb::Sample& sample) {
    return mb::as<unsigned char>(sample.content);
  }
  static double compare(mb::Template probe, mb::Template reference) {
    return std::abs(mb::as<unsigned char>(probe).back() - mb::as<unsigned char>(reference).back());
  }
};

}  // namespace

MATCHBENCH_PLUGINS(ReadsItsNeighbour, FallsAfterAll, DividesByZero, IgnoresTheSeed, UndeclaredDistance)
