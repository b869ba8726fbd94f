// Samples, their subjects and their attributes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace matchbench {

/// A column of text in which row i holds `names[codes[i]]`. Names are distinct, in any order.
struct Labels {
  std::vector<std::string> names;
  std::vector<std::uint32_t> codes;

  static Labels of(std::span<const std::string> texts);
  bool empty() const { return codes.empty(); }
  const std::string& operator[](std::size_t row) const { return names[codes[row]]; }
  Labels subset(std::span<const std::uint32_t> rows) const;
  /// With only the names that some row holds, in order of first appearance.
  Labels compact() const;
  /// Adds those rows of `other`. One that it does not have gets the empty label.
  void append(const Labels& other, std::span<const std::uint32_t> rows);
};

using Attributes = std::map<std::string, Labels>;

/// A table of samples. A column that the input lacks is empty; every other has `count` rows. Where a
/// score file has no sample ids, a row stands for all the samples with one subject and one set of labels.
struct Samples {
  std::size_t count = 0;
  std::vector<std::string> ids;  ///< Distinct.
  Labels subjects;
  Attributes attributes;
  std::vector<std::string> paths;     ///< Of the samples' files, ready to open.
  std::vector<std::string> contents;  ///< In place of files, for simulated samples.
  std::vector<std::uint32_t> rows;    ///< In the experiment's sample table.

  /// These two are of a table as it was read, not of a subset.
  bool unnamed = false;  ///< The input had no ids, so they were made up.
  /// If it was made of the probes' table and the references': their sizes, and each sample's row in the one
  /// followed by the other. A sample in both stands once.
  struct {
    std::vector<std::size_t> tables;
    std::vector<std::uint32_t> rows;
  } stacked;

  Samples subset(std::span<const std::uint32_t> chosen) const;
};

}  // namespace matchbench
