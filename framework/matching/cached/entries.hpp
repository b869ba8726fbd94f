// The cache's entries of templates and scores, as bytes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "matching/templates.hpp"

namespace matchbench::matching {

/// What a template is filed under: all that the matcher was shown.
Hash sample_key(const SampleView& view, std::uint32_t role);
/// What stands for a template in the keys of scores. Scores may vary although templates do not, as in NIST's
/// null implementation, so no two samples share one.
Hash template_hash(Hash content, Hash sample_key);

/// One template, or the cause of its failure. A pack is a run of these.
struct PackItem {
  Hash key;
  Outcome outcome;
  double seconds;
  std::string_view content;
};

std::string packed(const PackItem& item);
/// The items borrow from `pack`.
std::vector<PackItem> items_of(std::string_view pack);

/// It is stored behind a digest of its scores, which stand at a fixed offset.
struct TileEntry {
  std::vector<double> scores;               ///< Row by row; NaN where there is no pair or no score.
  std::map<std::uint32_t, Reply> failures;  ///< By place.

  static TileEntry from(std::string_view bytes);
  static Hash digest_in(std::string_view bytes);
  std::string bytes() const;
  bool faulty() const;
};

/// The templates along the two sides of a grid, from which the keys of all its tiles follow.
struct GridLayout {
  bool one_set = false;
  std::vector<Hash> probes, references;  ///< Zero for an unusable one.

  static GridLayout from(std::string_view bytes);
  std::string bytes() const;
};

/// The tiles of a list of pairs, and the templates that they were scored from.
struct ListLayout {
  std::vector<Hash> templates, tiles;

  static ListLayout from(std::string_view bytes);
  std::string bytes() const;
};

}  // namespace matchbench::matching
