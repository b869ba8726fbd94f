// IJB-B and IJB-C templates, pooled from embeddings as InsightFace does.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "embeddings/embeddings.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

/// Each template as the sum over its media of the medium's mean embedding. `media` has the columns template
/// and medium.
embeddings::Vectors pooled_templates(const mb::Matrix& images, const ColumnGroup& media) {
  std::vector<double> sizes(media.count);
  std::vector<std::vector<std::uint32_t>> members(media.columns[0].names.size());
  for (std::uint32_t row = 0; row < images.rows; ++row) {
    ++sizes[media.codes[row]];
    members[media.columns[0].codes[media.codes[row]]].push_back(row);
  }
  embeddings::Vectors pooled{members.size(), images.columns, images.width > sizeof(float)};
  pooled.read = [&images, &media, sizes = std::move(sizes), members = std::move(members)](std::size_t index,
                                                                                          double* sum) {
    std::vector<double> image(images.columns);
    std::fill_n(sum, image.size(), 0);
    for (const auto row : members[index]) {
      images.read(row, 0, image.size(), image.data());
      const double weight = 1 / sizes[media.codes[row]];
      for (std::size_t i = 0; i < image.size(); ++i) sum[i] += image[i] * weight;
    }
  };
  return pooled;
}

}  // namespace

Buffer<double> score_ijb_templates(const SharedFile& file, const ScoresRequest& request,
                                   const Listing& listing, InputContext& context) {
  const mb::Matrix images = npy_in(*file);
  const Sheet sheet = sheet_without_header(open_input(request.templates, request.where, context));
  if (sheet.names.size() != 3)
    throw InputError("each line needs an image, a template and a medium", sheet.locate_header());
  const Columns columns = read_columns(sheet, {{{1, 2}}});
  if (columns.rows != images.rows) {
    throw InputError(fmt::format("{} embeddings for the {} images in {}", with_commas(images.rows),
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
                       with_commas(images.rows), shown_file(file->path())));
  return score_list(pooled.layout(), pooled.side(rows[0]), pooled.side(rows[1]), pairs);
}

}  // namespace matchbench
