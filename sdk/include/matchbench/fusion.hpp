// Writing a fusion rule in C++. SPDX-License-Identifier: Apache-2.0
//
// A rule is a class with `void apply(const mb::Columns&, std::span<double> fused) const`. One that is
// fitted also has `std::string fit(const mb::Columns&)` and `void load(std::string_view model)`, and one
// that reads `mated` while fitting declares `static constexpr bool learns_from_labels = true`. One that
// normalises against background samples has `std::array<double, N> summarize(std::span<double>) const`, and
// is faster if its `std::size_t summary_depth() const` says how many of a sample's highest scores that needs.
// One that declares `static constexpr bool reads_ranks = true` is given minus the ranks in place of scores.
// A rule is faster on embeddings if its `bool rises() const` says that no higher input lowers its score.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "matchbench/plugin.hpp"

namespace mb {

/// The scores of several systems on the same pairs. Higher is more alike, and NaN failed.
class Columns {
 public:
  explicit Columns(const mb_columns& raw) : raw_(&raw) {}

  std::size_t inputs() const { return raw_->input_count; }
  std::size_t pairs() const { return raw_->pair_count; }
  std::span<const double> operator[](std::size_t input) const { return {raw_->scores[input], pairs()}; }
  std::string name(std::size_t input) const { return raw_->names[input]; }
  /// Empty unless a rule that learns from labels is being fitted.
  std::span<const std::uint8_t> mated() const { return {raw_->mated, raw_->mated != nullptr ? pairs() : 0}; }
  /// For each pair, number `number` of the `N` that `summarize` gave for the input's probe or reference.
  template <std::size_t N>
  std::span<const double> summary(std::size_t input, bool of_reference, std::size_t number) const {
    if (!MB_HAS(raw_, summaries)) throw Refusal("this rule needs a later matchbench");
    return {raw_->summaries[(2 * input + (of_reference ? 1 : 0)) * N + number], pairs()};
  }

 private:
  const mb_columns* raw_;
};

/// A line of a model: a key, then numbers that read back exactly.
inline std::string model_line(std::string_view key, std::span<const double> values) {
  std::string line(key);
  for (const double value : values) {
    std::array<char, 32> text{};
    line += ' ';
    line.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
  }
  return line + '\n';
}

/// The numbers of the line that `model_line` wrote for `key`. Refuses a model without it.
inline std::vector<double> model_numbers(std::string_view model, std::string_view key) {
  const std::string lines = '\n' + std::string(model) + '\n';
  std::size_t at = lines.find('\n' + std::string(key) + ' ');
  if (at == std::string::npos) {
    throw Refusal("the model has no `" + std::string(key) + "` line: use the options it was fitted with");
  }
  std::vector<double> values;
  for (at += key.size() + 1; lines[at] == ' ';) {
    const std::size_t end = lines.find_first_of(" \n", ++at);
    const auto value = parse_number<double>(std::string_view(lines).substr(at, end - at));
    if (!value || !std::isfinite(*value)) {
      throw Refusal("the model's `" + std::string(key) + "` line is damaged: fit it again");
    }
    values.push_back(*value);
    at = end;
  }
  return values;
}

namespace detail {

template <class Rule>
requires requires(const Rule& rule, const Columns& columns, std::span<double> fused) {
  rule.apply(columns, fused);
}
struct Binding<Rule> {
  static constexpr bool fitted = requires(Rule & rule, const Columns& columns) { rule.fit(columns); };

  static mb_status fit(void* self, const mb_columns* calibration, const mb_sink* model, mb_message* message) {
    return guarded(message, [=] {
      if constexpr (fitted) {
        const std::string text = static_cast<Rule*>(self)->fit(Columns(*calibration));
        model->write(model->context, text.data(), text.size());
      }
    });
  }

  static mb_status load(void* self, mb_bytes model, mb_message* message) {
    return guarded(message, [=] {
      if constexpr (fitted) {
        static_cast<Rule*>(self)->load(std::string_view(static_cast<const char*>(model.data), model.size));
      }
    });
  }

  static mb_status apply(const void* self, const mb_columns* columns, double* fused, mb_message* message) {
    return guarded(message, [=] {
      static_cast<const Rule*>(self)->apply(Columns(*columns), std::span(fused, columns->pair_count));
    });
  }

  static constexpr bool learns = requires { requires Rule::learns_from_labels; };
  static constexpr bool ranks = requires { requires Rule::reads_ranks; };
  static constexpr std::uint32_t flags =
      (learns ? MB_FUSION_LEARNS_FROM_LABELS : 0) | (ranks ? MB_FUSION_READS_RANKS : 0);
  static constexpr std::uint32_t kind = MB_KIND_FUSION;
  static constexpr mb_fusion calls = [] {
    mb_fusion table{sizeof(mb_fusion), flags, fit, load, apply, nullptr, 0, nullptr, nullptr};
    if constexpr (requires { &Rule::rises; })
      table.rises = [](const void* self) -> std::int32_t { return static_cast<const Rule*>(self)->rises(); };
    if constexpr (requires { &Rule::summary_depth; })
      table.summary_depth = [](const void* self) { return static_cast<const Rule*>(self)->summary_depth(); };
    if constexpr (requires { &Rule::summarize; }) {
      table.summary_size = std::tuple_size_v<decltype(std::declval<const Rule&>().summarize({}))>;
      table.summarize = [](const void* self, double* scores, std::size_t count, double* summary,
                           mb_message* message) {
        return guarded(message, [=] {
          std::ranges::copy(static_cast<const Rule*>(self)->summarize(std::span(scores, count)), summary);
        });
      };
    }
    return table;
  }();
};

}  // namespace detail
}  // namespace mb
