// Made-up samples with subjects and attributes, paired as a grid or as a list.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "matchbench/random.hpp"
#include "protocol/cohorts.hpp"

namespace matchbench {

enum class PairShape { grid, one_set, list };

/// Each has a subject out of 25, and the attributes `race`, `sex` and `site` of that subject.
inline std::shared_ptr<const Samples> labelled_samples(const std::string& side, std::size_t count,
                                                       mb::Random& random) {
  Samples samples{.count = count};
  std::vector<std::vector<std::string>> columns(4);
  for (std::size_t row = 0; row < count; ++row) {
    const std::uint64_t subject = random.below(25);
    samples.ids.push_back(side + std::to_string(row));
    std::size_t column = 0;
    for (const std::uint64_t label : {subject, subject % 3, subject / 3 % 2, subject / 2})
      columns[column++].push_back(std::to_string(label));
  }
  samples.subjects = Labels::of(columns[0]);
  samples.attributes = {
      {"race", Labels::of(columns[1])}, {"sex", Labels::of(columns[2])}, {"site", Labels::of(columns[3])}};
  return std::make_shared<const Samples>(std::move(samples));
}

inline std::shared_ptr<const Pairs> labelled_pairs(PairShape shape, std::size_t count, mb::Random& random) {
  Pairs pairs{.probes = labelled_samples("p", count, random),
              .listed = shape == PairShape::list,
              .one_set = shape == PairShape::one_set};
  pairs.references = pairs.one_set ? pairs.probes : labelled_samples("r", count + 11, random);
  for (std::uint32_t probe = 0; pairs.listed && probe < count; ++probe) {
    for (std::uint32_t reference = probe % 3; reference < pairs.references->count; reference += 3) {
      pairs.probe.push_back(probe);
      pairs.reference.push_back(reference);
    }
  }
  return std::make_shared<const Pairs>(std::move(pairs));
}

/// By race, site, the probe's sex, and race with sex; with FMR matrices. With `yoked`, the sexes must agree.
inline Cohorts labelled_cohorts(std::shared_ptr<const Pairs> pairs, bool yoked) {
  const std::vector<AttributeName> yoke(yoked ? 1 : 0, {"sex"});
  return {
      std::make_shared<const Roster>(std::move(pairs), yoke, Split(), 1),
      {.groupings = {{{"race"}}, {{"site"}}, {{"probe.sex"}}, {{"race"}, {"sex"}}}, .fmr_matrices = true}};
}

template <class Visit>
void for_each_cell(const Pairs& pairs, const Visit& visit) {
  for (Cell cell{0, 0}; cell.row < pairs.rows(); ++cell.row) {
    for (cell.column = pairs.one_set ? cell.row + 1 : 0; cell.column < pairs.columns(); ++cell.column)
      visit(cell);
  }
}

}  // namespace matchbench
