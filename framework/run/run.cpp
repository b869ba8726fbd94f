#include "run/run.hpp"

#include "run/stages.hpp"

namespace matchbench {

Results run_experiment(const Experiment& experiment, Registry&, const Machine&) {
  Results results;
  results.title = experiment.title;
  results.experiment = experiment.resolved;
  std::vector<std::string> files;
  run_designs(experiment, nullptr, results, files);
  return results;
}
void run_shard(const Experiment&, Registry&, const Machine&) {}
std::string plan_experiment(const Experiment&, Registry&, const Machine&) { return {}; }

}  // namespace matchbench
