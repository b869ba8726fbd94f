// IJB-B and IJB-C templates, pooled from embeddings as InsightFace does.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "embeddings/embeddings.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

/// The images' embeddings, as InsightFace prepares them for pooling.
struct Images {
  mb::Matrix matrix;
  bool flipped;            ///< A row has the image's features, then its mirror's; the two are added.
  Buffer<double> weights;  ///< The detector's scores, or none.

  std::size_t dimensions() const { return flipped ? matrix.columns / 2 : matrix.columns; }

  void add_to(double* sum, std::size_t row, double weight, std::vector<double>& room) const {
    room.resize(matrix.columns);
    matrix.read(row, 0, room.size(), room.data());
    if (!weights.empty()) weight *= weights[row];
    for (std::size_t first = 0; first < room.size(); first += dimensions()) {
      for (std::size_t i = 0; i < dimensions(); ++i) sum[i] += room[first + i] * weight;
    }
  }
};

/// Whether the rows' two halves are nearly the same vector, as those of an image and its mirror are.
bool has_alike_halves(const mb::Matrix& matrix) {
  constexpr std::size_t fewest_columns = 128;
  if (matrix.columns % 2 != 0 || matrix.columns < fewest_columns) return false;
  std::vector<double> row(matrix.columns);
  std::ptrdiff_t votes = 0;
  for (std::size_t index = 0; index < matrix.rows; index += matrix.rows / 64 + 1) {
    matrix.read(index, 0, row.size(), row.data());
    const auto middle = row.begin() + static_cast<std::ptrdiff_t>(row.size() / 2);
    const double squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
    votes += 2 * std::inner_product(row.begin(), middle, middle, 0.0) > 0.7 * squares ? 1 : -1;
  }
  return votes > 0;
}

Images read_images(const SharedFile& file, const ScoresRequest& request, InputContext& context) {
  Images images{npy_in(*file), request.flipped.value_or(false)};
  if (images.matrix.columns == 0 || (images.flipped && images.matrix.columns % 2 != 0)) {
    throw InputError(fmt::format("rows of {} values cannot be {}", images.matrix.columns,
                                 images.flipped ? "two embeddings" : "embeddings"),
                     {file->path()},
                     "save one embedding a row, or with `flipped` the image's followed by its mirror's");
  }
  if (!request.flipped && has_alike_halves(images.matrix)) {
    throw InputError("the two halves of each row are nearly the same, as InsightFace's flipped features are",
                     {file->path()},
                     "state `flipped: true` (--flipped for eval) to add the halves, or `flipped: false` "
                     "(--not-flipped) to compare whole rows");
  }
  if (request.detector_scores.empty()) return images;
  const Sheet sheet = sheet_without_header(open_input(request.detector_scores, request.where, context));
  images.weights =
      std::move(read_columns(sheet, {.numbers = {{sheet.names.size() - 1, 1, FailureMarkers()}}}).numbers[0]);
  const auto unusable = [](double weight) { return !(weight >= 0) || std::isinf(weight); };
  if (images.weights.size() != images.matrix.rows || std::ranges::any_of(images.weights, unusable)) {
    throw InputError(fmt::format("{} detector scores for {} embeddings", with_commas(images.weights.size()),
                                 with_commas(images.matrix.rows)),
                     {request.detector_scores},
                     "line i must end in the score of row i, a number that is not negative");
  }
  return images;
}

/// Each template as the sum over its media of the medium's mean embedding. `media` has the columns template
/// and medium.
embeddings::Vectors pooled_templates(const Images& images, const ColumnGroup& media) {
  std::vector<double> sizes(media.count);
  std::vector<std::vector<std::uint32_t>> members(media.columns[0].names.size());
  for (std::uint32_t row = 0; row < images.matrix.rows; ++row) {
    ++sizes[media.codes[row]];
    members[media.columns[0].codes[media.codes[row]]].push_back(row);
  }
  embeddings::Vectors pooled{members.size(), images.dimensions(), images.matrix.width > sizeof(float)};
  pooled.read = [&images, &media, sizes = std::move(sizes), members = std::move(members)](std::size_t index,
                                                                                          double* sum) {
    std::vector<double> room;
    std::fill_n(sum, images.dimensions(), 0);
    for (const auto row : members[index]) images.add_to(sum, row, 1 / sizes[media.codes[row]], room);
  };
  return pooled;
}

}  // namespace

Buffer<double> score_ijb_templates(const SharedFile& file, const ScoresRequest& request,
                                   const Listing& listing, InputContext& context) {
  const Images images = read_images(file, request, context);
  const Sheet sheet = sheet_without_header(open_input(request.templates, request.where, context));
  if (sheet.names.size() != 3)
    throw InputError("each line needs an image, a template and a medium", sheet.locate_header());
  const Columns columns = read_columns(sheet, {{{1, 2}}});
  if (columns.rows != images.matrix.rows) {
    throw InputError(fmt::format("{} embeddings for the {} images in {}", with_commas(images.matrix.rows),
                                 with_commas(columns.rows), shown_file(request.templates)),
                     {file->path()}, "row i must belong to line i");
  }
  const Pairs& pairs = listing.pairs;
  if (!pairs.has_sample_ids())
    throw InputError("the pairs do not name their two templates", listing.where(0));
  const auto& names = columns.groups[0].columns[0].names;
  Dictionary known(names);
  const std::array rows{known.find(pairs.probes->ids), known.find(pairs.references->ids)};
  for (const std::size_t side : {0, 1}) {
    const std::size_t row = std::ranges::find(rows.at(side), Dictionary::absent) - rows.at(side).begin();
    if (row == rows.at(side).size()) continue;
    throw InputError(fmt::format("template {} is not in {}",
                                 shown((side == 0 ? pairs.probes : pairs.references)->ids[row]),
                                 shown_file(request.templates)),
                     listing.locate_sample(side, row));
  }
  std::vector<std::uint32_t> every(names.size());
  std::iota(every.begin(), every.end(), 0);
  const embeddings::Embeddings pooled(pooled_templates(images, columns.groups[0]),
                                      embeddings::Measure::cosine, every);
  add_once(context.remarks,
           fmt::format("{} templates are pooled from the {} embeddings in {}.", with_commas(names.size()),
                       with_commas(images.matrix.rows), shown_file(file->path())));
  return score_list(pooled.layout(), pooled.side(rows[0]), pooled.side(rows[1]), pairs);
}

}  // namespace matchbench
