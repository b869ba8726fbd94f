#include <fmt/core.h>

#include <algorithm>
#include <boost/dll/runtime_symbol_info.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <tuple>

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "host/library.hpp"
#include "host/plugins.hpp"
#include "host/worker.hpp"

namespace matchbench {

using LibraryFaultKind = LibraryContents::Fault;

struct LibraryFile {
  std::filesystem::path path;
  bool shipped = false;
  std::optional<LibraryContents> contents;  ///< Once it has been read.

  bool is_named(std::string_view name) const {
    return path.stem() == name || path.stem() == fmt::format("lib{}", name);
  }
  std::string problem() const {
    return fmt::format("`{}` is not usable: {}", path.string(), contents->cause);
  }

  const LibraryContents& read() {
    if (!contents) {
      contents = shipped ? read_library(path) : read_library_apart(path);
      for (auto& plugin : contents->plugins) plugin.shipped = shipped;
    }
    return *contents;
  }
};

namespace {

std::vector<std::string> plugin_places(std::vector<std::string> folders) {
  for (const auto& folder : folders) {
    if (!std::filesystem::is_directory(folder)) {
      throw InputError(fmt::format("the plugin folder `{}` is not a folder", folder), {},
                       "--plugin-dir takes the folder that holds a plugin's .so file");
    }
  }
  const char* variable = std::getenv("MATCHBENCH_PLUGIN_PATH");  // NOLINT(concurrency-mt-unsafe)
  std::istringstream listed(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(listed, folder, ':');) {
    if (!folder.empty()) folders.push_back(folder);
  }
  folders.push_back(own_plugin_folder());
  return folders;
}

/// Each library once, however many links and folders lead to it.
std::vector<LibraryFile> library_files(const std::vector<std::string>& places) {
  std::set<std::filesystem::path> shipped;
  const std::filesystem::path own = own_plugin_folder();
  std::ifstream manifest(own / "shipped.txt");
  for (std::string name; std::getline(manifest, name);) shipped.insert(own / name);

  std::set<std::filesystem::path> seen;
  std::vector<LibraryFile> files;
  for (const auto& place : places) {
    std::error_code absent;
    const auto folder = std::filesystem::canonical(place, absent);
    for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
      const auto& path = entry.path();
      if (path.extension() != ".so" || !entry.is_regular_file(absent)) continue;
      if (seen.insert(entry.is_symlink() ? canonical(path) : path).second) {
        files.push_back({path, shipped.contains(path)});
      }
    }
  }
  std::ranges::sort(files, {}, &LibraryFile::path);
  return files;
}

}  // namespace

struct Registry::State {
  std::vector<std::string> places;
  std::vector<LibraryFile> files;
  std::mutex mutex;
  std::set<std::string> warned;
  std::map<std::string, PluginInfo> crashed;

  template <class Wanted>
  std::vector<const PluginInfo*> defining(PluginKind kind, std::string_view name, const Wanted& wanted) {
    std::vector<const PluginInfo*> found;
    for (auto& file : files) {
      if (!wanted(file)) continue;
      for (const auto& plugin : file.read().plugins) {
        if (plugin.kind == kind && plugin.name == name) found.push_back(&plugin);
      }
    }
    return found;
  }

  /// A library without the symbol is taken for a plugin's dependency.
  void warn_of_unusable() {
    for (const auto& file : files) {
      if (!file.contents || file.contents->fault <= LibraryFaultKind::no_symbol) continue;
      if (warned.insert(file.path).second) log(LogLevel::warning, file.problem());
    }
  }

  /// A matcher whose library crashes as it loads is a system that cannot start, not a user's mistake.
  const PluginInfo* crashed_matcher(const std::string& name) {
    for (const auto& file : files) {
      if (!file.is_named(name) || file.contents->fault != LibraryFaultKind::crashed) continue;
      const PluginInfo info{.name = name, .library = file.path, .failure = file.problem()};
      return &crashed.try_emplace(name, info).first->second;
    }
    return nullptr;
  }

  InputError unknown(PluginKind kind, std::string_view name, const Location& where) const {
    for (const auto& file : files) {
      if (file.is_named(name) && file.contents->fault > LibraryFaultKind::no_symbol)
        return InputError(file.problem(), where);
    }
    std::vector<std::string> known;
    std::string notes = fmt::format("\n  note: searched {}", join(places, ", "));
    for (const auto& file : files) {
      if (file.contents->fault != LibraryFaultKind::none) notes += "\n  note: " + file.problem();
      for (const auto& plugin : file.contents->plugins) {
        if (plugin.kind == kind) known.push_back(plugin.name);
        if (plugin.name == name) notes += fmt::format("\n  note: `{}` is a {}", name, kind_name(plugin.kind));
      }
    }
    return InputError(fmt::format("there is no {} plugin `{}`", kind_name(kind), name), where,
                      suggestion(name, known) + notes + "\n  note: --plugin-dir adds a folder");
  }
};

std::string own_plugin_folder() {
  // The file that holds this code lies in PREFIX/lib, wherever the program that loaded it is.
  static const std::string folder =
      canonical(boost::dll::this_line_location()).parent_path().parent_path() / "lib" / "matchbench";
  return folder;
}

Registry::Registry(const std::vector<std::string>& folders) : state_(std::make_shared<State>()) {
  state_->places = plugin_places(folders);
  state_->files = library_files(state_->places);
  for (const mb_plugin* plugin : current_context().plugins)
    state_->files.push_back({.contents = LibraryContents{{read_lent_plugin(plugin)}}});
}

const PluginInfo& Registry::find(PluginKind kind, std::string_view name, const Location& where) {
  const std::scoped_lock lock(state_->mutex);
  // Shipped names are distinct, so the other shipped libraries can stay unloaded once one has it.
  auto found = state_->defining(
      kind, name, [&](const LibraryFile& file) { return !file.shipped || file.is_named(name); });
  if (std::ranges::none_of(found, &PluginInfo::shipped)) {
    found = state_->defining(kind, name, [](const LibraryFile&) { return true; });
  }
  if (found.size() > 1) {
    throw InputError(fmt::format("the {} `{}` is defined twice: in `{}` and in `{}`", kind_name(kind), name,
                                 found[0]->library, found[1]->library),
                     where, "rename or remove one of them");
  }
  if (found.empty()) {
    const auto* crashed = kind == PluginKind::matcher ? state_->crashed_matcher(std::string(name)) : nullptr;
    if (crashed == nullptr) throw state_->unknown(kind, name, where);
    return *crashed;
  }
  state_->warn_of_unusable();
  return *found.front();
}

std::vector<PluginInfo> Registry::all() {
  const std::scoped_lock lock(state_->mutex);
  std::vector<PluginInfo> plugins;
  for (auto& file : state_->files) {
    const auto& held = file.read().plugins;
    plugins.insert(plugins.end(), held.begin(), held.end());
  }
  state_->warn_of_unusable();
  std::ranges::stable_sort(plugins, {},
                           [](const PluginInfo& info) { return std::tie(info.kind, info.name); });
  return plugins;
}

}  // namespace matchbench
