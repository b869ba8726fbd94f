// Two cheap matchers on one table of made-up vectors, for the ways in which the host saves comparisons.
#include <cmath>
#include <vector>

#include "matchbench/matcher.hpp"
#include "matchbench/random.hpp"

namespace {

/// Leaves its comparisons to the host. Four rows in a row are one subject's, and row 5 is refused.
class Embedder {
 public:
  static constexpr auto name = "embedder";
  static constexpr auto measure = "euclidean";
  static constexpr std::uint32_t flags = MB_MATCHER_BY_INDEX | MB_MATCHER_ONE_TEMPLATE |
                                         MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP | MB_MATCHER_DISTANCE |
                                         MB_MATCHER_SIMULATED;
  static constexpr std::array options{mb::integer_option("samples", "the rows of the sample table")};

  explicit Embedder(const mb::Settings& settings) : samples_(settings.integer("samples")) {}

  void traits(mb_matcher_traits& traits) const { traits.sample_count = samples_; }

  /// Small whole numbers, so that every way to add up their squares gives the same bits.
  static std::vector<float> extract(const mb::Sample& sample) {
    if (sample.index == 5) throw mb::Refusal("no face");
    mb::Random subject(sample.index / 4);
    mb::Random own(mb::subseed(1, sample.index));
    std::vector<float> values(20);
    for (float& value : values) value = static_cast<float>(subject.below(60) + own.below(50));
    return values;
  }

 private:
  std::uint64_t samples_;
};

/// Makes the same comparisons itself, and can report the close ones alone.
class Screener {
 public:
  static constexpr auto name = "screener";
  static constexpr std::uint32_t flags = Embedder::flags;
  static constexpr auto options = Embedder::options;

  explicit Screener(const mb::Settings& settings) : embedder_(settings) {}

  void traits(mb_matcher_traits& traits) const { embedder_.traits(traits); }
  static std::vector<float> extract(const mb::Sample& sample) { return Embedder::extract(sample); }

  static double compare(mb::Template probe, mb::Template reference) {
    double sum = 0;
    const auto other = mb::as<float>(reference);
    for (std::size_t i = 0; i < other.size(); ++i)
      sum += std::pow(double{mb::as<float>(probe)[i]} - other[i], 2);
    return std::sqrt(sum);
  }

  static void compare_above(mb::Templates probes, mb::Templates references, double floor,
                            mb::Output<mb_hit> hits) {
    for (std::uint32_t i = 0; i < probes.size(); ++i) {
      for (std::uint32_t j = 0; j < references.size(); ++j) {
        if (const double score = compare(probes[i], references[j]); score <= floor) hits.add({i, j, score});
      }
    }
  }

 private:
  Embedder embedder_;
};

}  // namespace

MATCHBENCH_PLUGINS(Embedder, Screener)
