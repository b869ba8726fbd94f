// The small tables behind charts and lists.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/results/estimate.hpp"

namespace matchbench {

using Properties = std::map<std::string, std::string>;

/// docs/reference/results.md gives each kind's columns.
struct Dataset {
  std::string kind;
  Properties keys;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<std::string>> texts;
};

/// These give an empty or undefined result for what is absent.
std::string property(const Properties& properties, const std::string& name);
std::span<const double> number_column(const Dataset& dataset, const std::string& name);
std::span<const std::string> text_column(const Dataset& dataset, const std::string& name);
double number_at(const Dataset& dataset, const std::string& name, std::size_t row);
std::string text_at(const Dataset& dataset, const std::string& name, std::size_t row);
std::size_t dataset_rows(const Dataset& dataset);

/// An estimate is the column `name`, with the columns `low` and `high` after any `prefix`.
Estimate estimate_at(const Dataset& dataset, const std::string& name, std::size_t row);
void add_estimate(Dataset& dataset, const std::string& name, const Estimate& estimate,
                  const std::string& prefix = {});
/// Appends one text to each of these columns.
void add_texts(Dataset& dataset, const Properties& texts);

}  // namespace matchbench
