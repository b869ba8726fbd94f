// What a result was made from.
#pragma once

#include <string>
#include <vector>

#include "counting/group.hpp"
#include "store/hash.hpp"

namespace matchbench {

/// Adds a file to `results.files`, unless it is there. `hash` is what its reader has hashed of it, if any.
void record_file(const std::string& path, const std::string& role, Results& results,
                 FileHash* hash = nullptr);

/// Records the experiment's plugins, the files that their options name, and versions.
void record_plugins(const Experiment& experiment, const Schedule& schedule, Results& results);

/// The path of its sample table, or its pattern of files; empty for simulated samples.
std::string samples_origin(const Experiment& experiment);

/// One hash of the experiment and of all that `results` records of its inputs, plugins and versions.
Hash plan_hash(const Results& results);

}  // namespace matchbench
