#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/text.hpp"
#include "report/output.hpp"
#include "report/terminal/terminal.hpp"
#include "report/wording/statements.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// With the log's few lines, a quick look fits 40 lines, and a study with comparisons or designs 50.
constexpr std::ptrdiff_t lines_for_a_look = 34;
constexpr std::ptrdiff_t lines_for_a_study = 45;
constexpr std::size_t tag_width = 12;

std::ptrdiff_t line_count(const std::string& text) { return std::ranges::count(text, '\n'); }

std::string title_lines(const Results& results) {
  std::string title = results.title;
  if (results.simulated && title.find("simulated") == std::string::npos)
    title += title.empty() ? "Simulated data" : " (simulated data)";
  return title.empty() ? "" : paragraph(title) + '\n';
}

/// Spells out the abbreviations of a table that the reader has not met.
std::string legend(const ResultsView& view, const std::vector<const OutputInfo*>& outputs,
                   const Reader& reader) {
  std::vector<std::string> parts;
  for (const OutputInfo* output : outputs) {
    if (!output->long_label.empty() && !reader.has_met(output->label))
      add_distinct(parts, fmt::format("{}: {}.", output->label, output->long_label));
  }
  if (view.results().replicates > 0 && !view.systems().empty())
    parts.push_back(fmt::format("Intervals are at {}.", short_percent(view.results().level)));
  return paragraph(join(parts, " "));
}

/// As many whole statements as fit in `room` lines. The first, and verdicts that do not pass, always do.
std::string statement_lines(const ResultsView& view, std::ptrdiff_t room, Reader& reader,
                            std::size_t& left_out) {
  std::string text;
  for (const Statement& statement : opening_statements(view)) {
    Reader further = reader;
    const std::string lines = paragraph(further.plain(with_cautions(statement)), statement.tag, tag_width);
    const bool must = text.empty() || (statement.finding.kind == FindingKind::requirement &&
                                       statement.finding.verdict != Verdict::pass);
    if (!must && (left_out > 0 || line_count(text) + line_count(lines) > room)) {
      ++left_out;
      continue;
    }
    text += lines;
    reader = further;
  }
  return text.empty() ? "" : text + '\n';
}

}  // namespace

std::string summary_table(const Results& results, bool details) {
  const ResultsView view(results);
  KeyTable key = key_table(view);
  std::string table =
      details ? detailed_tables(view) : paragraph(key.title) + terminal_table(key.rows, key.keys);
  if (details) {
    for (const Measure measure : view.measures()) key.outputs.push_back(measure.output);
  }
  std::string failures;
  for (const auto& system : results.systems) {
    if (!system.failure.empty())
      failures += paragraph(system.name + " failed: " + system.failure.substr(0, system.failure.find('\n')));
  }
  const std::string title = title_lines(results);
  const bool study =
      !results.comparisons.empty() || !results.designs.empty() || !results.requirements.empty();
  const auto room = (study ? lines_for_a_study : lines_for_a_look) - 2 -
                    line_count(title + table + failures + legend(view, key.outputs, {}));
  Reader reader;
  std::size_t left_out = 0;
  const std::string statements = statement_lines(view, details ? PTRDIFF_MAX : room, reader, left_out);
  const std::string more =
      details || (results.metrics.empty() && results.designs.empty() && left_out == 0) ? ""
      : left_out == 0 ? "--details shows every table.\n"
                      : fmt::format("--details shows {} and every table.\n",
                                    counted(static_cast<double>(left_out), "more finding"));
  return title + statements + table + legend(view, key.outputs, reader) + failures + more;
}

}  // namespace matchbench
