#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "experiment/values.hpp"

namespace matchbench {
namespace {

std::string plugin_list(const std::vector<PluginInfo>& plugins) {
  std::size_t width = 0;
  for (const PluginInfo& plugin : plugins) width = std::max(width, plugin.name.size());
  std::string text;
  for (const PluginInfo& plugin : plugins) {
    text +=
        fmt::format("{:8} {:{}}  {}\n", kind_name(plugin.kind), plugin.name, width,
                    plugin.failure.empty() ? plugin.help.substr(0, plugin.help.find('\n')) : plugin.failure);
  }
  return text;
}

std::string plugin_details(const PluginInfo& plugin) {
  std::string text = fmt::format("{} {} {}\n  {}\n  from {}\n\n{}\n", kind_name(plugin.kind), plugin.name,
                                 plugin.version, plugin.failure.empty() ? plugin.help : plugin.failure,
                                 plugin.library, plugin.options.empty() ? "It has no options." : "Options:");
  const Shape options = shape::options_of(plugin);
  for (std::size_t i = 0; i < plugin.options.size(); ++i) {
    const OptionInfo& option = plugin.options[i];
    std::string need = "required";
    if (option.fallback) need = option.fallback->empty() ? "optional" : "default " + *option.fallback;
    text += fmt::format("  {}: {} ({})\n      {}\n", option.name, describe(options.keys[i].shape), need,
                        option.help);
  }
  return text;
}

int show_plugins(const Arguments& arguments) {
  const std::vector<PluginInfo> plugins = Registry(arguments.all("--plugin-dir")).all();
  if (!arguments.has("NAME")) {
    print(plugin_list(plugins));
    return exit_done;
  }
  const std::string name = arguments.text("NAME");
  std::string text;
  std::vector<std::string> known;
  for (const PluginInfo& plugin : plugins) {
    known.push_back(plugin.name);
    if (plugin.name == name) text += (text.empty() ? "" : "\n") + plugin_details(plugin);
  }
  if (text.empty()) throw InputError(fmt::format("`{}` is not a plugin", name), {}, suggestion(name, known));
  print(text);
  return exit_done;
}

}  // namespace

Command plugins_command() {
  return {
      "plugins",
      "List the plugins, or one plugin's options",
      {{"NAME", "", "A plugin to describe"}, plugin_dir_parameter()},
      {"matchbench plugins", "matchbench plugins fnmr_at_fmr", "matchbench plugins --plugin-dir acme/build"},
      show_plugins};
}

}  // namespace matchbench
