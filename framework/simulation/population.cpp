#include "simulation/population.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "matchbench/simulated.hpp"

namespace matchbench {
namespace {

using mb::simulated::Features;

/// The sum of one direction for each label, so cohorts that share a label resemble each other.
Features cohort_centre(const SimulatedCohort& cohort, std::uint64_t seed) {
  Features centre{};
  if (cohort.labels.empty()) mb::simulated::add_noise(centre, 1, seed);
  for (const auto& [attribute, label] : cohort.labels) {
    mb::simulated::add_noise(centre, 1, mb::subseed(mb::subseed(seed, attribute), label));
  }
  const double scale = std::sqrt(cohort.likeness * static_cast<double>(centre.size()) /
                                 mb::simulated::likeness(centre, centre));
  for (float& feature : centre) feature *= static_cast<float>(scale);
  return centre;
}

/// The text that follows an mb::simulated::Face.
std::string label_lines(const PopulationSpec& spec, const SimulatedCohort& own) {
  std::set<std::string> lines;
  for (const SimulatedCohort& cohort : spec.cohorts) {
    for (const auto& [attribute, label] : cohort.labels) {
      const auto mine = own.labels.find(attribute);
      const bool has = mine != own.labels.end() && mine->second == label;
      lines.insert(fmt::format("{}{}={}\n", has ? '+' : '-', attribute, label));
    }
  }
  return std::accumulate(lines.begin(), lines.end(), std::string("\n"));
}

class PopulationBuilder {
 public:
  PopulationBuilder(const PopulationSpec& spec, std::uint64_t seed) : spec_(spec), seed_(seed) {}

  void add_cohort(std::size_t position) {
    const SimulatedCohort& cohort = spec_.cohorts[position];
    const Features centre = cohort_centre(cohort, seed_);
    const std::string lines = label_lines(spec_, cohort);
    for (std::uint64_t subject = 0; subject < cohort.subjects; ++subject) {
      add_subject(cohort, centre, lines, mb::Random(mb::subseed(mb::subseed(seed_, position), subject)));
    }
  }

  Samples finish() {
    samples_.count = samples_.ids.size();
    samples_.rows.resize(samples_.count);
    std::iota(samples_.rows.begin(), samples_.rows.end(), 0U);
    for (const auto& [attribute, labels] : columns_) samples_.attributes[attribute] = Labels::of(labels);
    return std::move(samples_);
  }

 private:
  void add_subject(const SimulatedCohort& cohort, Features identity, const std::string& lines,
                   mb::Random random) {
    const auto code = static_cast<std::uint32_t>(samples_.subjects.names.size());
    const std::string& subject =
        samples_.subjects.names.own().emplace_back(fmt::format("sim{:05}", code + 1));
    mb::simulated::add_noise(identity, std::sqrt(1 - cohort.likeness), random.bits());
    const double noise = cohort.noise * std::exp(spec_.subject_spread * random.normal());
    Properties labels = cohort.labels;
    for (const auto& [attribute, min, max] : cohort.ranges) {
      labels[attribute] = std::to_string(min + random.below(max - min + 1));
    }
    const std::uint64_t count = cohort.samples * std::max<std::size_t>(spec_.conditions.size(), 1);
    for (std::uint64_t sample = 0; sample < count; ++sample) {
      mb::simulated::Face face{
          .seed = random.bits(), .other_race_effect = spec_.other_race_effect, .features = identity};
      mb::simulated::add_noise(face.features, noise, random.bits());
      samples_.contents.push_back(std::string(reinterpret_cast<const char*>(&face), sizeof face) + lines);
      samples_.ids.push_back(fmt::format("{}_{}", subject, sample + 1));
      samples_.subjects.codes.push_back(code);
      if (!spec_.conditions.empty()) labels[spec_.condition] = spec_.conditions[sample / cohort.samples];
      for (const auto& [attribute, label] : labels) columns_[attribute].push_back(label);
    }
  }

  const PopulationSpec& spec_;
  std::uint64_t seed_;
  Samples samples_;
  std::map<std::string, std::vector<std::string>> columns_;
};

}  // namespace

Samples simulate_population(const PopulationSpec& spec, std::uint64_t seed) {
  PopulationBuilder builder(spec, mb::subseed(seed, "population"));
  for (std::size_t cohort = 0; cohort < spec.cohorts.size(); ++cohort) builder.add_cohort(cohort);
  return builder.finish();
}

}  // namespace matchbench
