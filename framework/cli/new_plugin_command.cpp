#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>

#include "cli/commands.hpp"
#include "host/plugins.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

namespace fs = std::filesystem;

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
  for (const auto& [mark, value] : values) boost::replace_all(text, mark, value);
  return text;
}

/// Copies the files below `source` to the same places below `folder`.
void copy_template(const fs::path& source, const fs::path& folder, const std::string& name,
                   const Properties& marks) {
  for (const auto& entry : fs::recursive_directory_iterator(source)) {
    if (!entry.is_regular_file()) continue;
    const fs::path target = folder / filled_in(entry.path().lexically_relative(source),
                                               {{"plugin.", name + '.'}, {".txt.in", ".txt"}});
    create_directories(target.parent_path());
    write_atomically(target, {filled_in(read_whole_file(entry.path()), marks)});
  }
}

int write_new_plugin(const Arguments& arguments) {
  const std::string kind = arguments.text("KIND");
  const fs::path folder = arguments.text("NAME");
  const std::string name = folder.filename();
  const bool python = arguments.has("--python");
  check_plugin_name(kind_called(kind), name);
  if (python && kind != "matcher") throw InputError("only a matcher can be written in Python");
  if (exists(folder) && !(is_directory(folder) && fs::is_empty(folder))) {
    throw InputError(fmt::format("`{}` already exists", folder.string()), {}, "choose another name");
  }
  const fs::path prefix = fs::path(own_plugin_folder()).parent_path().parent_path();
  const fs::path templates = prefix / "share" / "matchbench" / "templates";
  const Properties marks{{"@KIND@", kind}, {"@NAME@", name}, {"@PREFIX@", prefix}};
  print(fmt::format("Writing `{}`. In that folder:\n", folder.string()));
  if (python) {
    copy_template(templates / "python", folder, name, marks);
    copy_template(templates / "matcher" / "samples", folder / "samples", name, marks);
    print(fmt::format("  matchbench check-plugin python --option file={}.py\n  matchbench run study.yaml\n",
                      name));
  } else {
    for (const std::string& part : {std::string("common"), kind})
      copy_template(templates / part, folder, name, marks);
    print(
        fmt::format("  cmake -S . -B build && cmake --build build\n  matchbench check-plugin build/{}.so\n"
                    "  matchbench run study.yaml --plugin-dir build\n",
                    name));
  }
  return exit_done;
}

}  // namespace

Command new_plugin_command() {
  return {"new-plugin",
          "Write a working plugin to start from, with its build file and an experiment",
          {{"KIND", "matcher|fusion|metric|design", "The kind of plugin", Parameter::once},
           {"NAME", "", "The plugin's name, and the folder to write", Parameter::once},
           {"--python", "", "Write a matcher as a Python class, with nothing to build"}},
          {"matchbench new-plugin matcher acme", "matchbench new-plugin matcher acme --python",
           "matchbench new-plugin fusion my_rule"},
          write_new_plugin};
}

}  // namespace matchbench
