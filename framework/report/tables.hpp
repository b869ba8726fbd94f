// The CSV tables of the output folder.
#pragma once

#include <string>
#include <vector>

#include "base/results/results.hpp"

namespace matchbench {

struct CsvTable {
  std::string file, content;
};

/// metrics.csv, comparisons.csv and designs.csv, which every run has.
std::vector<CsvTable> figure_tables(const Results& results);

/// findings.csv and, where they have rows, requirements.csv and the tables of the ids that the page leaves
/// out.
std::vector<CsvTable> further_tables(const Results& results);

}  // namespace matchbench
