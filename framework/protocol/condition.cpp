#include "protocol/condition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "matchbench/rate.hpp"

namespace matchbench {

std::optional<double> numeric_label(std::string_view typed, const AttributeName& attribute) {
  if (typed.empty() || typed == "NA") return std::nullopt;
  std::string label(typed);
  std::ranges::replace(label, ',', '.');
  const auto number = mb::parse_number<double>(label);
  if (!number) {
    throw InputError(fmt::format("`{}` holds `{}`, which is not a number", attribute.name, typed),
                     attribute.where, "leave a missing value empty or write NA");
  }
  return std::isnan(*number) ? std::nullopt : number;
}

std::optional<Labels> column_of(const Samples& samples, const std::string& name) {
  if (const auto found = samples.attributes.find(name); found != samples.attributes.end())
    return found->second;
  if (name == "subject" && !samples.subjects.empty()) return samples.subjects;
  if (name == "id" && !samples.ids.empty()) return Labels::of(samples.ids);
  return std::nullopt;
}

InputError unknown_attribute(const AttributeName& attribute, std::span<const Attributes* const> tables) {
  std::vector<std::string> known;
  for (const auto* table : tables) {
    for (const auto& entry : *table) {
      if (std::ranges::find(known, entry.first) == known.end()) known.push_back(entry.first);
    }
  }
  return InputError(fmt::format("`{}` is not an attribute of these pairs", attribute.name), attribute.where,
                    suggestion(attribute.name, known));
}

std::vector<bool> rows_meeting(const Test& test, const Labels& labels) {
  for (const auto& value : test.values) {
    if (std::ranges::find(labels.names, value) != labels.names.end()) continue;
    throw InputError(fmt::format("`{}` is never `{}`", test.attribute.name, value), test.attribute.where,
                     suggestion(value, labels.names));
  }
  std::vector<bool> passes;
  passes.reserve(labels.names.size());
  for (const auto& name : labels.names) {
    if (test.values.empty()) {
      const auto number = numeric_label(name, test.attribute);
      passes.push_back(number && *number >= test.min.value_or(*number) &&
                       *number <= test.max.value_or(*number));
    } else {
      passes.push_back(std::ranges::find(test.values, name) != test.values.end());
    }
  }
  std::vector<bool> meets;
  meets.reserve(labels.codes.size());
  for (const auto code : labels.codes) meets.push_back(passes[code]);
  return meets;
}

std::vector<bool> rows_meeting(const Condition& condition, const Samples& samples) {
  std::vector<bool> meets(samples.count, true);
  for (const auto& test : condition) {
    const auto labels = column_of(samples, test.attribute.name);
    if (!labels) throw unknown_attribute(test.attribute, std::array{&samples.attributes});
    const auto passes = rows_meeting(test, *labels);
    for (std::size_t row = 0; row < meets.size(); ++row) meets[row] = meets[row] && passes[row];
  }
  return meets;
}

std::vector<bool> rows_meeting_if_known(Condition condition, const Samples& samples) {
  for (Test& test : condition) {
    const auto labels = column_of(samples, test.attribute.name);
    const auto unknown = [&](const std::string& value) {
      return std::ranges::count(labels->names, value) == 0;
    };
    if (!labels || (std::erase_if(test.values, unknown) > 0 && test.values.empty()))
      return std::vector<bool>(samples.count);
  }
  return rows_meeting(condition, samples);
}

Labels banded(const Banding& banding, const Labels& numbers) {
  const auto& edges = banding.edges;
  Labels bands{.names = {fmt::format("<{}", edges.front())}};
  for (std::size_t i = 1; i < edges.size(); ++i)
    bands.names.push_back(fmt::format("{}-{}", edges[i - 1], edges[i]));
  bands.names.push_back(fmt::format("{}+", edges.back()));
  bands.names.push_back("");
  std::vector<std::uint32_t> band_of;
  for (const auto& name : numbers.names) {
    // Bands may take the name of their attribute, and tables that were joined to a banded one come again.
    if (const auto* band = std::ranges::find(bands.names, name); band != bands.names.end()) {
      band_of.push_back(band - bands.names.begin());
      continue;
    }
    const auto number = numeric_label(name, banding.of);
    band_of.push_back(number ? std::ranges::upper_bound(edges, *number) - edges.begin() : edges.size() + 1);
  }
  for (const auto code : numbers.codes) bands.codes.push_back(band_of[code]);
  return bands;
}

}  // namespace matchbench
