#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "matchbench/rate.hpp"
#include "pipeline/run.hpp"

namespace matchbench {
namespace {

Shard parse_shard(std::string_view text) {
  const auto slash = text.find('/');
  const auto index = mb::parse_number<std::uint32_t>(text.substr(0, slash));
  const auto count = mb::parse_number<std::uint32_t>(text.substr(slash + 1));
  if (!index || !count || *index >= *count || *count > most_shards) {
    throw InputError(
        fmt::format("`{}` is not a shard", text), {},
        fmt::format("write I/N with I from 0 to N-1, such as 0/4, and N at most {}", most_shards));
  }
  return {*index, *count};
}

int run_file(const Arguments& arguments) {
  Machine machine = machine_from(arguments);
  if (arguments.has("--shard")) machine.shard = parse_shard(arguments.text("--shard"));
  machine.extract_only = arguments.has("--extract-only");
  if (machine.extract_only && !machine.shard) throw InputError("`--extract-only` goes with `--shard I/N`");
  if (machine.retry_faults && machine.shard) throw InputError("`--retry-faults` does not go with `--shard`");
  Registry registry(arguments.all("--plugin-dir"));
  const Experiment experiment = experiment_from(arguments, registry);
  if (!machine.shard) return run_and_write(experiment, registry, arguments);
  return run_shard(experiment, registry, machine) ? exit_done : exit_system_failed;
}

}  // namespace

Command run_command() {
  return {"run",
          "Run an experiment",
          with_run_flags(
              {experiment_parameter(),
               {"--shard", "I/N", "Do share I (from 0) of N into the cache; a plain run then merges them"},
               {"--extract-only", "", "With --shard: only extract that share of the templates"},
               {"--retry-faults", "",
                "Try again the samples and pairs on which a matcher crashed or hung before"}}),
          {"matchbench run study.yaml --out results",
           "matchbench run study.yaml --set intervals=none --no-report",
           "matchbench run study.yaml --cache shared/cache --shard 0/4"},
          run_file};
}

}  // namespace matchbench
