#include "run/stages.hpp"

namespace matchbench {

void run_designs(const Experiment&, const Evaluation*, Results&, std::vector<std::string>&) {}

}  // namespace matchbench
