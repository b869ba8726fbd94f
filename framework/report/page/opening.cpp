// The findings, the warnings and the terms, with which the page opens.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>

#include "report/page/page.hpp"
#include "report/wording/statements.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_open_gaps = 3;

Html term_entry(const std::string& label, const std::string& long_label, const std::string& meaning) {
  const Phrase whole = long_label.empty() || meaning.empty() ? Phrase(long_label + meaning)
                                                             : phrase("{}: {}", long_label, meaning);
  return around(Reader().plain(whole.as_sentence()), "<dt>{}<dd>{}", capitalised(label));
}

Html glossary(const ResultsView& view) {
  std::vector<std::string> labels;
  Html entries;
  for (const Measure lead : view.featured()) {
    for (const OutputInfo& output : lead.metric->outputs) {
      // A long run of like outputs, as the ranks of a CMC are, is explained by its first.
      if (lead.metric->outputs.size() > 8 && &output != lead.output) continue;
      if (const auto known = labels.size(); add_distinct(labels, output.label) < known) continue;
      entries += term_entry(output.label, output.long_label, output.meaning);
    }
  }
  if (std::ranges::any_of(view.featured(), is_fnmr) &&
      std::ranges::count(view.results().metric_infos, Over::transactions, &MetricInfo::over) == 0) {
    entries += term_entry(
        "FAR, FRR", "",
        "The false accept and false reject rates of other reports are usually FMR and FNMR. A same-person "
        "pair is also called mated or genuine, and a different-person pair non-mated or impostor");
  }
  if (view.results().replicates > 0 && !view.systems().empty()) {
    entries += term_entry(
        "Interval", "",
        fmt::format("The range in which a figure's true value lies, with {} confidence. That of a difference "
                    "in the findings is wider than in a table, as it allows for the other tests",
                    short_percent(view.results().level)));
    entries += term_entry("Points", "", "Percentage points: 7% and 11% are 4 points apart");
  }
  return around(entries, "<dl class=terms>{}</dl>\n");
}

Statement withheld_statement(const Dataset& withheld) {
  const auto cohorts = [&](const char* column) {
    std::vector<std::string> labels;
    for (const auto& cohort : text_column(withheld, column))
      labels.push_back(fmt::format("{} ({})", cohort_label(cohort), grouping_label(cohort)));
    return listed(labels, 12);
  };
  Phrase text =
      phrase("This page has no figures for cohorts of fewer than five people: {}.", cohorts("cohort"));
  if (const std::string complements = cohorts("complement"); !complements.empty()) {
    text.then(
        phrase("So that theirs cannot be had by subtraction, it also leaves out the same-person errors and "
               "the curves of {}.",
               complements));
  }
  return {.tag = "Withheld",
          .text = text,
          .detail = "They are in metrics.csv, and count towards the overall figures."};
}

Html warning_list(const ResultsView& view) {
  Html warnings;
  for (const auto& system : view.results().systems)
    warnings += around(prose(system.failure), "<li>The system <b>{}</b> failed: {}",
                       view.title("systems", system.name));
  for (const auto& warning : view.results().warnings) warnings += html("<li>{}", prose(capitalised(warning)));
  return around(warnings, "<div class=warnings><h3>Warnings</h3><ul>{}</ul></div>\n");
}

}  // namespace

Html phrase_markup(const Phrase& phrase, Reader& reader) {
  Html markup;
  for (const auto& span : phrase.spans()) {
    switch (span.style) {
      case Phrase::Style::strong:
        markup += html("<b>{}</b>", span.text);
        break;
      case Phrase::Style::code:
        markup += html("<code>{}</code>", span.text);
        break;
      case Phrase::Style::system:
        markup += html("<b>{}</b>", system_link(span.behind, span.text));
        break;
      default:
        markup += prose(reader.words(span));
    }
  }
  return markup;
}

Html statement_list(const std::vector<Statement>& statements) {
  Reader reader;
  Html items;
  for (const Statement& statement : statements) {
    // The sentence is set first, so that it is the one to spell a term out.
    const Html sentence = phrase_markup(with_cautions(statement), reader);
    items += html("<li><span class=tag data-tag=\"{}\">{}</span><p>{}{}{}</p>\n", statement.tag,
                  statement.tag, around(statement.heading, "<em>{}</em> "), sentence,
                  around(phrase_markup(statement.detail, reader), " <small>{}</small>"));
  }
  return around(items, "<ul class=findings>{}</ul>\n");
}

Html findings_section(const ResultsView& view) {
  auto statements = opening_statements(view);
  std::erase_if(statements,
                [](const Statement& one) { return one.finding.kind == FindingKind::requirement; });
  for (const auto* withheld : view.datasets("withheld")) statements.push_back(withheld_statement(*withheld));
  const auto is_open = [](const Statement& one) {
    return one.finding.kind != FindingKind::gap || one.finding.verdict != Verdict::unresolved;
  };
  std::vector<Statement> unresolved;
  std::ranges::remove_copy_if(statements, std::back_inserter(unresolved), is_open);
  if (unresolved.size() <= most_open_gaps)
    return (statement_list(statements) += warning_list(view)) += glossary(view);
  std::erase_if(statements, std::not_fn(is_open));
  return html("{}{}{}{}", statement_list(statements),
              folded(fmt::format("{} gaps between cohorts that could be chance", unresolved.size()),
                     statement_list(unresolved)),
              warning_list(view), glossary(view));
}

}  // namespace matchbench
