#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/log.hpp"
#include "host/library.hpp"
#include "host/plugins.hpp"

namespace matchbench {
namespace {

void log_for_plugin(std::uint32_t level, const char* text) {
  if (text != nullptr) log(static_cast<LogLevel>(std::min<std::uint32_t>(level, MB_LOG_WARNING)), text);
}

/// Carries the host's exception past the plugin's `create`.
struct VectorRequests {
  const OpenVectors& open;
  std::vector<std::shared_ptr<const mb_vectors>>& opened;
  std::exception_ptr fault;

  static const mb_vectors* serve(void* host, const char* const* paths, std::size_t count) {
    auto& self = *static_cast<VectorRequests*>(host);
    try {
      return self.opened.emplace_back(self.open({paths, paths + count})).get();
    } catch (...) {
      self.fault = std::current_exception();
      return nullptr;
    }
  }
};

}  // namespace

std::string_view kind_name(PluginKind kind) {
  constexpr std::array names{"matcher", "fusion", "metric", "design"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string text_of(const mb_message& message) {
  const std::size_t length = ::strnlen(message.text, sizeof message.text);
  return length == 0 ? "it gave no reason" : std::string(message.text, length);
}

PluginRefusal::PluginRefusal(const PluginUse& use, const std::string& reason)
    : InputError(fmt::format("{} `{}`: {}", kind_name(use.plugin.kind), use.plugin.name, reason), use.where),
      reason_(reason) {}

Instance::Instance(const PluginUse& use, std::uint64_t seed, const OpenVectors& open_vectors) : use_(use) {
  const auto [plugin, calls] = load_plugin(use.plugin);
  std::vector<mb_setting> settings;
  for (const auto& [name, value] : use_.options) settings.push_back({name.c_str(), value.c_str()});
  VectorRequests requests{open_vectors, vectors_};
  const mb_setup setup{sizeof(mb_setup), settings.data(),
                       settings.size(),  seed,
                       log_for_plugin,   open_vectors ? VectorRequests::serve : nullptr,
                       &requests};
  void* self = nullptr;
  mb_message message{};
  const mb_status status = plugin.create(&setup, &self, &message);
  if (status != MB_OK && requests.fault) std::rethrow_exception(requests.fault);
  check(status, message);
  self_.reset(self, plugin.destroy);
  calls_ = calls;
}

void Instance::check(mb_status status, const mb_message& message) const {
  if (status == MB_REFUSED) throw PluginRefusal(use_, text_of(message));
  if (status != MB_OK) {
    throw std::runtime_error(
        fmt::format("{} `{}` failed: {}", kind_name(use_.plugin.kind), use_.plugin.name, text_of(message)));
  }
}

mb_sink sink_into(std::string& bytes) {
  return {&bytes, [](void* context, const void* data, std::size_t size) {
            static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
          }};
}

}  // namespace matchbench
