// Embeddings that were computed elsewhere, for the host to compare.
#include <memory>
#include <string>
#include <vector>

#include "mapped_vectors.hpp"
#include "matchbench/matcher.hpp"

namespace embeddings {
namespace {

/// A longer row is surely something else.
constexpr std::size_t most_dimensions = 65536;

class Embeddings {
 public:
  static constexpr auto name = "embeddings";
  static constexpr auto help = R"(Compares embeddings from an array or a table, with a row for each sample

It sums in single precision for float16, float32 and 8-bit files, and in double precision for the
rest. Its scores have the same bits on every processor with fused multiply-add, so use only such
nodes for shards.)";
  static constexpr std::uint32_t flags =
      MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_BY_INDEX | MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP;
  static constexpr auto measure = "cosine";
  static constexpr std::array options{
      mb::path_option(
          "file", "the matrix; a row that is all zeros or holds a NaN or an infinity is a failed template"),
      mb::path_option("references", "the references' embeddings, if `file` holds only the probes'",
                      mb::unset),
      mb::choice_option("measure", "how two rows are compared; euclidean is a distance",
                        "cosine|dot|euclidean", "cosine"),
      mb::flag_option("screen", "rule out low scores in 8 bits where the processor can; it changes no figure",
                      "true")};

  explicit Embeddings(const mb::Settings& settings)
      : measure_(settings.text("measure")), screen_(settings.flag("screen")) {
    std::vector paths{settings.text("file")};
    if (settings.has("references")) paths.push_back(settings.text("references"));
    vectors_ = settings.vectors(paths);
    if (vectors_ == nullptr) vectors_ = &(mapped_ = std::make_unique<MappedVectors>(paths))->table();
    if (vectors_->dimensions > most_dimensions)
      throw mb::Refusal("the embeddings have more than 65,536 dimensions");
  }

  void traits(mb_matcher_traits& traits) const {
    traits.sample_count = vectors_->count;
    traits.measure = measure_.c_str();
    traits.vectors = vectors_;
    if (measure_ == "euclidean") traits.flags |= MB_MATCHER_DISTANCE;
    if (!screen_) traits.flags |= MB_MATCHER_UNSCREENED;
  }

  /// For a worker process, which cannot lend its vectors to the host.
  std::vector<float> extract(const mb::Sample& sample) const {
    if (sample.index >= vectors_->count) throw mb::Refusal("the matrix has no row for this sample");
    std::vector<double> values(vectors_->dimensions);
    vectors_->read(vectors_->context, sample.index, values.data());
    return {values.begin(), values.end()};
  }

 private:
  std::unique_ptr<MappedVectors> mapped_;
  const mb_vectors* vectors_;
  std::string measure_;
  bool screen_;
};

}  // namespace
}  // namespace embeddings

MATCHBENCH_PLUGINS(embeddings::Embeddings)
