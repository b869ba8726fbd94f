#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "cli/commands.hpp"
#include "experiment/experiment.hpp"
#include "host/conformance/conformance.hpp"
#include "host/worker.hpp"
#include "store/files.hpp"

namespace matchbench {
namespace {

Properties options_to_check_with(const Arguments& arguments, const std::vector<PluginInfo>& plugins) {
  std::vector<std::string> declared;
  for (const auto& plugin : plugins) {
    for (const auto& option : plugin.options) declared.push_back(option.name);
  }
  Properties given;
  for (const std::string& typed : arguments.all("--option")) {
    const std::size_t sign = typed.find('=');
    const std::string name = typed.substr(0, sign);
    if (sign == std::string::npos)
      throw InputError(fmt::format("`--option` takes NAME=VALUE, not `{}`", typed));
    if (std::ranges::count(declared, name) == 0) {
      throw InputError(fmt::format("the library has no option `{}`", name), {}, suggestion(name, declared));
    }
    given[name] = typed.substr(sign + 1);
  }
  return given;
}

std::vector<std::string> samples_to_check_with(const Arguments& arguments) {
  std::vector<std::string> samples;
  try {
    for (const auto& path : arguments.all("--sample")) samples.push_back(read_whole_file(path));
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  return samples;
}

void check_one_plugin(const PluginInfo& plugin, const Properties& given,
                      const std::vector<std::string>& samples, Checklist& list) {
  Properties options;
  for (const auto& option : plugin.options) {
    if (given.contains(option.name)) {
      options[option.name] = given.at(option.name);
    } else if (!option.fallback) {
      list.check("starts",
                 [&] { throw Checklist::Skipped(fmt::format("it needs --option {}=VALUE", option.name)); });
      return;
    }
  }
  Registry registry({});
  const PluginUse use = use_plugin(registry, plugin, options);
  if (plugin.kind == PluginKind::matcher) check_matcher(use, samples, list);
  if (plugin.kind == PluginKind::fusion) check_fusion(use, list);
  if (plugin.kind == PluginKind::metric) check_metric(use, list);
  if (plugin.kind == PluginKind::design) check_design(use, list);
}

void keep_only(const std::string& name, std::vector<PluginInfo>& plugins) {
  std::vector<std::string> names(plugins.size());
  std::ranges::transform(plugins, names.begin(), &PluginInfo::name);
  std::erase_if(plugins, [&](const PluginInfo& plugin) { return plugin.name != name; });
  if (plugins.empty())
    throw InputError(fmt::format("the library has no plugin `{}`", name), {}, suggestion(name, names));
}

/// A file, or else the name of a matcher that the program can find.
std::string library_called(const std::string& typed) {
  if (std::filesystem::is_regular_file(typed) || typed.find_first_of("./") != std::string::npos)
    return std::filesystem::absolute(typed);
  return Registry({}).find(PluginKind::matcher, typed).library;
}

int check_library(const Arguments& arguments) {
  const std::string path = library_called(arguments.text("LIBRARY"));
  LibraryContents contents = read_library_apart(path);
  if (contents.plugins.empty()) {
    throw InputError(fmt::format("`{}` is not usable: {}", path,
                                 contents.cause.empty() ? "it lists no plugins" : contents.cause));
  }
  if (arguments.has("--plugin")) keep_only(arguments.text("--plugin"), contents.plugins);
  const Properties given = options_to_check_with(arguments, contents.plugins);
  const auto samples = samples_to_check_with(arguments);
  Checklist list(print);
  print(fmt::format("{} loads, and has ABI version {}\n", path, MB_ABI_VERSION));
  for (const PluginInfo& plugin : contents.plugins) {
    print(fmt::format("{} {} {}\n", kind_name(plugin.kind), plugin.name, plugin.version));
    check_one_plugin(plugin, given, samples, list);
  }
  print(fmt::format("{} failed, {} skipped\n", list.failed(), list.skipped()));
  return list.failed() == 0 ? exit_done : exit_fault;
}

}  // namespace

Command check_plugin_command() {
  return {"check-plugin",
          "Check that a library's plugins keep the ABI's promises",
          {{"LIBRARY", "", "The plugin's .so file, or a matcher's name", Parameter::once},
           {"--plugin", "NAME", "Check only this one of its plugins"},
           {"--option", "NAME=VALUE", "An option to start the plugins with", Parameter::any_number},
           {"--sample", "FILE", "A sample that a matcher accepts; give several", Parameter::any_number}},
          {"matchbench check-plugin build/acme.so", "matchbench check-plugin python --option file=mine.py",
           "matchbench check-plugin build/acme.so --option models=models --sample a.jpg --sample b.jpg"},
          check_library,
          R"(Every plugin must load with all its symbols, have this ABI's version and start. Then each kind is
tried, and timed:

- A matcher gets empty and corrupt samples. It must give the same results when repeated, reversed,
  in batches and in blocks, and its scores must run in the declared direction.
- A fusion rule must make a repeatable model that loads anew, and cope with no pairs, failed
  scores and a corrupt model.
- A metric must keep to its declared ranges, explain each undefined figure, cope with missing
  classes and keep no state.
- A design must pick within the frame, cope with tiny strata and repeat itself for the same seed.

A matcher is tried on made-up images, so one that looks for faces needs two or more `--sample`. A
check that cannot be made is reported as skipped. The exit status is 1 if a check failed, and 2 if
the library cannot be used at all.)"};
}

}  // namespace matchbench
