#include "comparisons/adjustment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace matchbench {
namespace {

double trials_of(const Figure& figure) {
  return static_cast<double>(figure.trials > 0 ? figure.trials : figure.subjects);
}

/// Each cohort's figures in the strata where both have one, with weights that sum to 1.
struct CommonStrata {
  CommonStrata(const ComparisonSpec& spec, const FigureFinder& figures) {
    std::map<std::vector<std::string>, std::array<ContrastTerm, 2>> strata;
    for (std::size_t side = 0; side < 2; ++side) {
      const CohortKey cohort = CohortKey::parse(spec.cohorts[side].name);
      auto attributes = cohort.attributes();
      for (const AttributeName& attribute : spec.adjust_for) attributes.push_back(attribute.name);
      for (const auto& [labels, figure] : figures.across(spec.systems[0], attributes, spec.value)) {
        const auto held = labels.begin() + std::ssize(cohort.terms);
        if (!std::ranges::equal(std::span(labels.begin(), held), cohort.labels()) ||
            !std::isfinite(figure->estimate.value))
          continue;
        CohortKey key;
        for (std::size_t i = 0; i < labels.size(); ++i) key.terms.push_back({attributes[i], labels[i]});
        strata[{held, labels.end()}].at(side) = {figure, 1, '`' + key.name() + '`'};
      }
    }
    std::erase_if(strata, [](const auto& entry) {
      return entry.second[0].figure == nullptr || entry.second[1].figure == nullptr;
    });
    const auto pooled = [](const auto& both) {
      return trials_of(*both[0].figure) + trials_of(*both[1].figure);
    };
    for (const auto& entry : strata) trials += pooled(entry.second);
    for (const auto& [labels, both] : strata) {
      for (std::size_t side = 0; side < 2; ++side)
        sides.at(side).push_back({both.at(side).figure, pooled(both) / trials, both.at(side).name});
    }
    if (!strata.empty()) return;
    static const Figure none{{.note = "the two cohorts have no stratum in common"}};
    sides.fill({{&none, 1, "the adjusted figure"}});
  }

  std::array<std::vector<ContrastTerm>, 2> sides;
  double trials = 0;
};

Estimate adjusted_figure(std::span<const ContrastTerm> strata, double level) {
  const bool proportions = std::ranges::all_of(strata, [](const ContrastTerm& stratum) {
    return stratum.figure->uncertainty.shape == Uncertainty::Shape::proportion &&
           stratum.figure->estimate.sided == Sided::both;
  });
  return proportions ? weighted_proportion(strata, level) : Contrast(strata, true).difference(level);
}

}  // namespace

Contrast adjusted_contrast(const ComparisonSpec& spec, const FigureFinder& figures) {
  const CommonStrata strata(spec, figures);
  std::vector<ContrastTerm> terms = strata.sides[0];
  for (const auto& [figure, weight, name] : strata.sides[1]) terms.push_back({figure, -weight, name});
  return Contrast(terms, true);
}

void write_adjustment(const ComparisonWriter& out) {
  const CommonStrata strata(out.spec, out.figures);
  const auto whole = contrast_terms(out.spec, out.figures);
  out.row("difference", "unadjusted", Contrast(whole).difference(out.level()));
  out.number("difference", "share_covered",
             strata.trials / (trials_of(*whole[0].figure) + trials_of(*whole[1].figure)),
             "the cohorts have no trials");
  for (std::size_t side = 0; side < 2; ++side)
    out.row(out.spec.cohorts[side].name, "adjusted", adjusted_figure(strata.sides.at(side), out.level()));
}

}  // namespace matchbench
