#include "report/page/thumbnails.hpp"

#include <fmt/core.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "matchbench/image.hpp"
#include "report/page/html.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

constexpr int thumbnail_side = 112;

std::string thumbnail(const std::string& path) try {
  const auto file = read_whole_file(path);
  const auto [width, height, channels, pixels] =
      mb::decode_image({file.data(), file.size()}, mb::Colour::rgb);
  const int longer = std::max({width, height, thumbnail_side});
  const int new_width = std::max(1, width * thumbnail_side / longer);
  const int new_height = std::max(1, height * thumbnail_side / longer);
  std::vector<stbi_uc> small(std::size_t{3} * thumbnail_side * thumbnail_side);
  stbir_resize_uint8(pixels.data(), width, height, 0, small.data(), new_width, new_height, 0, 3);
  std::string jpeg;
  const auto append = [](void* out, void* bytes, int size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(size));
  };
  stbi_write_jpg_to_func(append, &jpeg, new_width, new_height, 3, small.data(), 80);
  return base_64(jpeg);
} catch (const std::exception&) {
  return "";  // Counted in a warning.
}

}  // namespace

Results with_thumbnails(Results results) {
  Properties images;
  std::vector<std::string*> cells;
  for (auto& dataset : results.datasets) {
    for (const std::string side : {"probe", "reference"}) {
      if (dataset.kind != "worst" || !dataset.texts.contains(side + "_path")) continue;
      auto column = dataset.texts.extract(side + "_path");
      for (auto& path : dataset.texts[side + "_thumbnail"] = std::move(column.mapped())) {
        images[path];
        cells.push_back(&path);
      }
    }
  }
  tbb::parallel_for_each(images, [](auto& image) { image.second = thumbnail(image.first); });
  for (auto* cell : cells) *cell = images[*cell];
  if (const auto missing =
          std::ranges::count_if(images, [](const auto& image) { return image.second.empty(); })) {
    results.warnings.push_back(
        fmt::format("No thumbnail could be made of {} of {} samples.", missing, images.size()));
  }
  return results;
}

}  // namespace matchbench
