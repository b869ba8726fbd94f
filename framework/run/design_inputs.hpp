// The tables that designs read: strata, frames and collected samples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "formats/table.hpp"
#include "run/design_plugin.hpp"

namespace matchbench::survey {

// ---- Strata ----

double total_of(const std::vector<Stratum>& strata, double Stratum::*member);

/// The groups that crossing `columns`, of `rows` rows each, gives: named and ordered as cohorts are.
Labels crossed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                      std::size_t rows);

/// Numbers the distinct pairs of an `outer` and an `inner` code, in order of first appearance.
std::vector<std::uint32_t> nested_codes(std::span<const std::uint32_t> outer,
                                        std::span<const std::uint32_t> inner);

/// The place of the stratum called `name`, where `x` may stand for `race=x`. `holder` names the list in the
/// error for a stratum that it lacks.
std::size_t find_stratum(const std::vector<Stratum>& strata, const std::string& name,
                         const std::string& holder, const Location& where);

/// The design's `strata` table.
Population read_strata(const DesignSpec& spec);

/// The population that a design describes. Its sizes come from the frame, else the `strata` table, else the
/// pilot's mix; its rates from what is typed, else the pilot, else the frame's outcomes.
Population describe_population(const DesignSpec& spec, const Population* frame, const Population* pilot,
                               const Output& output);

// ---- Frames ----

struct Frame {
  Population population;  ///< Its units have a cluster at each of `stages`, the last being the unit itself.
  std::vector<std::string> stages;
  std::vector<Labels> ids;  ///< Each unit's name at each stage.
};

/// A frame of units with these strata, names and, if known, outcomes.
Frame make_frame(const Labels& strata, std::vector<std::string> stages, std::vector<Labels> ids,
                 std::vector<double> values);

Frame read_frame(const FrameSpec& spec, const std::vector<Banding>& bands, const Output& output);

/// A numeric column, in which `true`, `no` and the like also stand for 1 and 0.
std::vector<double> read_outcomes(const Table& table, const AttributeName& column);
/// A column that names strata or clusters, and so has no empty cell.
Labels read_names(const Table& table, const AttributeName& column);

// ---- Collected samples ----

struct Collected {
  Population sample;
  std::vector<Labels> domains;  ///< One for each of `by`.
};

/// For each row, how many distinct `clusters` its group of `parents` holds.
std::vector<double> siblings(std::span<const std::uint32_t> parents, std::span<const std::uint32_t> clusters);

/// `population` supplies the strata's sizes or shares if the sample's own columns do not.
Collected read_collected(const CollectedSpec& spec, const Population& population, const Output& output);

}  // namespace matchbench::survey
