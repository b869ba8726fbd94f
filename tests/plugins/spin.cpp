#include <chrono>
#include <cstring>

#include "matchbench/matcher.hpp"

namespace {

/// Keeps a core busy for a set time in each comparison, to measure what isolation costs.
class Spin {
 public:
  static constexpr auto name = "spin";
  static constexpr std::uint32_t flags =
      MB_MATCHER_BY_INDEX | MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_THREAD_SAFE | MB_MATCHER_SIMULATED;
  static constexpr std::array options{mb::integer_option("samples", "the rows of the sample table"),
                                      mb::number_option("microseconds", "the time of a comparison", "10", 0),
                                      mb::integer_option("bytes", "the size of a template", "2048", 8)};

  explicit Spin(const mb::Settings& settings)
      : samples_(settings.integer("samples")),
        bytes_(settings.integer("bytes")),
        time_(settings.number("microseconds")) {}

  void traits(mb_matcher_traits& traits) const { traits.sample_count = samples_; }

  std::vector<char> extract(const mb::Sample& sample) const {
    std::vector<char> made(bytes_);
    std::memcpy(made.data(), &sample.index, sizeof sample.index);
    return made;
  }

  /// Neighbouring rows are most alike.
  double compare(mb::Template probe, mb::Template reference) const {
    const auto start = std::chrono::steady_clock::now();
    while (std::chrono::steady_clock::now() - start < time_) continue;
    const auto [low, high] =
        std::minmax(mb::as<std::uint64_t>(probe)[0], mb::as<std::uint64_t>(reference)[0]);
    return -static_cast<double>(high - low);
  }

 private:
  std::uint64_t samples_;
  std::size_t bytes_;
  std::chrono::duration<double, std::micro> time_;
};

}  // namespace

MATCHBENCH_PLUGINS(Spin)
