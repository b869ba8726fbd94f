#include <algorithm>
#include <matchbench/matcher.hpp>

namespace {

/// Compares how often each byte occurs in two files. Replace `extract` and `compare` with your own.
class Matcher {
 public:
  static constexpr auto name = "@NAME@";
  static constexpr auto version = "0.1";
  static constexpr auto help = "The overlap of two files' byte histograms";
  // Add MB_MATCHER_DISTANCE if lower scores mean more alike.
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE;
  // Declare each model file or folder with mb::path_option, so that changing it renews the cache.
  static constexpr std::array options{mb::integer_option("bins", "the size of the histogram", "256", 1, 256)};

  explicit Matcher(const mb::Settings& settings) : bins_(settings.integer("bins")) {}

  /// `sample.content` is the sample's file. <matchbench/image.hpp> can decode it.
  std::vector<float> extract(const mb::Sample& sample) const {
    const auto bytes = mb::as<unsigned char>(sample.content);
    if (bytes.empty()) throw mb::Refusal("the file is empty");  // Counts as a failure to enrol.
    std::vector<float> histogram(bins_);
    for (const unsigned char byte : bytes) histogram[byte * bins_ / 256] += 1;
    for (float& share : histogram) share /= static_cast<float>(bytes.size());
    return histogram;
  }

  double compare(mb::Template probe, mb::Template reference) const {
    const auto a = mb::as<float>(probe);
    const auto b = mb::as<float>(reference);
    double overlap = 0;
    for (std::size_t bin = 0; bin < bins_; ++bin) overlap += std::min(a[bin], b[bin]);
    return overlap;
  }

 private:
  std::size_t bins_;
};

}  // namespace

MATCHBENCH_PLUGINS(Matcher)
