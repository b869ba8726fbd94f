#include "report/page/chart_list.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::string_view chart_marker = "<!--figure ";
/// In bytes: with its drawings, and with their files too.
constexpr std::size_t largest_page = 4'500'000;
constexpr std::size_t largest_with_files = 9'000'000;

/// A name that is safe in a path and in a link.
std::string chart_slug(std::string_view name) {
  std::string slug;
  for (const char letter : name.substr(0, 100)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || letter == '_') {
      slug += static_cast<char>(std::tolower(byte));
    } else if (!slug.ends_with('-')) {
      slug += '-';
    }
  }
  return slug.substr(0, slug.find_last_not_of('-') + 1);
}

/// The nearest of 1, 2 and 5 times a power of ten, at or beyond `value`.
double round_end(double value, bool up) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  const double lead = value / decade;
  if (up) return decade * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
  return decade * (lead >= 5 ? 5 : lead >= 2 ? 2 : 1);
}

}  // namespace

ChartList::ChartList(const ResultsView& view)
    : cohorts_(view.cohorts()),
      // Where systems fill several panels, the fusions share one, so they need distinct colours.
      systems_(view.systems().size() > distinct_pens ? fusions_first(view) : view.systems()) {}

Pen ChartList::cohort_pen(const std::string& cohort) {
  return cohort == "all" ? Pen{} : nth_pen(add_distinct(cohorts_, cohort) - 1);
}

Trace& ChartList::cohort_trace(Chart& chart, const std::string& cohort, Mark mark) {
  const std::string label = cohort_label(cohort);
  if (Trace* trace = find_named(chart.traces, label)) return *trace;
  return chart.traces.emplace_back(Trace{.name = label, .mark = mark, .pen = cohort_pen(cohort)});
}

Pen ChartList::system_pen(const std::string& system) { return nth_pen(add_distinct(systems_, system)); }

Html ChartList::swatched(const std::string& cohort) {
  return html("<span class=cohort><i style=background:#{}></i>{}</span>",
              fmt::format("{:06x}", cohort_pen(cohort).colour), cohort_label(cohort));
}

Html ChartList::add(const std::string& heading, const std::string& explanation, std::vector<Chart> charts) {
  Html places;
  for (auto& chart : charts) {
    for (auto& trace : chart.traces) {
      std::erase_if(trace.points, [](const Point& point) { return !std::isfinite(point.x + point.y); });
    }
    std::erase_if(chart.traces, [](const Trace& trace) { return trace.points.empty(); });
    if (chart.traces.empty()) continue;
    const auto slug = chart_slug(chart.name);
    chart.name = slug;
    for (int copy = 2; !names_.insert(chart.name).second; ++copy)
      chart.name = fmt::format("{}-{}", slug, copy);
    places += Html::trusted(fmt::format("{}{}-->", chart_marker, charts_.size()));
    charts_.push_back(std::move(chart));
  }
  return around(places, "{}{}<div class=figures>{}</div>\n", around(heading, "<h3>{}</h3>\n"),
                around(explanation, "<p class=explain>{}</p>\n"));
}

std::string ChartList::fill(std::string_view page, const std::vector<Drawing>& drawings,
                            const std::vector<std::string>& numbers) const {
  std::size_t size = page.size() + 300 * charts_.size();
  const auto fits = [&](std::size_t bytes, std::size_t limit) {
    return size + bytes <= limit && (size += bytes) > 0;
  };
  std::vector<Html> pictures;
  for (std::size_t index = 0; index < charts_.size(); ++index) {
    const Chart& chart = charts_[index];
    const auto& svg = drawings[index].svg;
    pictures.push_back(fits(svg.size(), largest_page)
                           ? html("<div class=drawing>{}</div>", Html::trusted(svg))
                           : html("<p class=absent>{}<small>{}</small></p>", chart.title,
                                  "To keep this page small, it is only in figures/" + chart.name + ".svg"));
  }
  std::vector<Html> links(charts_.size());
  const auto embed = [&](std::size_t index, const std::string& file, const char* extension, const char* type,
                         const char* label) {
    if (!fits(file.size() * 4 / 3, largest_with_files)) return;
    links[index] += html(R"(<a download="{}.{}" href="data:{};base64,{}">{}</a>)", charts_[index].name,
                         extension, type, Html::trusted(base_64(file)), label);
  };
  for (std::size_t index = 0; index < charts_.size(); ++index)
    embed(index, numbers[index], "csv", "text/csv", "Data");
  std::vector<Html> shown;
  for (std::size_t index = 0; index < charts_.size(); ++index) {
    embed(index, drawings[index].pdf, "pdf", "application/pdf", "PDF");
    shown.push_back(
        html("<figure data-name=\"{}\"{}>{}<figcaption class=downloads>{}</figcaption></figure>\n",
             charts_[index].name, charts_[index].x.categories.size() > 16 ? " class=wide" : "",
             pictures[index], links[index]));
  }
  std::string filled;
  for (auto at = page.find(chart_marker); at != std::string_view::npos; at = page.find(chart_marker)) {
    filled += page.substr(0, at);
    filled += shown.at(std::stoul(std::string(page.substr(at + chart_marker.size(), 9)))).markup();
    page.remove_prefix(page.find('>', at) + 1);
  }
  return filled.append(page);
}

std::vector<Chart> in_panels(const Chart& chart, std::size_t traces_for_each_pen) {
  const std::size_t pens = chart.traces.size() / traces_for_each_pen;
  const std::size_t count = (pens + distinct_pens - 1) / distinct_pens;
  auto frame = chart;
  frame.traces.clear();
  std::vector<Chart> panels(count, frame);
  for (std::size_t index = 0; index < pens * traces_for_each_pen; ++index) {
    panels[index / traces_for_each_pen * count / pens].traces.push_back(chart.traces[index]);
  }
  for (std::size_t index = 0; count > 1 && index < count; ++index) {
    panels[index].name += fmt::format("-{}", index + 1);
    panels[index].title += fmt::format(" ({} of {})", index + 1, count);
  }
  return panels;
}

void fit_axis(Axis& axis, const std::vector<double>& values) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double value : values) {
    if (value > 0 && std::isfinite(value)) least = std::min(least, value), most = std::max(most, value);
  }
  if (most == 0) least = 0.01, most = 0.1;
  axis.low = round_end(0.95 * least, false);
  axis.high = round_end(most, true);
  if (axis.scale == Scale::probit) {
    axis.low = std::min(axis.low, 0.1);
    axis.high = most > 0.9 ? 0.99 : std::min(axis.high, 0.9);
  }
}

}  // namespace matchbench
