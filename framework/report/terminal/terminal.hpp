// The tables that a run prints.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "report/results/view.hpp"
#include "report/terminal/layout.hpp"

namespace matchbench {

/// The one table that says most in the room that there is.
struct KeyTable {
  std::string title;
  TerminalRows rows;
  std::size_t keys = 1;
  std::vector<const OutputInfo*> outputs;  ///< Those that it shows, for their abbreviations.
};
KeyTable key_table(const ResultsView& view);

std::string detailed_tables(const ResultsView& view);

}  // namespace matchbench
