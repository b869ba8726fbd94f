// `cache` and `forget`.
#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <ctime>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "experiment/values.hpp"
#include "matching/cached/catalogue.hpp"
#include "matching/cached/forgetting.hpp"
#include "pipeline/provenance.hpp"
#include "pipeline/recorded.hpp"

namespace matchbench {
namespace {

std::string size_text(std::uint64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1000 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units.at(unit));
}

/// Prints a table and returns its total size.
std::string print_holdings(const std::vector<matching::Holding>& holdings) {
  const auto line = [](std::string_view size, std::string_view used, std::string_view what) {
    print(fmt::format("{:>9}  {:<10}  {}\n", size, used, what));
  };
  if (!holdings.empty()) line("size", "last used", "holds");
  std::uint64_t total = 0;
  for (const auto& holding : holdings) {
    const auto used = std::chrono::system_clock::to_time_t(std::chrono::file_clock::to_sys(holding.used));
    std::string size = size_text(holding.bytes);
    std::tm local{};
    ::localtime_r(&used, &local);
    std::string date = holding.bytes > 0 ? fmt::format("{:%F}", local) : "";
    for (const auto& description : holding.descriptions)
      line(std::exchange(size, ""), std::exchange(date, ""), description);
    total += holding.bytes;
  }
  return size_text(total);
}

std::filesystem::file_time_type time_ago(const std::string& age) {
  const auto seconds = parse_duration(age);
  if (!seconds || std::isalpha(static_cast<unsigned char>(age.back())) == 0)
    throw InputError(fmt::format("`--older-than` takes an age such as `30d` or `12h`, not `{}`", age));
  return std::chrono::file_clock::now() -
         std::chrono::milliseconds(static_cast<std::int64_t>(*seconds * 1000));
}

int manage_cache(const Arguments& arguments) {
  const std::vector<std::string> actions{"list", "prune"};
  const std::string action = arguments.text("ACTION");
  if (std::ranges::count(actions, action) == 0)
    throw InputError(fmt::format("`cache` has no action `{}`", action), {}, suggestion(action, actions));
  if ((action == "prune") != arguments.has("--older-than"))
    throw InputError("`cache prune` and `--older-than` go together", {},
                     "such as `cache prune --older-than 30d`");
  const Cache cache(machine_from(arguments).cache);
  if (action == "list") {
    print(fmt::format("{} in {}\n", print_holdings(matching::list_holdings(cache)), cache.folder()));
  } else {
    const auto pruned = matching::prune_holdings(cache, time_ago(arguments.text("--older-than")));
    print(fmt::format("freed {} in {}\n", print_holdings(pruned), cache.folder()));
  }
  return exit_done;
}

int forget_subjects(const Arguments& arguments) {
  Registry registry(arguments.all("--plugin-dir"));
  Experiment experiment = experiment_from(arguments, registry);
  experiment.pairs.list.reset();  // It may still name samples that have been taken out.
  const auto samples = read_context(experiment).samples;
  if (!samples) {
    throw InputError("the experiment has no `samples`, so the cache holds no templates of it",
                     {experiment.file}, "recorded scores are only in your own files");
  }
  const Cache cache(machine_from(arguments).cache);
  for (const auto& subject : arguments.all("--subject")) {
    const auto done = matching::forget_subject(cache, *samples, samples_origin(experiment), subject);
    if (!done.known) {
      throw InputError(fmt::format("neither the samples nor the cache know of a subject `{}`", subject), {},
                       suggestion(subject, samples->subjects.names));
    }
    print(fmt::format("{}: erased {} templates, and the scores in {} tiles, from {}\n", subject,
                      with_commas(done.templates), with_commas(done.tiles), cache.folder()));
    if (done.untraced > 0) {
      throw InputError(
          fmt::format("{} files of `{}` cannot be read, so any templates of them cannot be found",
                      done.untraced, subject),
          {}, "put the files back and try again, or run `cache prune --older-than 0d`");
    }
    if (std::ranges::count(samples->subjects.names, subject) > 0)
      log(LogLevel::warning,
          fmt::format("`{}` is still among the samples, so a run would bring them back", subject));
  }
  log(LogLevel::info, "the samples' files and earlier results folders are not touched");
  return exit_done;
}

}  // namespace

Command cache_command() {
  return {"cache",
          "List what the cache holds, or free room in it",
          {{"ACTION", "list|prune", "Whether to show or to delete", Parameter::once},
           {"--older-than", "AGE", "With `prune`: delete what no run has used for so long"},
           cache_parameter()},
          {"matchbench cache list", "matchbench cache prune --older-than 30d"},
          manage_cache,
          R"(A row of the list is one matcher with one set of options, the counts of one run's shards, or one
submission to Slurm. An age takes the units `min`, `h`, `d` and `w`, and `0d` deletes everything.
`prune` refuses to start while a run is using the cache.

The cache holds a matcher's templates, and its scores at 8 bytes each unless the templates are
embeddings. Each entry has a checksum, and a damaged one is computed again. After a change, a run
does only what it must:

- Other metrics, cohorts, labels, ids, fusions, seeds, threads, shards or places of files do not
  even start the matcher.
- New or changed samples are extracted, and their pairs are scored.
- Another list of pairs, or another order of samples, may score pairs again whose place has
  changed.
- Another `extract`, `compare` or `memory` limit repeats the stages that it bounds.
- A change of the matcher's libraries, options, named files or `isolation` repeats everything.)"};
}

Command forget_command() {
  return {"forget",
          "Erase a person's templates and scores from the cache",
          {experiment_parameter(),
           {"--subject", "ID", "The person, as the sample table names them", Parameter::at_least_once},
           cache_parameter(),
           plugin_dir_parameter(),
           set_parameter()},
          {"matchbench forget study.yaml --subject s17"},
          forget_subjects,
          R"(It erases the templates that any matcher made of that person's files, and every score that was
computed from them. It also works after you have deleted their files and rows, as long as the
sample table has the same path. A namesake in another sample table is left alone.

Everyone else's templates and scores stay, except that a list of pairs that held the person is
scored again, and shards are counted again. `forget` refuses to start while a run is using the
cache. If it is stopped, give it again.

Release 0.1.0 did not note whose templates it cached. For those, `forget` needs the person's
files, and ends with an error if one is gone. It also deletes that release's scores of lists.)"};
}

}  // namespace matchbench
