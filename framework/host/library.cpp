#include "host/library.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <boost/dll/shared_library.hpp>
#include <cfenv>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <span>
#include <sstream>

namespace matchbench {
namespace {

struct LibraryFault : std::runtime_error {
  LibraryFault(LibraryContents::Fault kind, const std::string& cause) : runtime_error(cause), fault(kind) {}
  LibraryContents::Fault fault;
};

void require_of_library(bool holds, const std::string& cause) {
  if (!holds) throw LibraryFault(LibraryContents::Fault::unusable, cause);
}

const mb_library* open_library(const std::string& path) {
  // Never unloaded: a vendor's threads and exit handlers may still point into it.
  static auto* const loaded = new std::vector<boost::dll::shared_library>;
  // A library built with -ffast-math turns on flush-to-zero as it loads.
  std::fenv_t environment;
  std::fegetenv(&environment);
  try {
    loaded->emplace_back(std::filesystem::absolute(path), boost::dll::load_mode::rtld_now);
  } catch (const std::exception& error) {
    // The loader's reason stands in brackets, before an unrelated error code.
    const std::string text = error.what();
    const std::size_t from = text.find(": ", text.find("dlerror")) + 2;
    require_of_library(false, "it cannot be loaded: " + text.substr(from, text.rfind(')') - from));
  }
  std::fesetenv(&environment);
  constexpr auto symbol = "matchbench_library";
  if (!loaded->back().has(symbol)) {
    throw LibraryFault(LibraryContents::Fault::no_symbol, "it does not export `matchbench_library`");
  }
  return loaded->back().get<const mb_library*()>(symbol)();
}

std::span<const mb_plugin* const> plugin_tables(const std::string& path) {
  const mb_library* library = open_library(path);
  require_of_library(library != nullptr, "`matchbench_library` returned null");
  require_of_library(library->abi_version == MB_ABI_VERSION,
                     fmt::format("it was built for ABI version {}, and this program has version {}",
                                 library->abi_version, MB_ABI_VERSION));
  require_of_library(MB_HAS(library, plugin_count), "its mb_library has the wrong `size`");
  return {library->plugins, library->plugin_count};
}

/// A sized table as this release declares it: what a plugin's older one lacks is zero.
template <class Table>
Table grown(const void* table) {
  Table whole{};
  std::memcpy(&whole, table, std::min(sizeof whole, static_cast<const Table*>(table)->size));
  return whole;
}

/// Empty if the kind is unknown or a required call is missing.
std::optional<PluginCalls> calls_of(const mb_plugin& plugin) {
  if (plugin.create == nullptr || plugin.destroy == nullptr || plugin.calls == nullptr) return std::nullopt;
  const auto complete = [](const auto& calls, auto... required) {
    return ((calls.*required != nullptr) && ...) ? std::optional<PluginCalls>(calls) : std::nullopt;
  };
  switch (plugin.kind) {
    case MB_KIND_MATCHER:
      return complete(grown<mb_matcher>(plugin.calls), &mb_matcher::extract, &mb_matcher::compare);
    case MB_KIND_FUSION:
      return complete(grown<mb_fusion>(plugin.calls), &mb_fusion::fit, &mb_fusion::load, &mb_fusion::apply);
    case MB_KIND_METRIC:
      return complete(grown<mb_metric>(plugin.calls), &mb_metric::needs, &mb_metric::evaluate);
    case MB_KIND_DESIGN:
      return grown<mb_design>(plugin.calls);
    default:
      return std::nullopt;
  }
}

LoadedPlugin checked(const mb_plugin* given) {
  require_of_library(given != nullptr && MB_HAS(given, calls) && given->name != nullptr,
                     "one of its mb_plugin tables is null, has no name or has the wrong `size`");
  const auto table = grown<mb_plugin>(given);
  const auto calls = calls_of(table);
  require_of_library(calls.has_value(),
                     fmt::format("`{}` has an unknown kind, a wrong `size` or a missing call", table.name));
  return {table, *calls};
}

OptionInfo copy_option(const mb_option& option) {
  require_of_library(option.name != nullptr && option.type <= MB_OPTION_FOLDER,
                     "one of its options has no name or an unknown type");
  OptionInfo info{option.name, text_or_empty(option.help), option.type, {}, {}, option.min, option.max};
  if (option.fallback != nullptr) info.fallback = option.fallback;
  std::istringstream choices(text_or_empty(option.choices));
  for (std::string choice; std::getline(choices, choice, '|');) info.choices.push_back(choice);
  return info;
}

PluginInfo copy_plugin(const LoadedPlugin& loaded, const std::string& path) {
  const mb_plugin& plugin = loaded.table;
  PluginInfo info{static_cast<PluginKind>(plugin.kind), plugin.name, text_or_empty(plugin.version),
                  text_or_empty(plugin.help)};
  info.library = path;
  for (const auto& option : std::span(plugin.options, plugin.option_count)) {
    info.options.push_back(copy_option(option));
  }
  if (const auto* matcher = std::get_if<mb_matcher>(&loaded.calls)) info.flags = matcher->flags;
  return info;
}

std::mutex& loader_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

LibraryContents read_library(const std::string& path) {
  const std::scoped_lock lock(loader_mutex());
  try {
    LibraryContents contents;
    for (const auto* plugin : plugin_tables(path))
      contents.plugins.push_back(copy_plugin(checked(plugin), path));
    return contents;
  } catch (const LibraryFault& fault) {
    return {{}, fault.fault, fault.what()};
  }
}

PluginInfo read_lent_plugin(const mb_plugin* plugin) {
  PluginInfo info = copy_plugin(checked(plugin), "");
  info.lent = plugin;
  return info;
}

LoadedPlugin load_plugin(const PluginInfo& info) {
  if (info.lent != nullptr) return checked(info.lent);
  const std::scoped_lock lock(loader_mutex());
  for (const auto* plugin : plugin_tables(info.library)) {
    if (static_cast<PluginKind>(plugin->kind) == info.kind && plugin->name == info.name)
      return checked(plugin);
  }
  throw std::runtime_error(fmt::format("`{}` no longer holds `{}`", info.library, info.name));
}

}  // namespace matchbench
