#include "engine/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/resources.hpp"
#include "experiment/values.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

unsigned thread_count(const Arguments& arguments, const Resources& granted) {
  const auto given = arguments.whole("--threads", 1, 1024);
  return given ? *given : std::max(static_cast<unsigned>(std::ceil(granted.processors)), 1U);
}

std::uint64_t memory_budget(const Arguments& arguments, const Resources& granted) {
  // The other half is left to the inputs' page cache and to matchers' workers.
  if (!arguments.has("--memory")) return static_cast<std::uint64_t>(granted.bytes / 2);
  if (const auto bytes = parse_size(arguments.text("--memory"))) return static_cast<std::uint64_t>(*bytes);
  throw InputError(
      fmt::format("`--memory` takes {}, not `{}`", describe(shape::size()), arguments.text("--memory")));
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

bool Arguments::has(const std::string& name) const {
  asked_.insert(name);
  return given_.contains(name);
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? given_.at(name).back() : fallback;
}

std::optional<std::uint32_t> Arguments::whole(const std::string& name, std::uint32_t least,
                                              std::uint32_t most) const {
  if (!has(name)) return std::nullopt;
  const auto number = mb::parse_number<std::uint32_t>(text(name));
  if (number >= least && number <= most) return number;
  throw InputError(
      fmt::format("`{}` takes a whole number from {} to {}, not `{}`", name, least, most, text(name)));
}

std::string Arguments::folder(const std::string& name, const std::string& fallback) const {
  std::string given = text(name, fallback);
  if (given.empty()) throw InputError(fmt::format("`{}` is empty", name), {}, "name a folder");
  return given;
}

void Arguments::refuse_unknown() const {
  for (const auto& [name, values] : given_) {
    if (asked_.contains(name)) continue;
    throw InputError(fmt::format("there is no `{}`", name), {},
                     suggestion(name, std::vector(asked_.begin(), asked_.end())));
  }
}

Machine machine_from(const Arguments& arguments) {
  const Resources granted = granted_resources();
  Machine machine;
  machine.threads = thread_count(arguments, granted);
  machine.memory = memory_budget(arguments, granted);
  machine.cache = std::filesystem::absolute(arguments.folder("--cache", default_cache()));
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

}  // namespace matchbench
