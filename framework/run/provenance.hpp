// What a result was made from.
#pragma once

#include <string>
#include <vector>

#include "run/group.hpp"
#include "store/hash.hpp"

namespace matchbench {

/// Adds `files` to `results.files` with their hashes, unless they are there.
void record_files(const std::vector<std::string>& files, const std::string& role, Results& results);

/// Records the experiment's plugins, the files that their options name, and versions.
void record_plugins(const Experiment& experiment, const Agenda& agenda, Results& results);

/// One hash of the experiment and of all that `results` records of its inputs, plugins and versions.
Hash plan_hash(const Results& results);

}  // namespace matchbench
