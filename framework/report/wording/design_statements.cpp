// Whom to recruit, and what a sample says.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/wording/clauses.hpp"
#include "report/wording/designs.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_strata_told = 6;

Statement design_statement(const DesignView& design, const char* tag, const Phrase& text) {
  const std::string& name = design.info->name;
  return {.tag = tag,
          .text = phrase("{}: {}.", strong(design.title), text),
          .finding = {.kind = FindingKind::design, .first = name, .name = name}};
}

Phrase estimate_phrase(const DesignView& design, const std::string& output, const Estimate& estimate) {
  const auto interval = design.interval(output, estimate);
  return strong(design.text(output, estimate.value)) +=
         (interval.empty() ? "" : " (interval " + interval + ")");
}

Statement plan_statement(const DesignView& design) {
  std::vector<Phrase> strata;
  for (const auto& [stratum, output, estimate] : design.rows) {
    if (output == "size" && stratum != "all")
      strata.push_back(
          phrase("{} {}", strong(number_text(estimate->value)), replaced(cohort_label(stratum), ", ", " ")));
  }
  Phrase text = phrase("{}recruit {}", design.info->aim.empty() ? "" : "to " + design.info->aim + ", ",
                       strong(number_text(design.total("size").value)));
  if (strata.size() > most_strata_told) {
    text += fmt::format(" in {} strata, as designs.csv lists", strata.size());
  } else if (strata.size() > 1) {
    text += phrase(" in all: {}", listed_phrases(strata, most_strata_told));
  }
  Statement statement = design_statement(design, "Plan", text);
  if (design.info->is_rate && !design.info->outcome.empty())
    statement.text.then(phrase("The rate is the {}.", design.info->outcome));
  for (const auto* output : {"size", "bound"})
    statement.detail.then(Phrase(design.total(output).note).as_sentence());
  if (const auto held = design.total("within_bound"); !std::isnan(held.value))
    statement.detail.then(phrase("The bound held in {} {}.", percent_text(held.value), held.note));
  return statement;
}

Statement estimate_statement(const DesignView& design) {
  const Estimate estimate = design.total("estimate");
  const std::string& outcome = design.info->outcome;
  const bool drawn = design.has("drawn");
  const Phrase kind = design.info->is_rate ? "rate" : "mean";
  // A draw's outcome is a figure of its pilot, and a collected sample's is a column.
  const Phrase what = outcome.empty()                ? kind
                      : design.has("pilot_subjects") ? outcome
                                                     : phrase("{} of {}", kind, code(outcome));
  Statement statement = design_statement(
      design, "Estimate",
      phrase("from the {}, the overall {} is {}", drawn ? "sample that was drawn" : "collected sample", what,
             estimate_phrase(design, "estimate", estimate)));
  statement.text.then(Phrase(estimate.note).as_sentence());
  return statement;
}

std::vector<Phrase> predictions(const DesignView& design) {
  std::vector<Phrase> told;
  for (const auto& [stratum, output, estimate] : design.rows) {
    if (!output.starts_with("predicted_") || std::isnan(estimate->value)) continue;
    told.push_back(phrase("the {} is {}{}", design.output(output).label,
                          estimate_phrase(design, output, *estimate),
                          estimate->note.empty() ? "" : ", " + estimate->note));
  }
  return told;
}

}  // namespace

std::vector<Statement> design_statements(const ResultsView& view, bool brief) {
  constexpr std::size_t most_plans_told = 4;
  auto designs = design_views(view);
  std::ranges::stable_sort(designs, {}, plan_rank);
  const auto plans = static_cast<std::size_t>(
      std::ranges::count_if(designs, [](const DesignView& design) { return design.has("size"); }));
  const bool many = brief && plans > most_plans_told + 1;
  std::vector<Statement> statements;
  std::size_t told = 0;
  for (const DesignView& design : designs) {
    if (design.has("size") && (!many || told++ < most_plans_told))
      statements.push_back(plan_statement(design));
    if (design.has("estimate") && !(many && design.has("drawn")))
      statements.push_back(estimate_statement(design));
    if (const auto rates = predictions(design); !rates.empty())
      statements.push_back(design_statement(design, "Prediction",
                                            phrase("for this mix of people, {}", listed_phrases(rates))));
  }
  if (many)
    statements.push_back(
        {.tag = "Plans",
         .text = phrase("These are {} of {} plans. The table of designs and findings.csv have them all.",
                        std::to_string(most_plans_told), std::to_string(plans))});
  return statements;
}

}  // namespace matchbench
