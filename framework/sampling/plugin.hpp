// Populations as the host holds them, and a design plugin's three calls.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/results.hpp"
#include "host/plugins.hpp"

namespace matchbench::survey {

inline constexpr std::size_t most_strata = 1000;

/// As mb_stratum.
struct Stratum {
  std::string name;
  double share = undefined, size = undefined;
  double mean = undefined, variance = undefined, pair_variance = 0;
  double cost = undefined, clusters = undefined;
};

/// As mb_units; an array that is not given is empty.
struct Units {
  std::vector<std::uint32_t> strata;
  std::vector<double> values;
  std::vector<std::vector<std::uint32_t>> clusters;
  std::vector<double> weights;
  std::vector<std::vector<double>> drawn_from;
  std::vector<std::uint8_t> domain;

  std::size_t size() const { return strata.size(); }
  Units subset(std::span<const std::uint32_t> rows) const;
};

struct Population {
  bool is_rate = false;
  std::vector<Stratum> strata;
  Units units, pilot;
};

/// Adds one design's rows and datasets to the results.
struct Output {
  std::string design;
  Results& results;
  double level;  ///< Of intervals.

  void row(const std::string& stratum, const std::string& output, Estimate estimate) const {
    results.designs.push_back({design, stratum, output, std::move(estimate)});
  }
  void row(const std::string& stratum, const std::string& output, double value, std::string note = {}) const {
    row(stratum, output, Estimate{.value = value, .note = std::move(note)});
  }
  /// One of the design's totals so far; null if it has none. Valid until the next row.
  const Estimate* total(const std::string& output) const;
  void warn(const std::string& text) const { results.warnings.push_back("Design `" + design + "`: " + text); }
  void remark(const std::string& text) const {
    results.remarks.push_back("Design `" + design + "`: " + text);
  }
};

/// A call that the plugin lacks or refuses is an InputError.
class Design {
 public:
  Design(const PluginUse& use, std::uint64_t seed) : use_(use), instance_(use, seed) {}

  bool has_flag(std::uint32_t flag) const { return (calls().flags & flag) != 0; }
  bool allocates() const { return calls().allocate != nullptr; }
  bool selects() const { return calls().select != nullptr; }
  bool estimates() const { return calls().estimate != nullptr; }

  void allocate(const Population& population, const Output& output);
  std::vector<mb_pick> select(const Population& population, std::uint64_t seed) const;
  /// The plugin's further figures go to `output`, if it is given.
  mb_estimate estimate(const Population& collected, const Output* output) const;

 private:
  const mb_design& calls() const { return instance_.calls<mb_design>(); }
  void require(bool present, const char* job) const;

  PluginUse use_;
  Instance instance_;
};

}  // namespace matchbench::survey
