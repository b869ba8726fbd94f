#include "report/wording/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cmath>
#include <ranges>

#include "base/results/cohort_key.hpp"
#include "base/text.hpp"
#include "dataset/words.hpp"
#include "matchbench/abi.h"
#include "matchbench/rate.hpp"
#include "protocol/grouping.hpp"
#include "report/wording/phrase.hpp"

namespace matchbench {
namespace {

constexpr auto mute_labels = std::to_array<std::string_view>({"yes", "no", "true", "false"});

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// The decimal places that show `digits` significant digits of a positive number.
int decimal_places(double value, int digits) {
  const double rounded = value / (1 - 0.5 * std::pow(10, -digits));  // 0.09999 will be shown as 0.100.
  return std::clamp(digits - 1 - static_cast<int>(std::floor(std::log10(rounded))), 0, 15);
}

/// Shows two digits of what a proportion lacks to be `whole`, however close it is.
std::string proportion_text(double value, double whole, int digits) {
  const double size = std::abs(value);
  if (size == 0 || size >= whole || std::isnan(size)) return number_text(value, digits);
  if (whole - size < whole * 1e-7 && value > 0) return whole == 1 ? ">0.9999999" : ">99.99999";
  if (size < whole * 1e-9) return fmt::format("{:.1e}", value);
  return fmt::format("{:.{}f}", value,
                     std::max(decimal_places(size, digits), decimal_places(whole - size, 2)));
}

}  // namespace

std::string number_text(double value, int digits) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  if (size < 1e15 && (size == std::round(size) || size >= std::pow(10, digits - 1))) {
    return (value < 0 ? "-" : "") + with_commas(static_cast<std::uint64_t>(std::round(size)));
  }
  return fmt::format("{:.{}g}", value, digits);
}

std::string percent_text(double rate, int digits) {
  return proportion_text(100 * rate, 100, digits) + (std::isnan(rate) ? "" : "%");
}

std::string short_percent(double rate) {
  const auto text = fmt::format("{:.13f}", 100 * rate);
  const auto last = text.find_last_not_of('0');
  return text.substr(0, text[last] == '.' ? last : last + 1) + '%';
}

std::string p_value_text(double p) { return p < 1e-4 ? "<\u00A00.0001" : number_text(p, 3); }

std::string verdict_label(Verdict verdict) {
  return capitalised(verdict_names.at(static_cast<std::size_t>(verdict)));
}

bool is_rate(Measure measure) { return measure.output != nullptr && measure.output->percent; }

std::string value_text(double value, Measure measure) {
  if (is_rate(measure)) return percent_text(value);
  if (measure.output != nullptr && measure.output->type == MB_OUTPUT_OF_CURVE) {
    return proportion_text(value, 1, 4);
  }
  return number_text(value);
}

std::string figure_text(const Estimate& estimate, Measure measure) {
  if (estimate.sided == Sided::both || std::isnan(estimate.value)) return value_text(estimate.value, measure);
  const bool least = estimate.sided == Sided::at_least;
  const double bound = least ? estimate.low : estimate.high;
  return (least ? "at least " : "at most ") + value_text(std::isnan(bound) ? estimate.value : bound, measure);
}

std::string points_text(double difference) {
  const std::string number = number_text(100 * difference, 3);
  return number + (number == "1" ? " point" : " points");
}

std::string difference_text(const Estimate& difference, Measure measure) {
  const auto text = [&](double value) { return number_text(is_rate(measure) ? 100 * value : value, 3); };
  auto words = is_rate(measure) ? points_text(difference.value) : text(difference.value);
  if (std::isnan(difference.low + difference.high)) return words;
  return fmt::format("{} (interval {} to {})", words, text(difference.low), text(difference.high));
}

