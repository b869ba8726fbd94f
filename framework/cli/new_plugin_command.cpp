#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "host/plugins.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

PluginKind kind_called(const std::string& typed) {
  std::vector<std::string> names;
  for (const auto kind : {PluginKind::matcher, PluginKind::fusion, PluginKind::metric, PluginKind::design}) {
    if (names.emplace_back(kind_name(kind)) == typed) return kind;
  }
  throw InputError(fmt::format("`{}` is not a kind of plugin", typed), {}, suggestion(typed, names));
}

/// The name goes into C++, CMake and YAML as it is.
void check_plugin_name(PluginKind kind, const std::string& name) {
  const auto is_letter = [](char sign) {
    return (sign >= 'a' && sign <= 'z') || (sign >= 'A' && sign <= 'Z');
  };
  const auto is_plain = [&](char sign) {
    return is_letter(sign) || (sign >= '0' && sign <= '9') || sign == '_' || sign == '-';
  };
  if (name.empty() || name.size() > 64 || !is_letter(name[0]) || !std::ranges::all_of(name, is_plain)) {
    throw InputError(fmt::format("`{}` cannot be a plugin's name", name), {},
                     "start with a letter, and use at most 64 letters, digits, `_` and `-`");
  }
  for (const PluginInfo& plugin : Registry({}).all()) {
    if (plugin.kind == kind && plugin.name == name) {
      throw InputError(
          fmt::format("there is already a {} `{}`, in `{}`", kind_name(kind), name, plugin.library), {},
          "choose another name");
    }
  }
}

std::string filled_in(std::string text, const Properties& values) {
  for (const auto& [mark, value] : values) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size())) {
      text.replace(at, mark.size(), value);
    }
  }
  return text;
}

int write_new_plugin(const Arguments& arguments) {
  namespace fs = std::filesystem;
  const std::string kind = arguments.text("KIND");
  const fs::path folder = arguments.text("NAME");
  const std::string name = folder.filename();
  check_plugin_name(kind_called(kind), name);
  if (exists(folder) && !(is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(fmt::format("`{}` already exists", folder.string()), {}, "choose another name");
  }
  const fs::path prefix = fs::path(own_plugin_folder()).parent_path().parent_path();
  for (const std::string& part : {std::string("common"), kind}) {
    const fs::path source = prefix / "share" / "matchbench" / "templates" / part;
    for (const auto& entry : fs::recursive_directory_iterator(source)) {
      if (!entry.is_regular_file()) continue;
      const fs::path target = folder / filled_in(entry.path().lexically_relative(source),
                                                 {{"plugin.cpp", name + ".cpp"}, {".txt.in", ".txt"}});
      create_directories(target.parent_path());
      write_atomically(target, {filled_in(read_whole_file(entry.path()),
                                          {{"@KIND@", kind}, {"@NAME@", name}, {"@PREFIX@", prefix}})});
    }
  }
  print(
      fmt::format("Wrote `{0}`. In that folder:\n  cmake -S . -B build && cmake --build build\n"
                  "  matchbench check-plugin build/{1}.so\n  matchbench run study.yaml --plugin-dir build\n",
                  folder.string(), name));
  return exit_done;
}

}  // namespace

Command new_plugin_command() {
  return {"new-plugin",
          "Write a working plugin to start from, with its build file and an experiment",
          {{"KIND", "", "matcher, fusion, metric or design", Parameter::once},
           {"NAME", "", "The plugin's name, and the folder to write", Parameter::once}},
          {"matchbench new-plugin matcher acme", "matchbench new-plugin fusion my_rule"},
          write_new_plugin};
}

}  // namespace matchbench
