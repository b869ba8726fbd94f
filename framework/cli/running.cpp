#include "cli/running.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "base/log.hpp"
#include "base/resources.hpp"
#include "cli/progress_display.hpp"
#include "engine/engine.hpp"
#include "experiment/values.hpp"
#include "matchbench/rate.hpp"
#include "report/output.hpp"

namespace matchbench {
namespace {

const Resources& granted() {
  static const Resources resources = granted_resources();
  return resources;
}

unsigned thread_count(const Arguments& arguments) {
  const auto given = arguments.whole("--threads", 1, 1024);
  return given ? *given : std::max(static_cast<unsigned>(std::ceil(granted().processors)), 1U);
}

std::uint64_t memory_budget(const Arguments& arguments) {
  // The other half is left to the inputs' page cache and to matchers' workers.
  if (!arguments.has("--memory")) return static_cast<std::uint64_t>(granted().bytes / 2);
  if (const auto bytes = parse_size(arguments.text("--memory"))) return static_cast<std::uint64_t>(*bytes);
  throw InputError(
      fmt::format("`--memory` takes {}, not `{}`", describe(shape::size()), arguments.text("--memory")));
}

std::string folder_argument(const Arguments& arguments, const std::string& flag,
                            const std::string& fallback) {
  std::string folder = arguments.text(flag, fallback);
  if (folder.empty()) throw InputError(fmt::format("`{}` is empty", flag), {}, "name a folder");
  return folder;
}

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

std::string default_cache() {
  const auto folder_in = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value == nullptr ? "" : value);
  };
  if (const auto cache = folder_in("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "matchbench";
  return folder_in("HOME") / ".cache" / "matchbench";
}

}  // namespace

int execute(const Command& command, const Arguments& arguments) {
  if (std::ranges::count(command.parameters, "--threads", &Parameter::name) == 0)
    return command.run(arguments);
  Context context{.machine = machine_from(arguments), .plugin_folders = arguments.all("--plugin-dir")};
  context.handles_bus_errors = true;
  if (arguments.has("--quiet")) {
    context.log = [](LogLevel level, std::string_view text) {
      if (level == LogLevel::warning) log_to_standard_error(level, text);
    };
  } else {
    context.progress = progress_display();
  }
  int status = exit_fault;
  run_within(context, [&] { status = command.run(arguments); });
  return status;
}

Parameter experiment_parameter() { return {"EXPERIMENT", "", "The experiment's YAML file", Parameter::once}; }

Parameter plugin_dir_parameter() {
  return {"--plugin-dir", "DIR", "Look for plugins here too, as in MATCHBENCH_PLUGIN_PATH",
          Parameter::any_number};
}

Parameter cache_parameter() {
  return {"--cache", "DIR", "Where templates and scores are kept (default: ~/.cache/matchbench)"};
}

Parameter set_parameter() {
  return {"--set", "KEY.PATH=VALUE", "Change a key of the experiment; `null` removes it",
          Parameter::any_number};
}

std::vector<Parameter> with_run_flags(std::vector<Parameter> own) {
  own.insert(
      own.end(),
      {{"--out", "DIR", "The output folder (default: results)"},
       {"--threads", "N", "Threads to use (default: the processors granted)"},
       {"--memory", "SIZE", "The memory budget, such as 4GiB (default: half of what is granted)"},
       plugin_dir_parameter(),
       cache_parameter(),
       set_parameter(),
       {"--tile", "N", "The side of a tile of scores; it changes no figure"},
       {"--details", "", "Print every finding and table, not only the summary"},
       {"--save-scores", "", "Write each pair's score to scores/SYSTEM.csv"},
       {"--save-embeddings", "", "Write the embeddings that matchers extract to embeddings/SYSTEM.npy"},
       {"--no-report", "", "Write the tables but no report or figures"},
       {"--quiet", "", "Log only warnings and errors"}});
  return own;
}

std::string output_folder(const Arguments& arguments) {
  return folder_argument(arguments, "--out", "results");
}

Machine machine_from(const Arguments& arguments) {
  Machine machine;
  machine.threads = thread_count(arguments);
  machine.memory = memory_budget(arguments);
  machine.cache = std::filesystem::absolute(folder_argument(arguments, "--cache", default_cache()));
  machine.report = !arguments.has("--no-report");
  machine.save_scores = arguments.has("--save-scores");
  machine.save_embeddings = arguments.has("--save-embeddings");
  machine.retry_faults = arguments.has("--retry-faults");
  machine.tile = arguments.whole("--tile", 1, 16384).value_or(0);
  if (arguments.has("--shard")) machine.shard = parse_shard(arguments.text("--shard"));
  machine.extract_only = arguments.has("--extract-only");
  if (machine.extract_only && !machine.shard) throw InputError("`--extract-only` goes with `--shard I/N`");
  if (machine.retry_faults && machine.shard && !machine.extract_only)
    throw InputError("`--retry-faults` goes with `--shard` only in the stage `--extract-only`");
  return machine;
}

Experiment experiment_from(const Arguments& arguments, Registry& registry) {
  return load_experiment(arguments.text("EXPERIMENT"), arguments.all("--set"), registry);
}

int run_and_write(const Experiment& experiment, const Arguments& arguments) {
  const Machine& machine = current_context().machine;
  const std::string folder = output_folder(arguments);
  check_output_folder(folder, machine.report);
  const Results results = evaluate(experiment, current_context());
  write_results(results, folder, machine.report);
  print(summary_table(results, arguments.has("--details")));
  log(LogLevel::info, "results are in " + folder);
  const bool passed = std::ranges::all_of(
      results.requirements, [](const RequirementRow& row) { return row.verdict == Verdict::pass; });
  int status = passed ? exit_done : exit_not_passed;
  for (const SystemInfo& system : results.systems) {
    if (system.failure.empty()) continue;
    log(LogLevel::warning, fmt::format("the system `{}` failed: {}", system.name, system.failure));
    status = exit_system_failed;
  }
  return status;
}

}  // namespace matchbench
