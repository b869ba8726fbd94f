#include "matchbench/simulated.hpp"

#include <bit>

#include "matchbench/matcher.hpp"

namespace {

using mb::simulated::Features;

constexpr std::size_t width = 16;
constexpr std::size_t lanes = 4 * width;
using Vector [[gnu::vector_size(width * sizeof(float))]] = float;

/// One number for each of several references.
struct alignas(sizeof(Vector)) Lanes {
  Vector parts[lanes / width];  // NOLINT(modernize-avoid-c-arrays): std::array would drop the attribute
};
/// References feature by feature.
using Panel = std::array<Lanes, std::tuple_size_v<Features>>;

const Features& features_of(mb::Template bytes) { return *static_cast<const Features*>(bytes.data); }

/// Each lane adds in the same order as mb::simulated::likeness, so both give the same bits.
MB_VECTORISED void score_panel(const Features& probe, const Panel& panel, double offset, double scale,
                               std::span<double> scores) {
  Lanes sums{};
  for (std::size_t feature = 0; feature < probe.size(); ++feature) {
#pragma GCC unroll 4
    for (std::size_t part = 0; part < lanes / width; ++part)
      sums.parts[part] += probe[feature] * panel[feature].parts[part];
  }
  const auto cosines = std::bit_cast<std::array<float, lanes>>(sums);
  std::array<double, lanes> all{};
  for (std::size_t lane = 0; lane < lanes; ++lane) all[lane] = offset + scale * cosines[lane];
  std::copy_n(all.begin(), scores.size(), scores.begin());
}

class Simulated {
 public:
  static constexpr auto name = "simulated";
  static constexpr auto help = R"(A made-up face matcher, for the samples of `samples: {simulate: ...}`

It adds noise of its own to each sample's features, and takes the cosine of two. Results that use
it are labelled as simulated.)";
  static constexpr std::uint32_t flags =
      MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP | MB_MATCHER_SIMULATED;
  static constexpr std::array options{
      mb::integer_option("variant", "matchers with different numbers make independent errors", "0", 0, 1e9),
      mb::number_option("noise", "the noise in what it sees", "0.6", 0, 100),
      mb::text_option("familiar", "the faces it knows best, such as race=caucasian; by default all",
                      mb::unset),
      mb::number_option("offset", "a score is offset + scale x cosine", "0"),
      mb::number_option("scale", "what the cosine is multiplied by", "1", 1e-9)};

  explicit Simulated(const mb::Settings& settings)
      : observer_{mb::subseed(settings.seed(), static_cast<std::uint64_t>(settings.integer("variant"))),
                  settings.number("noise"), settings.has("familiar") ? settings.text("familiar") : ""},
        offset_(settings.number("offset")),
        scale_(settings.number("scale")) {}

  Features extract(const mb::Sample& sample) const {
    return mb::simulated::perceive({static_cast<const char*>(sample.content.data), sample.content.size},
                                   observer_);
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    Panel panel{};
    for (std::size_t first = 0; first < references.size(); first += lanes) {
      const std::size_t count = std::min(lanes, references.size() - first);
      for (std::size_t lane = 0; lane < count; ++lane) {
        const Features& reference = features_of(references[first + lane]);
        for (std::size_t i = 0; i < reference.size(); ++i)
          panel[i].parts[lane / width][lane % width] = reference[i];
      }
      for (std::size_t row = 0; row < probes.size(); ++row) {
        score_panel(features_of(probes[row]), panel, offset_, scale_,
                    scores.subspan(row * references.size() + first, count));
      }
    }
  }

  void compare_pairs(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      scores[i] =
          offset_ + scale_ * mb::simulated::likeness(features_of(probes[i]), features_of(references[i]));
    }
  }

 private:
  mb::simulated::Observer observer_;
  double offset_, scale_;
};

}  // namespace

MATCHBENCH_PLUGINS(Simulated)
