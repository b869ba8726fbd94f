#include "report/charts/ticks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/charts/typeface.hpp"
#include "report/wording/wording.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {
namespace {

constexpr double least_shown = 1e-15;

double scaled_value(Scale scale, double value) {
  if (scale == Scale::linear) return value / 4;  // So that no difference overflows.
  if (scale == Scale::log) return std::log10(std::max(value, 1e-300));
  const double level = 2 * std::clamp(value, least_shown, 1 - least_shown) - 1;
  return level == 0 || std::isnan(level) ? level : std::copysign(normal_quantile(std::abs(level)), level);
}

/// The number with the fewest digits from `low` to `high`, which are positive.
double roundest_between(double low, double high) {
  for (int power = static_cast<int>(std::floor(std::log10(high))), last = power - 15; power > last; --power) {
    for (const double lead : {10, 5, 2, 1}) {
      const double step = lead * std::pow(10, power);
      const double nearest = std::round((low + high) / 2 / step) * step;
      if (nearest >= low && nearest <= high) return nearest;
    }
  }
  return low;
}

class TickChooser {
 public:
  TickChooser(const Axis& axis, double length, AxisDirection direction, bool whole)
      : axis_(axis), length_(length), direction_(direction), whole_(whole) {}

  /// The finest round step whose labels have room. An end that is not given is rounded outwards.
  Ticks even(double low, double high) {
    const double decade = std::pow(10, std::floor(std::log10(high / 8 - low / 8)));
    for (const double lead : {1, 2, 5, 10, 20, 50}) {
      const double step = std::max(lead * decade, whole_ ? 1.0 : 0.0);
      const auto end = [](double given, double rounded, double exact) {
        return std::isnan(given) && std::isfinite(rounded) ? rounded : exact;
      };
      ticks_ = {Scale::linear, end(axis_.low, std::floor(low / step + 1e-6) * step, low),
                end(axis_.high, std::ceil(high / step - 1e-6) * step, high)};
      const int decimals = -static_cast<int>(std::floor(std::log10(step) + 1e-9)) - (axis_.percent ? 2 : 0);
      const double first = std::ceil(ticks_.low / step - 1e-6);
      const double count = std::floor(ticks_.high / step + 1e-6) - first + 1;
      bool fits = count <= 9;
      for (int index = 0; fits && index < count; ++index) fits = offer((first + index) * step, decimals);
      if (fits) break;
    }
    return ticks_;
  }

  /// Powers of ten first, then other round values where they have room, then whatever closes a wide gap.
  Ticks uneven(double low, double high) {
    ticks_ = {axis_.scale, low, high};
    offer_decades({1});
    if (axis_.scale == Scale::probit) {
      for (const double value : {0.5, 0.9, 0.99, 0.999, 0.2, 0.05, 0.8, 0.95}) offer(value);
      offer_decades({2, 5});
    } else if (const Ticks decades = ticks_; !offer_decades({2, 5})) {
      ticks_ = decades;
      if (!offer_decades({3})) ticks_ = decades;
    }
    close_gaps();
    return ticks_;
  }

 private:
  std::string label(double value, int decimals) const {
    const double size = std::abs(axis_.percent ? 100 * value : value);
    auto text = size >= 1e12 ? fmt::format("{:.12g}", size) : number_text(size, 12);
    if (size >= 1e-9 && size < 1e-3) text = replaced(short_percent(size / 100), "%", "");
    if (decimals > 0 && decimals <= 10) text = fmt::format("{:.{}f}", size, decimals);
    return fmt::format("{}{}{}", value < 0 ? "−" : "", text, axis_.percent ? "%" : "");
  }

  double room(const Tick& tick) const {
    return direction_ == AxisDirection::level ? text_width(tick.label) + 12 : 22;
  }