std::string threshold_text(const ResultsView& view, const std::string& system, const std::string& cohort,
                           double threshold) {
  if (std::isnan(threshold)) return number_text(threshold);
  for (const auto* known : view.datasets("short_thresholds", {{"system", system}})) {
    const auto thresholds = number_column(*known, "threshold");
    for (std::size_t row = 0; row < thresholds.size(); ++row) {
      if (thresholds[row] != threshold) continue;
      if (const auto source = text_at(*known, "cohort", row); source == "all" || source == cohort)
        return csv_number(number_at(*known, "shortest", row));
    }
  }
  return csv_number(threshold);
}

std::string interval_text(const Estimate& estimate, Measure measure) {
  if (estimate.sided != Sided::both || std::isnan(estimate.low) || std::isnan(estimate.high)) return "";
  // A lower end of a string of zeros is rounded outwards.
  const bool negligible = is_rate(measure) && estimate.low > 0 && estimate.low < estimate.high / 5000;
  return value_text(negligible ? 0 : estimate.low, measure) + " to " + value_text(estimate.high, measure);
}

std::string counts_text(const ResultsView& view, const std::string& system, const std::string& cohort,
                        Measure measure) {
  const Estimate* rate = view.find(system, cohort, measure);
  if (rate == nullptr || rate->sided != Sided::both) return "";
  const auto& [metric, output] = measure;
  const double errors = view.value(system, cohort, metric->name, output->events);
  const char* pairs = output->type == MB_OUTPUT_OF_MATED       ? "mated"
                      : output->type == MB_OUTPUT_OF_NON_MATED ? "non_mated"
                                                               : "";
  const double trials = output->trials.empty() ? view.value(system, cohort, counts_name(metric->over), pairs)
                                               : view.value(system, cohort, metric->name, output->trials);
  return std::isnan(errors + trials) ? "" : number_text(errors) + " of " + number_text(trials);
}

bool stands_under_a_rate(Measure measure) {
  return std::ranges::any_of(measure.metric->outputs, [&](const OutputInfo& rate) {
    return rate.events == measure.output->name || rate.trials == measure.output->name;
  });
}

std::string cohort_label(std::string_view cohort) {
  std::vector<std::string> labels;
  for (const auto& [attribute, label] : CohortKey::parse(cohort).terms) {
    constexpr std::string_view of_raters = "rater_";
    const bool raters = attribute.starts_with(of_raters);
    const std::string name = without_side(attribute).substr(raters ? of_raters.size() : 0);
    // `1`, `F` or `yes` says nothing without its attribute.
    const bool mute =
        label.size() == 1 || among(folded(label), mute_labels) || mb::parse_number<double>(label);
    labels.push_back((mute && label != "*" ? name + ' ' : "") + (label.empty() ? "(blank)" : label) +
                     (raters ? " raters" : ""));
  }
  return labels.empty() ? std::string(cohort) : join(labels, ", ");
}

std::string grouping_label(std::string_view grouping) {
  auto attributes = CohortKey::parse(grouping).attributes();
  for (auto& name : attributes)
    name = replaced(replaced(name, "probe.", "probe "), "reference.", "reference ");
  return listed(attributes, attributes.size());
}

std::pair<std::string, std::string> split_term(std::string_view term) {
  const auto group = term.rfind(" (", term.find('='));
  if (group == std::string_view::npos || !term.ends_with(')') || term.find('=') == std::string_view::npos)
    return {"", std::string(term)};
  return {std::string(term.substr(0, group)), std::string(term.substr(group + 2, term.size() - group - 3))};
}

std::string term_label(std::string_view term) {
  if (const auto [system, group] = split_term(term); !system.empty())
    return fmt::format("{} ({})", system, cohort_label(group));
  if (term.ends_with("=*")) return "by " + grouping_label(term);
  return cohort_label(term);
}

