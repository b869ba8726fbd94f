#include "run/stages.hpp"

namespace matchbench {

void apply_trials(const Experiment&, Study&, Results&) {}

}  // namespace matchbench
