// Compares embeddings that were computed elsewhere.
#include <memory>
#include <string>
#include <vector>

#include "mapped_vectors.hpp"
#include "score_kernels.hpp"
#include "screen.hpp"

namespace embeddings {
namespace {

/// A sketch's products must fit 32 bits.
constexpr std::size_t most_dimensions = 65536;

/// Whether the squared length of every usable row is far from the limits of a float.
bool has_moderate_values(const mb_vectors& vectors) {
  std::vector<double> row(vectors.dimensions);
  for (std::size_t index = 0; index < vectors.count; ++index) {
    vectors.read(vectors.context, index, row.data());
    const double largest = std::abs(std::ranges::max(row, {}, [](double value) { return std::abs(value); }));
    if (std::isfinite(largest) && largest != 0 && (largest > 1e12 || largest < 1e-9)) return false;
  }
  return true;
}

class Embeddings {
 public:
  static constexpr auto name = "embeddings";
  static constexpr auto help = "Compares embeddings from an array or a table, with a row for each sample";
  static constexpr std::uint32_t flags =
      MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_BY_INDEX | MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP;
  static constexpr std::array options{
      mb::path_option(
          "file", "the matrix; a row that is all zeros or holds a NaN or an infinity is a failed template"),
      mb::path_option("references", "the references' embeddings, if `file` holds only the probes'",
                      mb::unset),
      mb::choice_option("measure", "how two rows are compared; euclidean is a distance",
                        "cosine|dot|euclidean", "cosine"),
      mb::flag_option("screen", "rule out low scores in 8 bits where the processor can; it changes no figure",
                      "true")};

  explicit Embeddings(const mb::Settings& settings) {
    std::vector paths{settings.text("file")};
    if (settings.has("references")) paths.push_back(settings.text("references"));
    vectors_ = settings.vectors(paths);
    if (vectors_ == nullptr) vectors_ = &(mapped_ = std::make_unique<MappedVectors>(paths))->table();
    if (vectors_->dimensions > most_dimensions)
      throw mb::Refusal("the embeddings have more than 65,536 dimensions");
    const std::string measure = settings.text("measure");
    layout_.measure =
        measure == "cosine" ? Measure::cosine : (measure == "dot" ? Measure::dot : Measure::euclidean);
    const bool moderate = layout_.measure == Measure::cosine || has_moderate_values(*vectors_);
    layout_.wide = !moderate || vectors_->wide != 0;
    layout_.dimensions = (vectors_->dimensions + partial_sums - 1) / partial_sums * partial_sums;
    screens_ = settings.flag("screen") && moderate && can_screen();
  }

  void traits(mb_matcher_traits& traits) const {
    traits.sample_count = vectors_->count;
    if (layout_.measure == Measure::euclidean) traits.flags |= MB_MATCHER_DISTANCE;
  }

  std::span<const std::byte> extract(const mb::Sample& sample) const {
    thread_local std::vector<double> values;
    thread_local std::vector<std::byte> bytes;
    if (sample.index >= vectors_->count) throw mb::Refusal("the matrix has no row for this sample");
    values.assign(layout_.dimensions, 0);
    bytes.resize(layout_.bytes());
    vectors_->read(vectors_->context, sample.index, values.data());
    if (!make_template(layout_, values, bytes.data()))
      throw mb::Refusal("the embedding is all zeros or is not finite");
    return bytes;
  }

  void compare(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    score_block(layout_, probes, references, scores.data());
  }

  void compare_pairs(mb::Templates probes, mb::Templates references, std::span<double> scores) const {
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = score_pair(layout_, probes[i], references[i]);
  }

  void compare_above(mb::Templates probes, mb::Templates references, double floor,
                     mb::Output<mb_hit> hits) const {
    if (screens_) return screen(layout_, probes, references, floor, hits);
    constexpr std::size_t strip = 64;
    const double sign = layout_.measure == Measure::euclidean ? -1 : 1;
    std::vector<double> scores(probes.size() * strip);
    for (std::size_t first = 0; first < references.size(); first += strip) {
      const std::size_t columns = std::min(strip, references.size() - first);
      score_block(layout_, probes, references.subspan(first, columns), scores.data());
      for (std::size_t i = 0; i < probes.size() * columns; ++i) {
        if (sign * scores[i] < sign * floor) continue;
        hits.add({static_cast<std::uint32_t>(i / columns), static_cast<std::uint32_t>(first + i % columns),
                  scores[i]});
      }
    }
  }

 private:
  std::unique_ptr<MappedVectors> mapped_;
  const mb_vectors* vectors_;
  Layout layout_{};
  bool screens_ = false;
};

}  // namespace
}  // namespace embeddings

MATCHBENCH_PLUGINS(embeddings::Embeddings)
