// The tables that designs read: strata, frames and collected samples.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "formats/text/table.hpp"
#include "sampling/plugin.hpp"

namespace matchbench::survey {

// ---- Strata ----

double total_of(const std::vector<Stratum>& strata, double Stratum::*member);

/// The rate that a plan assumes, so that a stratum with no errors is not starved.
inline double smoothed_rate(double events, double trials) { return (events + 0.5) / (trials + 1); }

/// The groups that crossing `columns`, of `rows` rows each, gives: named and ordered as cohorts are.
Labels crossed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                      std::size_t rows);

/// As `crossed_strata`, but one column's labels stand bare.
Labels typed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                    std::size_t rows);

/// The attributes of a design's strata: its frame's, else its pilot's.
std::vector<AttributeName> strata_attributes(const DesignSpec& spec);

/// Numbers the distinct pairs of an `outer` and an `inner` code, in order of first appearance.
std::vector<std::uint32_t> nested_codes(std::span<const std::uint32_t> outer,
                                        std::span<const std::uint32_t> inner);

/// The place of the stratum called `name`, whatever its case and the order of its terms, and where `x` may
/// stand for `race=x`. `holder` names the list in the error for a stratum that it lacks.
std::size_t find_stratum(const std::vector<Stratum>& strata, const std::string& name,
                         const std::string& holder, const Location& where);

/// The design's `strata` table.
Population read_strata(const DesignSpec& spec, const Output& output);

/// Whether the table that was read says how large its strata are.
inline bool has_mix(const Population& typed) {
  return !typed.strata.empty() && !std::isnan(typed.strata[0].share);
}

/// The population that a design describes. Its sizes come from the frame, else the `strata` table, else the
/// pilot's mix; its rates from what is typed, else the pilot, else the frame's outcomes.
Population describe_population(const DesignSpec& spec, const Population& typed, const Population* frame,
                               const Population* pilot, const Output& output);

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

/// Splits each stratum whose sites differ greatly in size into classes of sites of like size. Otherwise a
/// sample that missed the largest sites could not show how much they matter.
void stratify_by_site_size(Population& population, const std::string& site, const Output& output);

/// The labels of a column, or of a band of one.
Labels read_attribute(const Table& table, const AttributeName& attribute, const std::vector<Banding>& bands,
                      const Output& output);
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
Collected read_collected(const DesignSpec& spec, const Design& design, const Population& population,
                         const std::vector<Banding>& bands, const Output& output);

}  // namespace matchbench::survey
