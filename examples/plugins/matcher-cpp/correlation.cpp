#include <cmath>
#include <matchbench/matcher.hpp>
#include <numeric>

namespace {

/// The correlation of two files of equal length, byte by byte: on uncompressed images, of their pixels.
class Correlation {
 public:
  static constexpr auto name = "correlation";
  static constexpr auto help = "The correlation of two files' bytes";
  static constexpr std::uint32_t flags = MB_MATCHER_ONE_TEMPLATE;

  static std::vector<double> extract(const mb::Sample& sample) {
    const auto bytes = mb::as<unsigned char>(sample.content);
    std::vector<double> values(bytes.begin(), bytes.end());
    const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    for (double& value : values) value -= mean;
    const double length = std::sqrt(dot(values, values));
    if (length == 0) throw mb::Refusal("the sample is blank");
    for (double& value : values) value /= length;
    return values;
  }

  static double compare(mb::Template probe, mb::Template reference) {
    if (probe.size != reference.size) throw mb::Refusal("the samples differ in length");
    return dot(mb::as<double>(probe), mb::as<double>(reference));
  }

 private:
  static double dot(std::span<const double> a, std::span<const double> b) {
    return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Correlation)
