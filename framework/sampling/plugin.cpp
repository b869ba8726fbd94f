#include "sampling/plugin.hpp"
#include "base/text.hpp"
#include "model/description.hpp"
#include "store/packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace matchbench::sampling {
namespace {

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
    const std::uint32_t flags = (population.is_rate ? MB_POPULATION_RATE : 0) |
                                (population.is_listed ? MB_POPULATION_LISTED : 0) |
                                (population.holds_trials ? MB_POPULATION_TRIALS : 0);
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
  FindingsSink(const Population& population, Output* output) : population_(population), output_(output) {}
  const mb_findings* get() const { return &raw_; }

 private:
  static Output* output_of(void* context) { return static_cast<const FindingsSink*>(context)->output_; }

  static void figure(void* context, std::uint32_t stratum, const char* output, double value,
                     const char* note) {
    const auto& self = *static_cast<const FindingsSink*>(context);
    const auto& strata = self.population_.strata;
    // A population without strata has one named `all`, whose rows would repeat the totals.
    const bool own = stratum < strata.size() && strata[stratum].name != "all";
    if (self.output_ == nullptr || (!own && stratum != MB_STRATUM_ALL)) return;
    self.output_->row(own ? strata[stratum].name : "all", output, value, text_or_empty(note));
  }

  static void column(void* context, const char* table, const char* name, const double* values,
                     std::size_t count) {
    Output* output = output_of(context);
    if (output == nullptr) return;
    auto& datasets = output->results.datasets;
    const Properties keys{{"design", output->info.name}};
    auto found = std::ranges::find_if(
        datasets, [&](const Dataset& set) { return set.kind == table && set.keys == keys; });
    if (found == datasets.end()) found = datasets.insert(found, {table, keys});
    found->numbers[name].assign(values, values + count);
  }

  static void chart(void* context, const mb_design_chart* given) {
    if (output_of(context) == nullptr) return;
    DesignChartInfo& chart = output_of(context)->info.charts.emplace_back();
    chart = {text_or_empty(given->name), text_or_empty(given->title), text_or_empty(given->table),
             text_or_empty(given->x_column)};
    chart.x = axis_info(given->x);
    chart.y = axis_info(given->y);
    for (const auto& line : std::span(given->lines, given->line_count)) {
      chart.columns.push_back(text_or_empty(line.column));
      chart.labels.push_back(text_or_empty(line.label));
    }
  }
  static void aim(void* context, const char* phrase) {
    if (Output* output = output_of(context)) output->info.aim = text_or_empty(phrase);
  }
  static void warn(void* context, const char* sentence) {
    if (Output* output = output_of(context)) output->warn(text_or_empty(sentence));
  }

  const Population& population_;
  Output* output_;
  mb_findings raw_{sizeof(mb_findings), this, figure, column, chart, aim, warn};
};

}  // namespace

void Design::describe(Output& output) const {
  for (const auto& own : std::span(calls().outputs, calls().output_count)) output.describe(own);
}

void Design::require(bool present, const char* job) const {
  if (!present) throw InputError(fmt::format("design `{}` does not {}", use_.plugin.name, job), use_.where);
}

void Design::allocate(const Population& population, Output& output) {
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
  auto picks = unpack_array<mb_pick>(bytes);
  if (std::ranges::any_of(picks, [&](const mb_pick& pick) { return pick.unit >= population.units.size(); })) {
    throw std::runtime_error(
        fmt::format("design `{}` drew a unit that is not in the frame", use_.plugin.name));
  }
  return picks;
}

mb_estimate Design::estimate(const Population& collected, Output* output) const {
  require(estimates(), "estimate from a sample");
  mb_estimate estimate{undefined, undefined, undefined};
  mb_message message{};
  instance_.check(calls().estimate(instance_.self(), PopulationView(collected).get(), &estimate,
                                   FindingsSink(collected, output).get(), &message),
                  message);
  return estimate;
}

}  // namespace matchbench::sampling
