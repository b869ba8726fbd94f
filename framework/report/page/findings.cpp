#include "report/page/findings.hpp"

#include <algorithm>
#include <cmath>

#include "matchbench/rate.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// A figure with its interval, and its errors if `errors` names them.
std::string evidence_text(const ResultsView& view, const std::string& system, Measure measure) {
  const auto& estimate = *view.find(system, "all", measure);
  auto text = measure_label(measure) + ": " + value_text(estimate.value, measure);
  if (const auto interval = interval_text(estimate, measure); !interval.empty())
    text += ", interval " + interval;
  if (const auto counts = counts_text(view, system, "all", measure); !counts.empty())
    text += " (" + counts + ")";
  return capitalised(text) + (estimate.note.empty() ? "." : "; " + estimate.note + ".");
}

Html accuracy_sentence(const ResultsView& view, const std::string& system, Measure measure) {
  const double value = view.find(system, "all", measure)->value;
  const double fmr = view.value(system, "all", measure.metric->name, "fmr");
  if (measure.output->name == "fnmr" && !std::isnan(fmr)) {
    return html(
        "The system <b>{}</b> rejects <b>{}</b> of same-person pairs at a threshold where it accepts {} of "
        "different-person pairs.",
        system, percent_text(value), percent_text(fmr));
  }
  return html("For the system <b>{}</b>, {} is <b>{}</b>.", system, measure_label(measure),
              value_text(value, measure));
}

/// Those with the figure that were evaluated on other pairs than `leader`, and so not ranked with it.
std::vector<std::string> unranked_systems(const ResultsView& view, const std::string& leader,
                                          Measure measure) {
  auto systems = view.systems();
  std::erase_if(systems, [&](const std::string& system) {
    const auto same = [&](const char* pairs) {
      return view.value(system, "all", "counts", pairs) == view.value(leader, "all", "counts", pairs);
    };
    return view.find(system, "all", measure) == nullptr || (same("mated") && same("non_mated"));
  });
  return systems;
}

Html leader_finding(const ResultsView& view, Measure measure) {
  for (const auto* best :
       view.datasets("best", {{"metric", measure.metric->name}, {"output", measure.output->name}})) {
    const auto leader = text_at(*best, "system", 0);
    if (text_at(*best, "cohort", 0) != "all" || view.find(leader, "all", measure) == nullptr) continue;
    const auto lead = magnitude(estimate_at(*best, "difference", 0));
    const auto rival = text_at(*best, "runner_up", 0);
    const auto verdict =
        lead.low > 0      ? html("It comes first, and the data supports its lead over the next, {}.", rival)
        : lead.value == 0 ? html("It is level with {}.", rival)
        : std::isnan(lead.low) ? html("It comes first, before {}, but that lead was not tested.", rival)
                               : html("It comes first, but the data cannot resolve its lead over {}.", rival);
    return finding("Accuracy",
                   html("{} {}{}", accuracy_sentence(view, leader, measure), verdict,
                        around(listed(unranked_systems(view, leader, measure)),
                               " Not ranked, because their pairs differ: {}.")),
                   html("{} Among the systems with this figure on the same pairs, it leads by {}.",
                        evidence_text(view, leader, measure), difference_text(lead, measure)));
  }
  return {};
}

/// The clearest row of a `gaps` dataset.
struct ClearestGap {
  std::string system, higher, lower;
  Measure measure;
  Estimate difference;
  double p_holm;
  std::pair<std::ptrdiff_t, double> rank;  ///< Featured measures first, then the smallest p.
};

std::vector<ClearestGap> clearest_of_grouping(const ResultsView& view, const std::string& grouping) {
  const auto featured = view.featured();
  std::vector<ClearestGap> gaps;
  for (const auto* set : view.datasets("gaps", {{"grouping", grouping}})) {
    const auto measure = view.measure(property(set->keys, "metric"), property(set->keys, "output"));
    const auto p = number_column(*set, "p");
    const auto least = std::ranges::min_element(p, {}, [](double one) { return std::isnan(one) ? 2 : one; });
    if (measure.metric == nullptr || least == p.end() || std::isnan(*least)) continue;
    const auto row = static_cast<std::size_t>(least - p.begin());
    const auto place = std::ranges::find(featured, measure.metric, &Measure::metric) - featured.begin();
    gaps.push_back({property(set->keys, "system"),
                    text_at(*set, "cohort", row),
                    text_at(*set, "other", row),
                    measure,
                    estimate_at(*set, "difference", row),
                    number_at(*set, "p_holm", row),
                    {place, *least}});
  }
  std::ranges::stable_sort(gaps, {}, &ClearestGap::rank);
  return gaps;
}

