#include "report/privacy/privacy.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "report/privacy/redaction.hpp"
#include "report/privacy/small_cohorts.hpp"
#include "report/results/view.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// The comparisons that take in a small cohort, or a group of very few raters.
std::set<std::string> telling_comparisons(const Results& results, const SmallCohorts& small) {
  std::map<std::string, std::set<CohortKey::Term>> terms;
  for (const Dataset& dataset : results.datasets) {
    if (!dataset.keys.contains("comparison")) continue;
    for (const auto& [column, texts] : dataset.texts) {
      for (const std::string& text : texts) {
        const CohortKey key = CohortKey::parse(split_term(text).second);
        terms[dataset.keys.at("comparison")].insert(key.terms.begin(), key.terms.end());
      }
    }
  }
  std::set<std::string> telling;
  for (const auto& [comparison, named] : terms) {
    const auto tested = std::ranges::find(results.findings, comparison, &Finding::name);
    const Finding finding = tested == results.findings.end() ? Finding() : *tested;
    if (small.any_among(named, finding.metric, finding.output)) telling.insert(comparison);
  }
  for (const ComparisonRow& row : results.comparisons) {
    if (row.output == "raters" && row.estimate.value < fewest_people_shown) telling.insert(row.comparison);
  }
  return telling;
}

using Strata = std::set<std::pair<std::string, std::string>>;  ///< Design and stratum.

bool is_head_count(const DesignRow& row) {
  return row.output == "pilot_subjects" || row.output == "drawn" || row.output == "units";
}

/// The strata of very few people, and the next smallest until the overall estimate no longer gives theirs
/// away.
Strata telling_strata(const std::vector<DesignRow>& rows, const SmallCohorts& small) {
  Strata telling;
  std::map<std::string, std::set<std::pair<double, std::string>>> observed;
  for (const DesignRow& row : rows) {
    if (row.stratum == "all") continue;
    const bool few = is_head_count(row) && row.estimate.value < fewest_people_shown;
    if (few || small.contains(row.stratum) || small.is_complement(row.stratum))
      telling.emplace(row.design, row.stratum);
    if (row.output == "units" && row.estimate.value > 0)
      observed[row.design].emplace(row.estimate.value, row.stratum);
  }
  for (const auto& [design, strata] : observed) {
    double people = 0;
    std::size_t hidden = 0;
    for (const auto& [units, stratum] : strata) {
      if (units >= fewest_people_shown && (hidden == 0 || (hidden > 1 && people >= fewest_people_shown)))
        break;
      telling.emplace(design, stratum);
      people += units;
      ++hidden;
    }
  }
  return telling;
}

/// Of such a stratum, only how many there are and should be remains.
void withhold_strata(std::vector<DesignRow>& rows, const Strata& telling, const SmallCohorts& small) {
  std::erase_if(rows, [&](const DesignRow& row) {
    return small.is_personal(row.stratum) ||
           (telling.contains({row.design, row.stratum}) && !is_head_count(row) && row.output != "size");
  });
}

void withhold_rows(Dataset& dataset, const SmallCohorts& small) {
  std::vector<bool> telling(dataset_rows(dataset));
  for (const char* name : {"cohort", "other"}) {
    const auto cohorts = text_column(dataset, name);
    for (std::size_t row = 0; row < cohorts.size(); ++row)
      telling[row] = telling[row] || small.contains(cohorts[row]) || small.is_complement(cohorts[row]);
  }
  if (std::ranges::count(telling, true) == 0) return;
  const auto thin = [&](auto& columns) {
    for (auto& [name, column] : columns) {
      auto all = std::exchange(column, {});
      for (std::size_t row = 0; row < all.size(); ++row) {
        if (!telling[row]) column.push_back(std::move(all[row]));
      }
    }
  };
  thin(dataset.numbers), thin(dataset.texts);
}

/// Letters in place of ids still show that one person is behind many errors.
void letter_people(Dataset& worst, std::vector<std::string>& met) {
  std::map<std::string, std::vector<std::string>> lettered;
  for (std::size_t row = 0; row < dataset_rows(worst); ++row) {
    for (const std::string side : {"probe", "reference"}) {
      const std::string subject = text_at(worst, side + "_subject", row);
      const std::string noun = subject.empty() ? "sample " : "person ";
      const auto place = add_distinct(met, noun + (subject.empty() ? text_at(worst, side, row) : subject));
      lettered[side].push_back(noun + letters_for(place, 'A'));
    }
  }
  worst.texts = std::move(lettered);
}

void count_causes(Dataset& failures, const Redactor& redactor) {
  std::map<std::string, double> counts;
  for (const std::string& cause : text_column(failures, "cause"))
    ++counts[replaced(redactor.message(cause), std::string(withheld_text) + ": ", "")];
  failures.texts.clear();
  for (const auto& [cause, count] : counts) {
    failures.texts["cause"].push_back(cause);
    failures.numbers["failures"].push_back(count);
  }
}

