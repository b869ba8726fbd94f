// What the four kinds of C++ plugin share: options, settings and the export. Include the header of
// your kind instead. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdio>
#include <exception>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "matchbench/abi.h"
#include "matchbench/rate.hpp"

/// Compiles a function for several instruction sets and picks one at run time. With -ffp-contract=off
/// they all give the same bits.
#if defined(__x86_64__)
#define MB_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define MB_VECTORISED
#endif

namespace mb {

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Throw this when the input is at fault. Any other exception counts as the plugin's own fault.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option's default is text, as a user would type it, or one of these two.
inline constexpr const char* required = nullptr;
inline constexpr const char* unset = "";

constexpr mb_option option(std::uint32_t type, const char* name, const char* help, const char* fallback,
                           double min = -infinity, double max = infinity) {
  return {name, help, fallback, nullptr, min, max, type};
}
constexpr mb_option text_option(const char* name, const char* help, const char* fallback = required) {
  return option(MB_OPTION_TEXT, name, help, fallback);
}
constexpr mb_option number_option(const char* name, const char* help, const char* fallback = required,
                                  double min = -infinity, double max = infinity) {
  return option(MB_OPTION_NUMBER, name, help, fallback, min, max);
}
constexpr mb_option integer_option(const char* name, const char* help, const char* fallback = required,
                                   double min = -infinity, double max = infinity) {
  return option(MB_OPTION_INTEGER, name, help, fallback, min, max);
}
constexpr mb_option numbers_option(const char* name, const char* help, const char* fallback = required,
                                   double min = -infinity, double max = infinity) {
  return option(MB_OPTION_NUMBERS, name, help, fallback, min, max);
}
constexpr mb_option flag_option(const char* name, const char* help, const char* fallback = "false") {
  return option(MB_OPTION_FLAG, name, help, fallback);
}
constexpr mb_option rate_option(const char* name, const char* help, const char* fallback = required) {
  return option(MB_OPTION_RATE, name, help, fallback, 0, 1);
}
constexpr mb_option path_option(const char* name, const char* help, const char* fallback = required) {
  return option(MB_OPTION_PATH, name, help, fallback);
}
constexpr mb_option folder_option(const char* name, const char* help) {
  return option(MB_OPTION_FOLDER, name, help, ".");
}
/// `choices` are separated by `|`.
constexpr mb_option choice_option(const char* name, const char* help, const char* choices,
                                  const char* fallback = required) {
  return {name, help, fallback, choices, -infinity, infinity, MB_OPTION_CHOICE};
}

/// The options' values, which the host has checked. Valid during the constructor only.
class Settings {
 public:
  explicit Settings(const mb_setup& setup) : setup_(setup) {}

  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::string text(std::string_view name) const {
    if (const char* value = find(name)) return value;
    throw std::logic_error("option `" + std::string(name) + "` is unset or undeclared");
  }
  std::string text_or(std::string_view name, const char* otherwise) const {
    return has(name) ? find(name) : otherwise;
  }
  double number(std::string_view name) const { return parse_number<double>(text(name)).value(); }
  std::int64_t integer(std::string_view name) const { return parse_number<std::int64_t>(text(name)).value(); }
  bool flag(std::string_view name) const { return text(name) == "true"; }
  Rate rate(std::string_view name) const { return parse_rate(text(name)).value(); }
  std::vector<double> numbers(std::string_view name) const {
    const std::string list = text(name);
    std::vector<double> values;
    for (std::size_t start = 0; start < list.size();) {
      const auto end = std::min(list.find(',', start), list.size());
      values.push_back(parse_number<double>(list.substr(start, end - start)).value());
      start = end + 1;
    }
    return values;
  }
  std::uint64_t seed() const { return setup_.seed; }
  /// The host's log function, which may be kept.
  auto log() const { return setup_.log; }
  /// Each sample's vector from these files, or null where the host opens none. It may be kept.
  const mb_vectors* vectors(std::span<const std::string> paths) const {
    if (!MB_HAS(&setup_, host) || setup_.open_vectors == nullptr) return nullptr;
    std::vector<const char*> names;
    for (const auto& path : paths) names.push_back(path.c_str());
    if (const auto* opened = setup_.open_vectors(setup_.host, names.data(), names.size())) return opened;
    throw Refusal("the host could not open the vectors");
  }

 private:
  const char* find(std::string_view name) const {
    for (const auto& setting : std::span(setup_.settings, setup_.setting_count)) {
      if (name == setting.name) return setting.value;
    }
    return nullptr;
  }

  const mb_setup& setup_;
};

namespace detail {

/// Runs `body` and turns whatever it throws into a status.
template <class Body>
mb_status guarded(mb_message* message, const Body& body) noexcept {
  const auto fail = [&](mb_status status, const char* text) {
    static_cast<void>(std::snprintf(message->text, sizeof message->text, "%s", text));
    return status;
  };
  try {
    body();
    return MB_OK;
  } catch (const Refusal& refusal) {
    return fail(MB_REFUSED, refusal.what());
  } catch (const std::exception& error) {
    return fail(MB_FAILED, error.what());
  } catch (...) {
    return fail(MB_FAILED, "unknown exception");
  }
}

/// Each kind's header specialises this, with `kind` and the table `calls`, for classes of its shape.
template <class Plugin>
struct Binding;

template <class Plugin>
mb_status create(const mb_setup* setup, void** self, mb_message* message) {
  return guarded(message, [&] {
    if constexpr (std::is_constructible_v<Plugin, const Settings&>) {
      *self = new Plugin(Settings(*setup));
    } else {
      *self = new Plugin();
    }
  });
}

template <class Plugin>
constexpr mb_plugin describe() {
  mb_plugin plugin{};
  plugin.size = sizeof plugin;
  plugin.kind = Binding<Plugin>::kind;
  plugin.name = Plugin::name;
  plugin.version = plugin.help = "";
  if constexpr (requires { Plugin::version; }) plugin.version = Plugin::version;
  if constexpr (requires { Plugin::help; }) plugin.help = Plugin::help;
  if constexpr (requires { Plugin::options; }) {
    plugin.options = Plugin::options.data();
    plugin.option_count = Plugin::options.size();
  }
  plugin.create = create<Plugin>;
  plugin.destroy = [](void* self) { delete static_cast<Plugin*>(self); };
  plugin.calls = &Binding<Plugin>::calls;
  return plugin;
}

template <class... Plugins>
const mb_library* library() {
  static const std::array plugins{describe<Plugins>()...};
  static const auto addresses = [] {
    std::array<const mb_plugin*, sizeof...(Plugins)> all{};
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = &plugins[i];
    return all;
  }();
  static const mb_library table{sizeof(mb_library), MB_ABI_VERSION, addresses.data(), addresses.size()};
  return &table;
}

}  // namespace detail
}  // namespace mb

/// Exports the listed classes; once in a library. A class has a static `name`, and may have `help`,
/// `version`, `options` and a constructor that takes `const mb::Settings&`.
#define MATCHBENCH_PLUGINS(...) \
  extern "C" const mb_library* matchbench_library() { return ::mb::detail::library<__VA_ARGS__>(); }
