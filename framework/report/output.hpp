// The output folder and the terminal summary.
#pragma once

#include <string>

#include "base/results/results.hpp"

namespace matchbench {

/// Refuses, before any work, a folder where writing would replace a file that matchbench did not write.
void check_output_folder(const std::string& folder, bool report = true);

/// Writes results.json, the tables, experiment.yaml, the attachments and, if asked, the report. Earlier
/// results stay whole unless all of that succeeds. It never replaces one of `results.files`, and deletes
/// only what an earlier run wrote.
void write_results(const Results& results, const std::string& folder, bool report);

/// From the folder's results.json, whichever release wrote it.
Results read_results(const std::string& folder);

/// Draws the report again from the folder's results.json.
void redraw_report(const std::string& folder);

/// The findings and one table, which fit a screen; with `details`, all findings and every table.
std::string summary_table(const Results& results, bool details = false);

}  // namespace matchbench