std::vector<std::string> systems_with(const ResultsView& view, const std::vector<ClearestGap>& gaps) {
  auto systems = view.systems();
  std::erase_if(systems, [&](const auto& system) {
    return std::ranges::count(gaps, system, &ClearestGap::system) == 0;
  });
  return systems;
}

Html gap_sides(const ResultsView& view, const ClearestGap& gap) {
  const auto side = [&](const std::string& cohort) {
    return value_text(view.value(gap.system, cohort, gap.measure.metric->name, gap.measure.output->name),
                      gap.measure);
  };
  return html("{} for <b>{}</b> against {} for <b>{}</b>", side(gap.higher), cohort_label(gap.higher),
              side(gap.lower), cohort_label(gap.lower));
}

Html supported_gap(const ResultsView& view, const std::string& grouping,
                   const std::vector<ClearestGap>& gaps) {
  const auto& gap = gaps[0];
  auto others = systems_with(view, gaps);
  std::erase(others, gap.system);
  const auto& output = gap.measure.output->name;
  const auto what = output == "fnmr"  ? "how often it rejects the same person"
                    : output == "fmr" ? "how often it accepts different people"
                                      : output_label(output);
  auto threshold = threshold_label(*gap.measure.metric);
  if (gap.measure.metric->threshold_from != "cohort")
    threshold = replaced(threshold, "at FMR", "at an overall FMR of");
  auto detail = fmt::format("{}: a gap of {}; {}.", capitalised(measure_label(gap.measure)),
                            difference_text(gap.difference, gap.measure), holm_text(gap.p_holm));
  if (!others.empty())
    detail +=
        fmt::format(" The data also supports a gap in {} for {}.", output_label(output), listed(others));
  return finding("Supported",
                 html("The system <b>{}</b> differs by {} in {}: {}{}.", gap.system, grouping, what,
                      gap_sides(view, gap), around(threshold, ", {}")),
                 detail);
}

Html unresolved_gap(const ResultsView& view, const std::string& grouping,
                    const std::vector<ClearestGap>& gaps) {
  const auto& gap = gaps[0];
  const auto systems = systems_with(view, gaps);
  return finding(
      "Unresolved",
      html("{} cannot resolve a gap by {} for {}. That does not show that there is none.",
           view.results().comparisons.empty()
               ? "The data"
               : "A search of all gaps, which is stricter than the comparisons above,",
           grouping,
           systems.size() > 2 && systems == view.systems() ? "any of the systems" : listed(systems)),
      html("For {}, {} is {}: a gap of {}{}.", gap.system, measure_label(gap.measure), gap_sides(view, gap),
           difference_text(gap.difference, gap.measure),
           gap.difference.low > 0 ? ", which could be chance among the many gaps examined" : ""));
}

void add_grouping_findings(const ResultsView& view, const GroupingInfo& grouping, Html& items,
                           Html& unresolved) {
  auto gaps = clearest_of_grouping(view, grouping.name);
  const auto label = grouping_label(grouping.name);
  std::vector<std::string> outputs;
  std::vector<std::string> uneven_systems;
  std::map<std::string, std::vector<ClearestGap>> supported;
  for (const auto& gap : gaps) {
    if (!is_supported(view, gap.p_holm)) continue;
    add_distinct(outputs, gap.measure.output->name);
    add_distinct(uneven_systems, gap.system);
    supported[gap.measure.output->name].push_back(gap);
  }
  std::vector<std::string> told;
  for (const auto& output : outputs) {
    // AUC, EER and the like mostly repeat the two error rates, so they are told only for further systems.
    auto& found = supported[output];
    if (output != "fnmr" && output != "fmr") {
      std::erase_if(found, [&](const ClearestGap& gap) { return std::ranges::count(told, gap.system) > 0; });
    }
    if (!found.empty()) items += supported_gap(view, label, found);
    for (const auto& gap : found) add_distinct(told, gap.system);
  }
  std::erase_if(gaps,
                [&](const ClearestGap& gap) { return std::ranges::count(uneven_systems, gap.system) > 0; });
  if (!gaps.empty()) unresolved += unresolved_gap(view, label, gaps);
}

