// Sampling frames, and the columns that they share with collected samples.
#pragma once

#include <string>
#include <vector>

#include "experiment/design_spec.hpp"
#include "formats/text/table.hpp"
#include "sampling/output.hpp"
#include "sampling/population.hpp"

namespace matchbench::sampling {

struct Frame {
  Population population;  ///< Its units have a cluster at each of `stages`, the last being the unit itself.
  std::vector<std::string> stages;
  std::vector<Labels> ids;  ///< Each unit's name at each stage.
};

/// A frame of units with these strata, names and, if known, outcomes.
Frame make_frame(const Labels& strata, std::vector<std::string> stages, std::vector<Labels> ids,
                 std::vector<double> values);

Frame read_frame(const FrameSpec& spec, const std::vector<Banding>& bands, Output& output);

/// Splits each stratum whose sites differ greatly in size into classes of sites of like size. Otherwise a
/// sample that missed the largest sites could not show how much they matter, whichever design drew it.
void stratify_by_site_size(Population& population, const std::string& site, Output& output);

/// The labels of a column, or of a band of one.
Labels read_attribute(const Table& table, const AttributeName& attribute, const std::vector<Banding>& bands,
                      Output& output);
/// A numeric column, in which `true`, `no` and the like also stand for 1 and 0. Rows that are `skipped`
/// get 0.
std::vector<double> read_outcomes(const Table& table, const AttributeName& column,
                                  const std::vector<bool>& skipped = {});
/// A column that names strata or clusters, and so has no empty cell.
Labels read_names(const Table& table, const AttributeName& column);

}  // namespace matchbench::sampling
