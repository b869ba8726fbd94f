// Compares embeddings that were computed elsewhere and saved as a .npy matrix.
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <filesystem>
#include <vector>

#include "matchbench/npy.hpp"
#include "score_kernels.hpp"
#include "screen.hpp"

namespace embeddings {
namespace {

namespace mapping = boost::interprocess;

/// A sketch's products must fit 32 bits.
constexpr std::size_t most_dimensions = 65536;

mapping::mapped_region map_file(const std::string& path) {
  if (!std::filesystem::is_regular_file(path) || std::filesystem::is_empty(path))
    throw mb::Refusal(path + ": this is not a .npy file");
  return {mapping::file_mapping(path.c_str(), mapping::read_only), mapping::read_only};
}

mb::Matrix read_matrix(const std::string& path, const mapping::mapped_region& file) try {
  const mb::Matrix matrix = mb::parse_npy({static_cast<const char*>(file.get_address()), file.get_size()});
  if (matrix.flat)
    throw mb::Refusal("the array has one dimension; save a matrix with one row for each sample");
  if (matrix.rows == 0 || matrix.columns == 0) throw mb::Refusal("the embeddings have no values");
  if (matrix.columns > most_dimensions) throw mb::Refusal("the embeddings have more than 65,536 dimensions");
  return matrix;
} catch (const mb::Refusal& refusal) {
  throw mb::Refusal(path + ": " + refusal.what());
}

/// Whether the squared length of every usable row is far from the limits of a float.
bool has_moderate_values(const mb::Matrix& matrix) {
  std::vector<double> row(matrix.columns);
  for (std::size_t index = 0; index < matrix.rows; ++index) {
    matrix.read(index, 0, row.size(), row.data());
    const double largest = std::abs(std::ranges::max(row, {}, [](double value) { return std::abs(value); }));
    if (std::isfinite(largest) && largest != 0 && (largest > 1e12 || largest < 1e-9)) return false;
  }
  return true;
}

class Embeddings {
 public:
  static constexpr auto name = "embeddings";
  static constexpr auto help = "Compares the rows of a .npy matrix; row i belongs to sample i";
  static constexpr std::uint32_t flags =
      MB_MATCHER_ONE_TEMPLATE | MB_MATCHER_BY_INDEX | MB_MATCHER_THREAD_SAFE | MB_MATCHER_CHEAP;
  static constexpr std::array options{
      mb::path_option(
          "file", "the matrix; a row that is all zeros or holds a NaN or an infinity is a failed template"),
      mb::choice_option("measure", "how two rows are compared; euclidean is a distance",
                        "cosine|dot|euclidean", "cosine"),
      mb::flag_option("screen", "rule out low scores in 8 bits where the processor can; it changes no figure",
                      "true")};

  explicit Embeddings(const mb::Settings& settings)
      : file_(map_file(settings.text("file"))), matrix_(read_matrix(settings.text("file"), file_)) {
    const std::string measure = settings.text("measure");
    layout_.measure =
        measure == "cosine" ? Measure::cosine : (measure == "dot" ? Measure::dot : Measure::euclidean);
    const bool moderate = layout_.measure == Measure::cosine || has_moderate_values(matrix_);
    layout_.wide = !moderate || matrix_.width > (matrix_.kind == 'f' ? sizeof(float) : 1);
    layout_.dimensions = (matrix_.columns + partial_sums - 1) / partial_sums * partial_sums;
    screens_ = settings.flag("screen") && moderate && can_screen();
  }

  void traits(mb_matcher_traits& traits) const {
    traits.sample_count = matrix_.rows;
    if (layout_.measure == Measure::euclidean) traits.flags |= MB_MATCHER_DISTANCE;
  }

  std::span<const std::byte> extract(const mb::Sample& sample) const {
    thread_local std::vector<double> values;
    thread_local std::vector<std::byte> bytes;
    if (sample.index >= matrix_.rows) throw mb::Refusal("the matrix has no row for this sample");
    values.assign(layout_.dimensions, 0);
    bytes.resize(layout_.bytes());
    if (const auto* stored = matrix_.direct<float>()) {
      std::copy_n(stored + sample.index * matrix_.columns, matrix_.columns, values.begin());
    } else {
      matrix_.read(sample.index, 0, matrix_.columns, values.data());
    }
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
  mapping::mapped_region file_;
  mb::Matrix matrix_;
  Layout layout_{};
  bool screens_ = false;
};

}  // namespace
}  // namespace embeddings

MATCHBENCH_PLUGINS(embeddings::Embeddings)
