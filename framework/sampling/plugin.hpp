// A design plugin's three calls.
#pragma once

#include <cstdint>
#include <vector>

#include "host/plugins.hpp"
#include "sampling/output.hpp"
#include "sampling/population.hpp"

namespace matchbench::sampling {

/// A call that the plugin lacks or refuses is an InputError.
class Design {
 public:
  Design(const PluginUse& use, std::uint64_t seed) : use_(use), instance_(use, seed) {}

  bool has_flag(std::uint32_t flag) const { return (calls().flags & flag) != 0; }
  bool allocates() const { return calls().allocate != nullptr; }
  bool selects() const { return calls().select != nullptr; }
  bool estimates() const { return calls().estimate != nullptr; }

  void describe(Output& output) const;
  void allocate(const Population& population, Output& output);
  std::vector<mb_pick> select(const Population& population, std::uint64_t seed) const;
  /// The plugin's further figures go to `output`, if it is given.
  mb_estimate estimate(const Population& collected, Output* output) const;

 private:
  const mb_design& calls() const { return instance_.calls<mb_design>(); }
  void require(bool present, const char* job) const;

  PluginUse use_;
  Instance instance_;
};

}  // namespace matchbench::sampling