std::string output_label(const std::string& output) {
  static const Properties special{{"p_holm", "p (Holm)"},
                                  {"non_mated", "non-mated"},
                                  {"f", "F"},
                                  {"welch_f", "Welch F"},
                                  {"partial_eta_squared", "partial η²"},
                                  {"failed_non_mated", "failed non-mated"}};
  return special.contains(output) ? special.at(output) : spaced(output);
}

std::string target_label(const MetricInfo& metric) {
  return metric.over == Over::transactions ? "FAR" : "FMR";
}

std::string threshold_label(const MetricInfo& metric) {
  std::vector<std::string> parts;
  if (!std::isnan(metric.fmr))
    parts.push_back(fmt::format("at {} {}", target_label(metric), short_percent(metric.fmr)));
  if (!std::isnan(metric.threshold)) parts.push_back("at threshold " + csv_number(metric.threshold));
  if (!metric.condition.empty()) parts.push_back(metric.condition);
  if (parts.empty() || !std::isnan(metric.threshold)) return join(parts, " ");
  if (metric.threshold_from == ThresholdFrom::cohort) parts.emplace_back("(per-cohort thresholds)");
  if (metric.threshold_from == ThresholdFrom::development)
    parts.emplace_back("(set on the development split)");
  return join(parts, " ");
}

std::string measure_label(Measure measure) {
  const auto& [metric, output] = measure;
  const auto threshold = threshold_label(*metric);
  if (threshold.empty()) return output->label;
  return output->label + ' ' +
         (is_fmr(measure) ? replaced(threshold, "at " + target_label(*metric), "at the threshold for")
                          : threshold);
}

std::string column_label(Measure measure) {
  return measure.output->label == "FMR" ? "FMR (FAR)" : measure.output->label;
}

std::string without_folders(std::string text) {
  for (auto start = text.find('/'); start != std::string::npos; start = text.find('/', start + 1)) {
    const char before = start == 0 ? ' ' : text[start - 1];
    const bool quoted = std::string_view("`'\"").find(before) != std::string_view::npos;
    if ((!quoted && before != ' ' && before != '[' && before != '(') || text[start + 1] == ' ') continue;
    const auto end = text.find_first_of(quoted ? std::string{before, '{', '\n'} : ",:`{}\n", start);
    const auto name = text.rfind('/', end);
    if (name > start) text.replace(start, name - start, "…");
  }
  return text;
}

std::vector<std::string> note_parts(std::string_view note) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(note, std::string_view("; ")))
    parts.emplace_back(part.begin(), part.end());
  return parts;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
  return boost::replace_all_copy(std::string(text), part, by);
}

std::string capitalised(std::string text) {
  // Symbols such as mAP and d′ keep their case.
  const auto word = std::string_view(text).substr(0, text.find_first_of(" -"));
  const bool symbol = word.ends_with("′") ||
                      std::ranges::any_of(word, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  if (!text.empty() && !symbol)
    text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  return Reader().plain(listed_phrases({items.begin(), items.end()}, most));
}

std::string counted(double count, std::string_view noun, std::string_view ending) {
  return fmt::format("{} {}{}", number_text(count), noun, count == 1 ? "" : ending);
}

std::string letters_for(std::size_t index, char first) {
  return (index < 26 ? "" : letters_for(index / 26 - 1, first)) + static_cast<char>(first + index % 26);
}

std::string printable(std::string_view text, std::size_t width) {
  std::string line;
  // The end is kept too, as names often differ only there.
  const std::size_t letters = letter_count(text);
  const std::size_t head = letters > width ? width / 2 : letters;
  const std::size_t tail = letters > width ? letters - (width - head - 1) : letters;
  std::size_t letter = 0;
  for (const char byte : text) {
    if (starts_letter(byte) && letter++ == head) line += "…";
    if (letter > head && letter <= tail) continue;
    line += static_cast<unsigned char>(byte) < ' ' || byte == '\x7F' ? ' ' : byte;
  }
  return line;
}

std::size_t letter_count(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_letter));
}

}  // namespace matchbench