Html unresolvable_fmr(const ResultsView& view, const MetricInfo& metric) {
  const double target = mb::parse_number<double>(property(metric.options, "fmr")).value_or(0);
  if (target <= 0) return {};
  const double needed = std::ceil(1 / target - 1e-6);
  std::vector<std::string> places;
  std::vector<std::string> cohorts;
  const bool featured = std::ranges::count(view.featured(), &metric, &Measure::metric) > 0;
  for (const auto& system : view.systems()) {
    const auto short_of_pairs = [&](const std::string& cohort) {
      return view.find(system, cohort, metric.name, "fmr") != nullptr &&
             view.value(system, cohort, "counts", "non_mated") < needed;
    };
    if (short_of_pairs("all")) {
      add_distinct(places, system);
    } else if (metric.threshold_from == "cohort" && featured) {
      for (const auto& cohort : view.cohorts()) {
        if (short_of_pairs(cohort)) add_distinct(cohorts, cohort_label(cohort));
      }
    }
  }
  if (!cohorts.empty())
    places.push_back((cohorts.size() > 1 ? "the cohorts " : "the cohort ") + listed(cohorts));
  if (places.empty()) return {};
  return finding(
      "Too few pairs", html("An FMR of {} cannot be resolved for {}.", short_percent(target), listed(places)),
      html("It takes {} non-mated pairs to allow one false match, and {} for a steady figure. The counts "
           "under <code>{}</code> are those at no false matches.",
           number_text(needed), number_text(std::ceil(30 / target - 1e-6)), metric.name));
}

}  // namespace

Html finding(const std::string& tag, const Html& sentence, const Html& detail) {
  return html("<li><span class=\"tag{}\">{}</span><p>{}{}</p>\n", tag == "Supported" ? " supported" : "", tag,
              sentence, around(detail, "<small>{}</small>"));
}

bool is_supported(const ResultsView& view, double p_holm) {
  return p_holm < 1 - (std::isnan(view.results().level) ? 0.95 : view.results().level);
}

Estimate magnitude(const Estimate& difference) {
  return difference.value < 0 ? Estimate{-difference.value, -difference.high, -difference.low} : difference;
}

std::string difference_text(const Estimate& difference, Measure measure) {
  const auto text = [&](double value) { return number_text(is_rate(measure) ? 100 * value : value, 3); };
  auto words = text(difference.value);
  if (is_rate(measure)) words += words == "1" ? " percentage point" : " percentage points";
  if (std::isnan(difference.low + difference.high)) return words;
  return fmt::format("{} (interval {} to {})", words, text(difference.low), text(difference.high));
}

Html accuracy_findings(const ResultsView& view) {
  for (const auto measure : view.featured()) {
    if (auto leader = leader_finding(view, measure); !leader.empty()) return leader;
    Html items;
    std::size_t count = 0;
    for (const auto& system : view.systems()) {
      if (std::isnan(view.value(system, "all", measure.metric->name, measure.output->name)) || ++count > 4)
        continue;
      items +=
          finding("Accuracy", accuracy_sentence(view, system, measure), evidence_text(view, system, measure));
    }
    if (count > 0) return items;
  }
  return {};
}

Html gap_findings(const ResultsView& view) {
  if (view.results().replicates == 0 && view.cohorts().size() > 2) {
    return finding("Untested",
                   "No intervals were computed, so this report cannot say which gaps between cohorts are "
                   "more than chance.");
  }
  Html items;
  Html unresolved;
  for (const auto& grouping : view.results().groupings)
    add_grouping_findings(view, grouping, items, unresolved);
  return items += unresolved;
}

Html limit_findings(const ResultsView& view) {
  Html items;
  for (const auto& metric : view.results().metric_infos) items += unresolvable_fmr(view, metric);
  std::vector<std::string> failures;
  for (const auto& system : view.systems()) {
    const double failed = view.value(system, "all", "counts", "failed_mated") +
                          view.value(system, "all", "counts", "failed_non_mated");
    if (failed > 0) failures.push_back(fmt::format("{} ({})", system, counted(failed, "pair")));
  }
  if (failures.empty()) return items;
  return items += finding("Failures", html("Some comparisons gave no score: {}.", listed(failures)),
                          "They count as rejected, and stay in every total.");
}

}  // namespace matchbench
