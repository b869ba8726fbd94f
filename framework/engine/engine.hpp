// The library's entry point. It installs no signal handler and never exits. Bad input is thrown as an
// InputError, and a cancelled evaluation throws Cancelled.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/context.hpp"
#include "base/error.hpp"
#include "base/results/results.hpp"
#include "experiment/experiment.hpp"

namespace matchbench {

/// Reads and checks a file, after applying each `KEY.PATH=VALUE` of `overrides`.
Experiment load_experiment(const std::string& file, const Context& context,
                           const std::vector<std::string>& overrides = {});

/// The same for YAML or JSON `text`, whose paths are relative to the folder of `file`.
Experiment parse_experiment(std::string_view text, const std::string& file, const Context& context,
                            const std::vector<std::string>& overrides = {});

/// Runs the whole experiment, and logs its remarks and warnings. It writes nothing but a matcher's cache.
Results evaluate(const Experiment& experiment, const Context& context);
/// The same with the registry that the experiment was read with, which has listed the plugins already.
Results evaluate(const Experiment& experiment, Registry& registry, const Context& context);

}  // namespace matchbench
