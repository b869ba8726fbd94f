// An entry of `designs`: a plan, a draw, an estimate, or several of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "host/plugins.hpp"
#include "protocol/condition.hpp"

namespace matchbench {

struct LabelErrorSpec {
  AttributeName of;
  std::vector<double> swapped;
  std::uint32_t draws = 0;
};

/// A figure of this run, from which a plan learns its rates.
struct PilotSpec {
  std::string system, metric, output;
  Location where;  ///< Of `value`.
  std::vector<AttributeName> by;
  std::optional<AttributeName> site;
  std::vector<std::vector<AttributeName>> candidates;
  std::optional<LabelErrorSpec> label_errors;
};

/// The units that can be drawn.
struct FrameSpec {
  std::string file;  ///< Empty for the pilot's subjects.
  Location where;
  std::vector<AttributeName> by;
  std::vector<AttributeName> stages;  ///< Outermost first; the last is the unit.
  std::optional<AttributeName> outcome;
};

struct StageSpec {
  std::optional<AttributeName> unit;  ///< None if each row is one.
  std::optional<AttributeName> of;    ///< A column, or a number.
};

struct CollectedSpec {
  std::string file;
  Location where;
  AttributeName outcome;
  std::vector<AttributeName> stratum;  ///< The columns whose crossing gives it.
  std::optional<AttributeName> weight;
  std::vector<StageSpec> stages;
  std::vector<AttributeName> by;
  std::vector<AttributeName> leave_out;  ///< Names of strata, or of groups of them.
};

struct DesignSpec {
  std::string name;
  PluginUse use;
  bool plans = false;  ///< False if it only estimates, or only reads a pilot.
  std::optional<double> population, rate, variance;
  Location population_where;
  std::string strata;
  Location strata_where;
  std::optional<PilotSpec> pilot;
  std::optional<FrameSpec> frame;
  std::uint32_t repeats = 0;
  std::optional<CollectedSpec> collected;
  /// Sizes from a publication, by stratum, to be shown beside ours.
  std::vector<std::pair<std::string, double>> printed;
  std::string printed_note;
};

}  // namespace matchbench
