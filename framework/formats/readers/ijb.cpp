// IJB-B and IJB-C templates, pooled from embeddings as InsightFace does.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "dataset/parallel.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {
namespace {

double dot_product(const double* a, const double* b, std::size_t size) {
  constexpr std::size_t lanes = 8;
  std::array<double, lanes> sums{};
  std::size_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  return std::inner_product(a + i, a + size, b + i, std::accumulate(sums.begin(), sums.end(), 0.0));
}

/// Each template's sum over its media of the medium's mean embedding, at unit length. `media` has the
/// columns template and medium.
std::vector<double> pooled_templates(const mb::Matrix& embeddings, const ColumnGroup& media) {
  const std::size_t size = embeddings.columns;
  std::vector<double> images(media.count);
  for (const auto medium : media.codes) ++images[medium];
  std::vector<double> pooled(media.columns[0].names.size() * size);
  std::vector<double> embedding(size);
  for (std::size_t row = 0; row < embeddings.rows; ++row) {
    const auto medium = media.codes[row];
    embeddings.read(row, 0, size, embedding.data());
    double* sum = &pooled[media.columns[0].codes[medium] * size];
    for (std::size_t i = 0; i < size; ++i) sum[i] += embedding[i] / images[medium];
  }
  for (std::size_t start = 0; start < pooled.size(); start += size) {
    // A template of length zero becomes NaN, and so fails.
    const double length = std::sqrt(dot_product(&pooled[start], &pooled[start], size));
    for (double& value : std::span(pooled).subspan(start, size)) value /= length;
  }
  return pooled;
}

}  // namespace

Buffer<double> score_ijb_templates(const SharedFile& file, const ScoresRequest& request,
                                   const Listing& listing, InputContext& context) {
  const mb::Matrix embeddings = npy_in(*file);
  const Sheet sheet = sheet_without_header(open_input(request.templates, request.where, context));
  if (sheet.names.size() != 3)
    throw InputError("each line needs an image, a template and a medium", sheet.locate_header());
  const Columns columns = read_columns(sheet, {{{1, 2}}});
  if (columns.rows != embeddings.rows) {
    throw InputError(fmt::format("{} embeddings for the {} images in {}", with_commas(embeddings.rows),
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
  const std::size_t size = embeddings.columns;
  const auto pooled = pooled_templates(embeddings, columns.groups[0]);
  Buffer<double> scores(listing.size());
  for_each_range(scores.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      scores[i] = dot_product(&pooled[rows[0][pairs.probe[i]] * size],
                              &pooled[rows[1][pairs.reference[i]] * size], size);
    }
  });
  add_once(context.remarks,
           fmt::format("{} templates are pooled from the {} embeddings in {}.", with_commas(names.size()),
                       with_commas(embeddings.rows), shown_file(file->path())));
  return scores;
}

}  // namespace matchbench
