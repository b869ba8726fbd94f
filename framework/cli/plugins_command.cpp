#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/commands.hpp"
#include "cli/running.hpp"
#include "experiment/values.hpp"
#include "model/metric.hpp"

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

/// A plugin tells its outputs only once it has started. These are options to try that with: a stand-in for
/// each required one, and then for each other in turn, since some plugins need one of two.
std::vector<Properties> trial_options(const PluginInfo& plugin) {
  const auto stand_in = [](const OptionInfo& option) {
    if (!option.choices.empty()) return option.choices.front();
    if (option.type == MB_OPTION_RATE) return std::string("0.01");
    return option.min >= 1 ? fmt::format("{}", option.min) : std::string("1");
  };
  Properties required;
  for (const OptionInfo& option : plugin.options) {
    if (!option.fallback) required[option.name] = stand_in(option);
  }
  std::vector<Properties> trials{required};
  for (const OptionInfo& option : plugin.options)
    trials.emplace_back(required)[option.name] = stand_in(option);
  return trials;
}

std::string output_lines(const PluginUse& use) {
  std::string text;
  if (use.plugin.kind == PluginKind::design) {
    const Instance instance(use, 0);
    const auto& design = instance.calls<mb_design>();
    for (const mb_design_output& output : std::span(design.outputs, design.output_count))
      text += fmt::format("  {}: {}\n", output.name, output.label != nullptr ? output.label : output.name);
    return text;
  }
  for (const OutputInfo& output : Metric({use.plugin.name, use}, 0).info().outputs) {
    text += fmt::format("  {}: {}{}{}\n", output.name,
                        output.long_label.empty() ? output.label : output.long_label,
                        output.meaning.empty() ? "" : "; ", output.meaning);
  }
  return text;
}

std::string plugin_outputs(const PluginInfo& plugin, Registry& registry) {
  if (plugin.kind != PluginKind::metric && plugin.kind != PluginKind::design) return {};
  for (const Properties& options : trial_options(plugin)) {
    try {
      const std::string lines = output_lines(use_plugin(registry, plugin, options));
      return lines.empty() ? "" : "\nOutputs:\n" + lines;
    } catch (const InputError&) {
      continue;
    }
  }
  return "\nIts outputs are known only once it has its options.\n";
}

std::string plugin_details(const PluginInfo& plugin) {
  std::string text = fmt::format("{} {}{}{}, from {}\n\n{}\n\n{}\n", kind_name(plugin.kind), plugin.name,
                                 plugin.version.empty() ? "" : " ", plugin.version, plugin.library,
                                 plugin.failure.empty() ? plugin.help : plugin.failure,
                                 plugin.options.empty() ? "It has no options." : "Options:");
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
  Registry registry(arguments.all("--plugin-dir"));
  const std::vector<PluginInfo> plugins = registry.all();
  if (!arguments.has("NAME")) {
    print(plugin_list(plugins));
    return exit_done;
  }
  const std::string name = arguments.text("NAME");
  std::string text;
  std::vector<std::string> known;
  for (const PluginInfo& plugin : plugins) {
    known.push_back(plugin.name);
    if (plugin.name == name)
      text += (text.empty() ? "" : "\n") + plugin_details(plugin) + plugin_outputs(plugin, registry);
  }
  if (text.empty()) throw InputError(fmt::format("`{}` is not a plugin", name), {}, suggestion(name, known));
  print(text);
  return exit_done;
}

}  // namespace

Command plugins_command() {
  return {
      "plugins",
      "List the plugins, or describe one with its options and outputs",
      {{"NAME", "", "A plugin to describe"}, plugin_dir_parameter()},
      {"matchbench plugins", "matchbench plugins fnmr_at_fmr", "matchbench plugins --plugin-dir acme/build"},
      show_plugins,
      R"(Plugins are the `.so` files in each `--plugin-dir`, in the folders of `MATCHBENCH_PLUGIN_PATH`
(separated by `:`) and in `lib/matchbench` beside the program's `bin`. No folder wins: it is an
error if two plugins of one kind have the name that is asked for.

An outside library is first opened in a child process. One that does not export
`matchbench_library` is taken for a dependency and passed over. One with a wrong ABI version or a
missing dependency is an error, or a warning if the experiment can do without it. If a matcher's
`NAME.so` or `libNAME.so` crashes as it loads, or hangs for a minute, that system fails and the
others finish.)",
      R"(command matchbench plugins 2>/dev/null | tr -s " " | cut -d" " -f2)"};
}

}  // namespace matchbench
