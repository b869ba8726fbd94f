#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/conformance/conformance.hpp"
#include "host/matcher.hpp"
#include "store/packing.hpp"

namespace matchbench {
namespace {

/// Everything that a design gave for one made-up frame: two strata of `each` units in clusters of up to ten.
class DesignTrial {
 public:
  DesignTrial(const PluginUse& use, std::uint32_t each) : design_(use, 0) {
    const std::uint32_t cluster_size = std::min(each, 10U);
    for (std::uint32_t unit = 0; unit < 2 * each; ++unit) {
      strata_.push_back(unit / each);
      clusters_[0].push_back(unit / cluster_size);
      clusters_[1].push_back(unit);
      values_.push_back(unit % 5 == 0 ? 0 : 1);
    }
    const auto size = static_cast<double>(each);
    const double clusters = size / cluster_size;
    const std::array<mb_stratum, 2> strata{
        {{"first", 0.5, size, 0.8, 0.16, 0, 1, clusters}, {"second", 0.5, size, 0.8, 0.16, 0, 1, clusters}}};
    const std::array stages{clusters_[0].data(), clusters_[1].data()};
    mb_units units{sizeof(mb_units), strata_.size(), strata_.data(),
                   values_.data(),   stages.data(),  stages.size()};
    const mb_population population{
        sizeof(mb_population), MB_POPULATION_RATE, strata.data(), 2, &units, &units};
    plan_and_draw(population);
    const std::vector<double> weights(units.count, 2);
    const std::array<std::vector<double>, 2> pools{std::vector(units.count, 2 * clusters),
                                                   std::vector(units.count, size / clusters)};
    const std::array drawn_from{pools[0].data(), pools[1].data()};
    units.weights = weights.data();
    units.drawn_from = drawn_from.data();
    estimate(population);
  }

  const std::string& record() const { return record_.bytes(); }

 private:
  static void record_text(void* context, const char* text) {
    static_cast<DesignTrial*>(context)->record_.text(text);
  }

  mb_findings findings() {
    return {
        sizeof(mb_findings),
        this,
        [](void* context, std::uint32_t stratum, const char* output, double value, const char* note) {
          auto& self = *static_cast<DesignTrial*>(context);
          self.record_.value(stratum).text(output).value(value);
          self.sound_ &= (stratum < 2 || stratum == MB_STRATUM_ALL) &&
                         (!std::isnan(value) || (note != nullptr && *note != '\0'));
        },
        [](void* context, const char* /*table*/, const char* name, const double* values, std::size_t count) {
          static_cast<DesignTrial*>(context)->record_.text(name).array(std::span(values, count));
        },
        [](void* context, const mb_design_chart* chart) {
          static_cast<DesignTrial*>(context)->record_.text(chart->name);
        },
        record_text,
        record_text};
  }

  void settle(mb_status status) const {
    design_.check(status, message_);
    Checklist::require(sound_, "a figure is for an unknown stratum, or undefined with no note");
  }

  void plan_and_draw(const mb_population& population) {
    const auto& calls = design_.calls<mb_design>();
    const mb_findings found = findings();
    if (calls.allocate != nullptr) settle(calls.allocate(design_.self(), &population, &found, &message_));
    if (calls.select == nullptr) return;
    std::string written;
    const mb_sink sink = sink_into(written);
    settle(calls.select(design_.self(), &population, 1, &sink, &message_));
    for (const mb_pick& pick : unpack_array<mb_pick>(written)) {
      Checklist::require(pick.unit < strata_.size(), "it picked a unit that is not in the frame");
      record_.value(pick.unit).value(pick.list).value(pick.block).value(pick.weight);
    }
  }

  void estimate(const mb_population& collected) {
    const auto call = design_.calls<mb_design>().estimate;
    if (call == nullptr) return;
    const mb_findings found = findings();
    mb_estimate estimated{};
    settle(call(design_.self(), &collected, &estimated, &found, &message_));
    record_.value(estimated);
  }

  Instance design_;
  std::vector<std::uint32_t> strata_;
  std::array<std::vector<std::uint32_t>, 2> clusters_;
  std::vector<double> values_;
  mb_message message_{};
  Packer record_;
  bool sound_ = true;
};

}  // namespace

void check_design(const PluginUse& use, Checklist& list) {
  constexpr std::uint32_t each = 500;
  std::string first;
  const Stopwatch watch;
  if (!list.check("plans, draws and estimates", [&] { first = DesignTrial(use, each).record(); })) return;
  const double seconds = watch.seconds();
  list.survives("strata of one unit", [&] { const DesignTrial trial(use, 1); });
  list.check("repeats all of it for the same seed",
             [&] { Checklist::require(DesignTrial(use, each).record() == first, "a second try differed"); });
  list.note(fmt::format("{:.3g} ms for a frame of {} units", 1e3 * seconds, 2 * each));
}

}  // namespace matchbench
