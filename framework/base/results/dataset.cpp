#include "base/results/dataset.hpp"

#include <algorithm>

namespace matchbench {

std::string property(const Properties& properties, const std::string& name) {
  return properties.contains(name) ? properties.at(name) : "";
}

std::span<const double> number_column(const Dataset& dataset, const std::string& name) {
  if (!dataset.numbers.contains(name)) return {};
  return dataset.numbers.at(name);
}

std::span<const std::string> text_column(const Dataset& dataset, const std::string& name) {
  if (!dataset.texts.contains(name)) return {};
  return dataset.texts.at(name);
}

double number_at(const Dataset& dataset, const std::string& name, std::size_t row) {
  const auto column = number_column(dataset, name);
  return row < column.size() ? column[row] : undefined;
}

std::string text_at(const Dataset& dataset, const std::string& name, std::size_t row) {
  const auto column = text_column(dataset, name);
  return row < column.size() ? column[row] : "";
}

Estimate estimate_at(const Dataset& dataset, const std::string& name, std::size_t row) {
  return {number_at(dataset, name, row), number_at(dataset, "low", row), number_at(dataset, "high", row)};
}

std::size_t dataset_rows(const Dataset& dataset) {
  std::size_t rows = 0;
  for (const auto& [name, column] : dataset.numbers) rows = std::max(rows, column.size());
  for (const auto& [name, column] : dataset.texts) rows = std::max(rows, column.size());
  return rows;
}

void add_estimate(Dataset& dataset, const std::string& name, const Estimate& estimate,
                  const std::string& prefix) {
  dataset.numbers[name].push_back(estimate.value);
  dataset.numbers[prefix + "low"].push_back(estimate.low);
  dataset.numbers[prefix + "high"].push_back(estimate.high);
}

void add_texts(Dataset& dataset, const Properties& texts) {
  for (const auto& [column, text] : texts) dataset.texts[column].push_back(text);
}

}  // namespace matchbench
