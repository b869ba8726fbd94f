// How much a file holds, found without keeping any of it.
#pragma once

#include <string>

namespace matchbench {

struct Extent {
  double unpacked = 0;  ///< Bytes that are held to read it; 0 for a file that is only mapped.
  double lines = 0, cells = 0;
  double names = 0, name_bytes = 0;  ///< Of the distinct cells that are no decimal fractions.
};

/// What it has not reached within a second or so is taken to be like the rest. Zero for anything but a file.
Extent extent_of(const std::string& input);

}  // namespace matchbench
