// What holds for every way to run an experiment: its inputs stay as they were, and reading stays in budget.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "experiment/experiment.hpp"

namespace matchbench {

/// Runs `work`, and throws an InputError if an input changed or the memory ran out, whatever fault that led
/// to further in.
void run_guarded(const Experiment& experiment, const std::function<void()>& work);
/// The same before there is an experiment, for files of pairs or samples.
void run_guarded(const std::set<std::string>& paths, const std::function<void()>& work);

}  // namespace matchbench
