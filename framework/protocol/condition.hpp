// Tests on attributes, and bands of numeric ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

/// An attribute as the experiment names it.
struct AttributeName {
  std::string name;
  Location where;
};

/// Holds for a label among `values` or, if there are none, a number from `min` to `max` inclusive.
struct Test {
  AttributeName attribute;
  std::vector<std::string> values;
  std::optional<double> min, max;
};

/// Holds where all of its tests do.
using Condition = std::vector<Test>;

/// A new attribute that cuts a numeric one at rising `edges`. A band holds its lower edge, so edges 18,
/// 30, 50 give `<18`, `18-30`, `30-50` and `50+`. An empty or `NA` value gets the empty label.
struct Banding {
  std::string name;
  AttributeName of;
  std::vector<double> edges;
};

/// An attribute, or else the column `subject` or `id`.
std::optional<Labels> column_of(const Samples& samples, const std::string& name);

/// None for a missing value. Refuses any other label that is no number.
std::optional<double> numeric_label(std::string_view typed, const AttributeName& attribute);

InputError unknown_attribute(const AttributeName& attribute, std::span<const Attributes* const> tables);

/// Whether each row meets `condition`. A value that no row has is taken for a mistake.
std::vector<bool> rows_meeting(const Condition& condition, const Samples& samples);
std::vector<bool> rows_meeting(const Test& test, const Labels& labels);
/// For samples that need not have the attributes or the values: then no row meets it.
std::vector<bool> rows_meeting_if_known(Condition condition, const Samples& samples);

Labels banded(const Banding& banding, const Labels& numbers);

}  // namespace matchbench
