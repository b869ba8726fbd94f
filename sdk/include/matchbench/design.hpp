// Sampling designs in C++. SPDX-License-Identifier: Apache-2.0
//
// A design is a class with any of these members, which abi.h describes:
//   void allocate(const mb::Population&, const mb::Findings&);
//   std::vector<mb::Pick> select(const mb::Population&, mb::Random&) const;
//   mb::Estimate estimate(const mb::Population& collected, const mb::Findings&) const;
//   static constexpr std::uint32_t flags;
//   static constexpr std::array<mb::DesignOutput, N> outputs;
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "matchbench/plugin.hpp"
#include "matchbench/random.hpp"

namespace mb {

using Stratum = mb_stratum;
using Pick = mb_pick;
using Estimate = mb_estimate;
using DesignOutput = mb_design_output;

/// For `DesignOutput::headline`.
inline constexpr std::uint32_t headline = 1;

/// As mb_design_chart.
struct DesignChart {
  const char *name, *title, *table, *x_column;
  std::vector<mb_chart_line> lines;
  mb_axis x, y;
};

/// A view of an mb_units. An array that is not given is empty.
class Units {
 public:
  explicit Units(const mb_units* units) : units_(units != nullptr ? *units : mb_units{}) {}

  std::size_t size() const { return units_.count; }
  bool empty() const { return size() == 0; }
  std::size_t stage_count() const { return units_.stage_count; }
  std::span<const std::uint32_t> strata() const { return view(units_.strata); }
  std::span<const double> values() const { return view(units_.values); }
  std::span<const std::uint32_t> clusters(std::size_t stage) const { return view(units_.clusters[stage]); }
  std::span<const double> weights() const { return view(units_.weights); }
  std::span<const double> drawn_from(std::size_t stage) const { return view(units_.drawn_from[stage]); }
  bool in_domain(std::size_t unit) const { return units_.domain == nullptr || units_.domain[unit] != 0; }

 private:
  template <class Item>
  std::span<const Item> view(const Item* items) const {
    return {items, items != nullptr ? size() : 0};
  }

  mb_units units_;
};

struct Population {
  explicit Population(const mb_population& population)
      : is_rate((population.flags & MB_POPULATION_RATE) != 0),
        is_listed((population.flags & MB_POPULATION_LISTED) != 0),
        holds_trials((population.flags & MB_POPULATION_TRIALS) != 0),
        strata(population.strata, population.stratum_count),
        units(population.units),
        pilot(population.pilot) {}

  /// The positions in `units` of each stratum's members, in order.
  std::vector<std::vector<std::uint32_t>> members() const {
    std::vector<std::vector<std::uint32_t>> lists(strata.size());
    for (std::uint32_t unit = 0; unit < units.size(); ++unit) lists[units.strata()[unit]].push_back(unit);
    return lists;
  }

  bool is_rate, is_listed, holds_trials;
  std::span<const Stratum> strata;
  Units units, pilot;
};

/// A host that is too old for charts, aims or warnings gets none.
class Findings {
 public:
  explicit Findings(const mb_findings& findings) : findings_(&findings) {}

  void of_stratum(std::size_t stratum, const char* output, double value, const std::string& note = {}) const {
    findings_->figure(findings_->context, static_cast<std::uint32_t>(stratum), output, value, note.c_str());
  }
  void of_all(const char* output, double value, const std::string& note = {}) const {
    of_stratum(MB_STRATUM_ALL, output, value, note);
  }
  void column(const char* table, const char* name, std::span<const double> values) const {
    findings_->column(findings_->context, table, name, values.data(), values.size());
  }
  void chart(const DesignChart& chart) const {
    const mb_design_chart raw{sizeof raw,         chart.name,     chart.title,
                              chart.table,        chart.x_column, chart.lines.data(),
                              chart.lines.size(), chart.x,        chart.y};
    if (MB_HAS(findings_, chart)) findings_->chart(findings_->context, &raw);
  }
  void aim(const std::string& text) const {
    if (MB_HAS(findings_, aim)) findings_->aim(findings_->context, text.c_str());
  }
  void warn(const std::string& text) const {
    if (MB_HAS(findings_, warn)) findings_->warn(findings_->context, text.c_str());
  }

 private:
  const mb_findings* findings_;
};

namespace detail {

template <class Plugin>
concept Allocates = requires {
  &Plugin::allocate;
};
template <class Plugin>
concept Selects = requires {
  &Plugin::select;
};
template <class Plugin>
concept Estimates = requires {
  &Plugin::estimate;
};

template <class Plugin>
constexpr mb_design design_calls() {
  mb_design calls{};
  calls.size = sizeof calls;
  if constexpr (requires { Plugin::flags; }) calls.flags = Plugin::flags;
  if constexpr (requires { Plugin::outputs; }) {
    calls.outputs = Plugin::outputs.data();
    calls.output_count = Plugin::outputs.size();
  }
  if constexpr (Allocates<Plugin>) {
    calls.allocate = [](void* self, const mb_population* population, const mb_findings* findings,
                        mb_message* message) {
      return guarded(message, [&] {
        static_cast<Plugin*>(self)->allocate(Population(*population), Findings(*findings));
      });
    };
  }
  if constexpr (Selects<Plugin>) {
    calls.select = [](const void* self, const mb_population* population, std::uint64_t seed,
                      const mb_sink* sink, mb_message* message) {
      return guarded(message, [&] {
        Random random(seed);
        const std::vector<Pick> picks =
            static_cast<const Plugin*>(self)->select(Population(*population), random);
        sink->write(sink->context, picks.data(), picks.size() * sizeof(Pick));
      });
    };
  }
  if constexpr (Estimates<Plugin>) {
    calls.estimate = [](const void* self, const mb_population* collected, mb_estimate* estimate,
                        const mb_findings* findings, mb_message* message) {
      return guarded(message, [&] {
        *estimate = static_cast<const Plugin*>(self)->estimate(Population(*collected), Findings(*findings));
      });
    };
  }
  return calls;
}

template <class Plugin>
requires Allocates<Plugin> || Selects<Plugin> || Estimates<Plugin>
struct Binding<Plugin> {
  static constexpr std::uint32_t kind = MB_KIND_DESIGN;
  static constexpr mb_design calls = design_calls<Plugin>();
};

}  // namespace detail
}  // namespace mb
