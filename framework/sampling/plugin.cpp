#include "sampling/plugin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <ranges>

namespace matchbench::survey {
namespace {

template <class Item>
std::vector<Item> picked_items(const std::vector<Item>& items, std::span<const std::uint32_t> rows) {
  std::vector<Item> chosen(items.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = items[rows[i]];
  return chosen;
}

template <class Item>
const Item* data_or_null(const std::vector<Item>& items) {
  return items.empty() ? nullptr : items.data();
}

class UnitsView {
 public:
  explicit UnitsView(const Units& units) {
    for (const auto& stage : units.clusters) clusters_.push_back(stage.data());
    for (const auto& stage : units.drawn_from) drawn_from_.push_back(stage.data());
    raw_ = {sizeof raw_,
            units.size(),
            units.strata.data(),
            data_or_null(units.values),
            clusters_.data(),
            clusters_.size(),
            data_or_null(units.weights),
            data_or_null(drawn_from_),
            data_or_null(units.domain)};
  }
  const mb_units* get() const { return raw_.count > 0 ? &raw_ : nullptr; }

 private:
  std::vector<const std::uint32_t*> clusters_;
  std::vector<const double*> drawn_from_;
  mb_units raw_{};
};

class PopulationView {
 public:
  explicit PopulationView(const Population& population) : units_(population.units), pilot_(population.pilot) {
    for (const Stratum& s : population.strata) {
      strata_.push_back(
          {s.name.c_str(), s.share, s.size, s.mean, s.variance, s.pair_variance, s.cost, s.clusters});
    }
    const std::uint32_t flags = population.is_rate ? MB_POPULATION_RATE : 0;
    raw_ = {sizeof raw_, flags, strata_.data(), strata_.size(), units_.get(), pilot_.get()};
  }
  const mb_population* get() const { return &raw_; }

 private:
  std::vector<mb_stratum> strata_;
  UnitsView units_, pilot_;
  mb_population raw_{};
};

/// Passes a plugin's findings on to an Output, or drops them if there is none.
class FindingsSink {
 public:
  FindingsSink(const Population& population, const Output* output)
      : population_(population), output_(output) {}
  const mb_findings* get() const { return &raw_; }

 private:
  static void figure(void* context, std::uint32_t stratum, const char* output, double value,
                     const char* note) {
    const auto& self = *static_cast<const FindingsSink*>(context);
    const auto& strata = self.population_.strata;
    // A population without strata has one named `all`, whose rows would repeat the totals.
    const bool own = stratum < strata.size() && strata[stratum].name != "all";
    if (self.output_ == nullptr || (!own && stratum != MB_STRATUM_ALL)) return;
    self.output_->row(own ? strata[stratum].name : "all", output, value, note != nullptr ? note : "");
  }

  static void column(void* context, const char* table, const char* name, const double* values,
                     std::size_t count) {
    const Output* output = static_cast<const FindingsSink*>(context)->output_;
    if (output == nullptr) return;
    auto& datasets = output->results.datasets;
    const Properties keys{{"design", output->design}};
    auto found = std::ranges::find_if(
        datasets, [&](const Dataset& set) { return set.kind == table && set.keys == keys; });
    if (found == datasets.end()) found = datasets.insert(found, {table, keys});
    found->numbers[name].assign(values, values + count);
  }

  const Population& population_;
  const Output* output_;
  mb_findings raw_{sizeof(mb_findings), this, figure, column};
};

}  // namespace

Units Units::subset(std::span<const std::uint32_t> rows) const {
  Units chosen{.strata = picked_items(strata, rows),
               .values = picked_items(values, rows),
               .weights = picked_items(weights, rows)};
  for (const auto& stage : clusters) chosen.clusters.push_back(picked_items(stage, rows));
  for (const auto& stage : drawn_from) chosen.drawn_from.push_back(picked_items(stage, rows));
  return chosen;
}

const Estimate* Output::total(const std::string& output) const {
  for (const DesignRow& row : results.designs | std::views::reverse) {
    if (row.design == design && row.stratum == "all" && row.output == output) return &row.estimate;
  }
  return nullptr;
}

void Design::require(bool present, const char* job) const {
  if (!present) throw InputError(fmt::format("design `{}` does not {}", use_.plugin.name, job), use_.where);
}

void Design::allocate(const Population& population, const Output& output) {
  require(allocates(), "plan a sample");
  mb_message message{};
  instance_.check(calls().allocate(instance_.self(), PopulationView(population).get(),
                                   FindingsSink(population, &output).get(), &message),
                  message);
}

std::vector<mb_pick> Design::select(const Population& population, std::uint64_t seed) const {
  require(selects(), "draw from a frame");
  std::string bytes;
  const mb_sink sink = sink_into(bytes);
  mb_message message{};
  instance_.check(calls().select(instance_.self(), PopulationView(population).get(), seed, &sink, &message),
                  message);
  std::vector<mb_pick> picks(bytes.size() / sizeof(mb_pick));
  if (!picks.empty()) std::memcpy(picks.data(), bytes.data(), picks.size() * sizeof(mb_pick));
  if (std::ranges::any_of(picks, [&](const mb_pick& pick) { return pick.unit >= population.units.size(); })) {
    throw std::runtime_error(
        fmt::format("design `{}` drew a unit that is not in the frame", use_.plugin.name));
  }
  return picks;
}

mb_estimate Design::estimate(const Population& collected, const Output* output) const {
  require(estimates(), "estimate from a sample");
  mb_estimate estimate{undefined, undefined, undefined};
  mb_message message{};
  instance_.check(calls().estimate(instance_.self(), PopulationView(collected).get(), &estimate,
                                   FindingsSink(collected, output).get(), &message),
                  message);
  return estimate;
}

}  // namespace matchbench::survey