  /// False if it lies on the axis but has no room.
  bool offer(double value, int decimals = 0) {
    const double share = ticks_.share(value);
    if (share < -1e-6 || share > 1 + 1e-6 || (axis_.scale == Scale::probit && value >= 1)) return true;
    if (whole_ && std::abs(value - std::round(value)) > 1e-9) return true;
    const Tick tick{value + 0.0, label(value, decimals)};
    for (const Tick& other : ticks_.marks) {
      if (2 * std::abs(ticks_.share(other.value) - share) * length_ < room(tick) + room(other)) return false;
    }
    ticks_.marks.insert(std::ranges::upper_bound(ticks_.marks, value, {}, &Tick::value), tick);
    return true;
  }

  bool offer_decades(std::initializer_list<double> leads) {
    bool all = true;
    const auto lowest = static_cast<int>(std::floor(std::log10(ticks_.low)));
    for (auto power = static_cast<int>(std::ceil(std::log10(ticks_.high))); power >= lowest; --power) {
      for (const double lead : leads) all = offer(lead * std::pow(10, power)) && all;
    }
    return all;
  }

  double value_at(double share) const {
    double low = ticks_.low;
    double high = ticks_.high;
    for (int halving = 0; halving < 40; ++halving) {
      const double middle = std::sqrt(low) * std::sqrt(high);
      (ticks_.share(middle) < share ? low : high) = middle;
    }
    return high;
  }

  void close_gaps() {
    const auto offer_within = [&](double from, double to) {
      offer(roundest_between(value_at(from) * (1 - 1e-9), value_at(to) * (1 + 1e-9)));
    };
    constexpr double widest_at_end = 0.2;
    constexpr double widest = 0.34;
    const auto share_of = [&](std::size_t index) { return ticks_.share(ticks_.marks[index].value); };
    if (ticks_.marks.empty() || share_of(0) > widest_at_end) offer_within(0, 0.08);
    if (ticks_.marks.empty() || share_of(ticks_.marks.size() - 1) < 1 - widest_at_end) offer_within(0.92, 1);
    for (std::size_t next = 1; next < ticks_.marks.size();) {
      const auto before = ticks_.marks.size();
      const double from = share_of(next - 1);
      const double to = share_of(next);
      if (to - from > widest) offer_within(std::lerp(from, to, 0.35), std::lerp(from, to, 0.65));
      if (ticks_.marks.size() == before) ++next;
    }
  }

  const Axis& axis_;
  double length_;
  AxisDirection direction_;
  bool whole_;  ///< The values are ranks or counts.
  Ticks ticks_;
};

}  // namespace

double Ticks::share(double value) const {
  const double start = scaled_value(scale, low);
  return std::clamp((scaled_value(scale, value) - start) / (scaled_value(scale, high) - start), -50.0, 50.0);
}

Ticks axis_ticks(const Axis& axis, std::vector<double> values, double length, AxisDirection direction) {
  if (!axis.categories.empty()) {
    Ticks ticks{.low = -0.5, .high = static_cast<double>(axis.categories.size()) - 0.5};
    for (const auto& label : axis.categories)
      ticks.marks.push_back({static_cast<double>(ticks.marks.size()), label});
    return ticks;
  }
  const bool linear = axis.scale == Scale::linear;
  const auto is_off_scale = [&](double value) { return !std::isfinite(value) || (!linear && value <= 0); };
  std::erase_if(values, is_off_scale);
  if (values.empty()) values = {0.1, 0.5};
  double low = is_off_scale(axis.low) ? std::ranges::min(values) : axis.low;
  double high = is_off_scale(axis.high) ? std::ranges::max(values) : axis.high;
  const bool whole = !axis.percent && high - low >= 2 &&
                     std::ranges::all_of(values, [](double value) { return value == std::round(value); });
  if (!(high - low > std::max(1e-9 * std::abs(low), 1e-290))) {
    const double margin = std::abs(low) < 1e-280 ? (axis.percent ? 0.01 : 1) : std::abs(low) / 100;
    high = low + margin;
    if (std::isnan(axis.low) && (linear || low > margin)) low -= margin;
  }
  TickChooser chooser(axis, length, direction, whole);
  return linear ? chooser.even(low, high) : chooser.uneven(low, high);
}

}  // namespace matchbench
