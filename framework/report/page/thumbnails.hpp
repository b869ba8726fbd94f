// Small copies of the samples behind the worst errors.
#pragma once

#include "base/results/results.hpp"

namespace matchbench {

/// Replaces each `SIDE_path` column of the `worst` datasets with `SIDE_thumbnail`: JPEG in base 64, or
/// empty where the file is not an image that can be read.
Results with_thumbnails(Results results);

}  // namespace matchbench
