// Finding, loading and instantiating plugins.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/results/results.hpp"
#include "matchbench/abi.h"

namespace matchbench {

enum class PluginKind : std::uint32_t { matcher, fusion, metric, design };

std::string_view kind_name(PluginKind kind);

/// A copy of an mb_option.
struct OptionInfo {
  std::string name, help;
  std::uint32_t type = 0;
  std::optional<std::string> fallback;  ///< None if required; empty if it may be left unset.
  std::vector<std::string> choices;
  double min = 0, max = 0;
};

struct PluginInfo {
  PluginKind kind{};
  std::string name, version, help;
  std::vector<OptionInfo> options;
  std::string library;      ///< Empty for one of the caller's own, which has `lent`.
  bool shipped = false;     ///< Part of the product.
  std::uint32_t flags = 0;  ///< A matcher's MB_MATCHER_ flags that hold whatever the options.
  /// Set if a matcher's library crashed or hung while loading. Its options are then unknown.
  std::string failure;
  const mb_plugin* lent = nullptr;
};

/// The plugins of the current context, in the given folders, in MATCHBENCH_PLUGIN_PATH and in the product's
/// own folder. Copies share what they have read.
class Registry {
 public:
  explicit Registry(const std::vector<std::string>& folders);

  /// Throws an InputError at `where` that suggests a name and lists the places searched.
  const PluginInfo& find(PluginKind kind, std::string_view name, const Location& where = {});
  /// By kind and name. Libraries that cannot be used are logged as warnings.
  std::vector<PluginInfo> all();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A plugin with checked options, defaults included.
struct PluginUse {
  PluginInfo plugin;
  Properties options;
  Location where;
};

/// A plugin found its input at fault.
class PluginRefusal : public InputError {
 public:
  PluginRefusal(const PluginUse& use, const std::string& reason);
  /// In the plugin's own words.
  const char* reason() const { return reason_.what(); }

 private:
  std::runtime_error reason_;  // Unlike a string, it is copied without throwing.
};

using PluginCalls = std::variant<mb_matcher, mb_fusion, mb_metric, mb_design>;

/// What stands behind `mb_setup::open_vectors`. What it throws leaves the instance's constructor.
using OpenVectors = std::function<std::shared_ptr<const mb_vectors>(const std::vector<std::string>& paths)>;

/// A plugin created in this process.
class Instance {
 public:
  Instance(const PluginUse& use, std::uint64_t seed, const OpenVectors& open_vectors = {});

  void* self() const { return self_.get(); }
  /// `Calls` is the table of the plugin's kind.
  template <class Calls>
  const Calls& calls() const {
    return std::get<Calls>(calls_);
  }
  /// Throws unless `status` is MB_OK: a PluginRefusal at the plugin's use for a refusal.
  void check(mb_status status, const mb_message& message) const;

 private:
  PluginUse use_;
  std::vector<std::shared_ptr<const mb_vectors>> vectors_;
  std::shared_ptr<void> self_;
  PluginCalls calls_;
};

/// Where the shipped plugins are.
std::string own_plugin_folder();

/// What a plugin wrote, even if it left out the closing zero.
std::string text_of(const mb_message& message);

/// A sink that appends to `bytes`.
mb_sink sink_into(std::string& bytes);

}  // namespace matchbench
