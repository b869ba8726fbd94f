#include "host/conformance/conformance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace matchbench {

bool Checklist::check(const std::string& name, const std::function<void()>& body) {
  try {
    body();
    tell_(fmt::format("  ok       {}\n", name));
    return true;
  } catch (const Skipped& reason) {
    ++skipped_;
    tell_(fmt::format("  skipped  {}: {}\n", name, reason.what()));
  } catch (const PluginRefusal& refusal) {
    ++skipped_;
    tell_(fmt::format("  skipped  {}: it refused: {}\n", name, refusal.reason()));
  } catch (const std::runtime_error& error) {
    ++failed_;
    tell_(fmt::format("  FAILED   {}: {}\n", name, error.what()));
  }
  return false;
}

void Checklist::survives(const std::string& what, const std::function<void()>& body) {
  check("survives " + what, [&] {
    try {
      body();
    } catch (const PluginRefusal&) {
      return;
    }
  });
}

void Checklist::note(const std::string& text) const { tell_(fmt::format("           {}\n", text)); }

void Checklist::require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

bool same_scores(std::span<const double> first, std::span<const double> second) {
  return std::ranges::equal(first, second, [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
           (std::isnan(a) && std::isnan(b));
  });
}

}  // namespace matchbench