void withhold_datasets(Results& results, const SmallCohorts& small, const std::set<std::string>& comparisons,
                       const Redactor& redactor) {
  std::erase_if(results.datasets, [&](const Dataset& dataset) {
    return small.contains(property(dataset.keys, "cohort")) ||
           small.is_complement(property(dataset.keys, "cohort")) ||
           small.contains(property(dataset.keys, "grouping")) ||
           comparisons.contains(property(dataset.keys, "comparison"));
  });
  std::vector<std::string> met;
  for (Dataset& dataset : results.datasets) {
    if (dataset.kind == "worst") {
      letter_people(dataset, met);
    } else if (dataset.kind == "failures") {
      count_causes(dataset, redactor);
    } else {
      if (!dataset.keys.contains("comparison")) withhold_rows(dataset, small);
      std::erase_if(dataset.texts,
                    [&](const auto& column) { return small.personal_attributes().contains(column.first); });
    }
  }
  if (!small.listed().empty())
    results.datasets.push_back(
        {.kind = "withheld", .texts = {{"cohort", small.listed()}, {"complement", small.complements()}}});
}

std::string unnamed(const std::string& cohort, const SmallCohorts& small) {
  if (!small.is_personal(cohort)) return cohort;
  CohortKey key = CohortKey::parse(cohort);
  for (auto& term : key.terms) term.label = withheld_text;
  return key.name();
}

/// Verdicts stay.
void withhold_evidence(Results& results, const SmallCohorts& small, const std::set<std::string>& comparisons,
                       const Strata& strata) {
  for (RequirementRow& row : results.requirements) {
    const bool sampled = row.system.empty() && strata.contains({row.metric, row.cohort});
    if (!sampled && !small.hides(row.cohort, row.metric, row.output) && !comparisons.contains(row.comparison))
      continue;
    row.value = row.bound = row.opposite_bound = row.errors = row.trials = row.more_subjects = undefined;
    row.note = "the figures are withheld, as they would give away those of fewer than five people";
    row.cohort = unnamed(row.cohort, small);
  }
  const auto hides_a_side = [&](const Finding& finding) {
    return small.hides(finding.first, finding.metric, finding.output) ||
           small.hides(finding.second, finding.metric, finding.output);
  };
  // Without its figures, a gap that is not supported would only say who happened to do worse.
  std::erase_if(results.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::gap && finding.verdict != Verdict::supported && hides_a_side(finding);
  });
  for (Finding& finding : results.findings) {
    const bool compared = finding.kind == FindingKind::comparison && comparisons.contains(finding.name);
    if (!compared && !hides_a_side(finding) && !small.is_personal(finding.first)) continue;
    finding.effect = {.note = finding.effect.note};
    finding.p_adjusted = finding.first_errors = finding.second_errors = undefined;
    for (std::string* cohort : {&finding.first, &finding.second, &finding.cohort, &finding.other_cohort})
      *cohort = unnamed(*cohort, small);
    if (small.is_personal(split_term(finding.term).second)) finding.term = withheld_text;
  }
}

void redact_messages(Results& results, const Redactor& redactor) {
  const auto redact = [&](std::string& text) {
    if (text.find_first_of("`/\n") != std::string::npos) text = redactor.message(text);
  };
  std::ranges::for_each(results.warnings, redact);
  std::ranges::for_each(results.remarks, redact);
  for (auto& system : results.systems) redact(system.failure);
  for (auto& row : results.metrics) redact(row.estimate.note);
  for (auto& row : results.comparisons) redact(row.estimate.note);
  for (auto& row : results.designs) redact(row.estimate.note);
  for (auto& finding : results.findings) redact(finding.effect.note);
  for (auto& row : results.requirements) redact(row.note);
  results.experiment = redactor.experiment();
}

}  // namespace

Results without_identities(Results results) {
  const SmallCohorts small(results);
  const auto comparisons = telling_comparisons(results, small);
  std::erase_if(results.groupings,
                [&](const GroupingInfo& grouping) { return small.is_personal(grouping.name); });
  std::erase_if(results.metrics,
                [&](const MetricRow& row) { return small.hides(row.cohort, row.metric, row.output); });
  std::erase_if(results.comparisons,
                [&](const ComparisonRow& row) { return comparisons.contains(row.comparison); });
  const Strata strata = telling_strata(results.designs, small);
  withhold_strata(results.designs, strata, small);
  withhold_evidence(results, small, comparisons, strata);
  const Redactor redactor(results, small.personal_attributes());
  withhold_datasets(results, small, comparisons, redactor);
  redact_messages(results, redactor);
  results.attachments.clear();
  return results;
}

}  // namespace matchbench
