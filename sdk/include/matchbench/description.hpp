// How a metric says what its outputs and series are, so that the report can word and draw them.
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include "matchbench/abi.h"

namespace mb {

enum class Role : std::uint32_t { other, error_rate, success_rate, threshold };
enum class Unit : std::uint32_t { by_type, plain, percent };
enum class Scale : std::uint32_t { linear, log };
enum class Mark : std::uint32_t { line, scatter, against_diagonal };

/// See mb_output_description.
struct OutputDescription {
  const char* name = nullptr;
  const char* label = nullptr;
  const char* long_label = nullptr;
  const char* meaning = nullptr;
  Role role = Role::other;
  Unit unit = Unit::by_type;
  const char* events = nullptr;
  const char* trials = nullptr;
  bool by_rank = false;
};

struct Axis {
  const char* label = nullptr;
  Scale scale = Scale::linear;
  Unit unit = Unit::plain;
};

/// See mb_series_description.
struct SeriesDescription {
  const char* name = nullptr;
  const char* title = nullptr;
  const char* heading = nullptr;
  const char* explanation = nullptr;
  Axis x{}, y{};
  Mark mark = Mark::line;
};

/// What a metric's optional `describe(const mb::Describer&) const` is given. The host copies all text.
class Describer {
 public:
  explicit Describer(const mb_describer& raw) : raw_(&raw) {}

  void heading(const char* title, const char* condition = nullptr) const {
    raw_->heading(raw_->context, title, condition);
  }
  void output(const OutputDescription& one) const {
    const mb_output_description raw{
        sizeof raw, one.name,   one.label,      one.long_label, one.meaning,
        one.events, one.trials, code(one.role), code(one.unit), one.by_rank ? code(MB_OUTPUT_BY_RANK) : 0U};
    raw_->output(raw_->context, &raw);
  }
  void series(const SeriesDescription& one) const {
    const auto axis = [](const Axis& side) { return mb_axis{side.label, code(side.scale), code(side.unit)}; };
    const mb_series_description raw{sizeof raw,      one.name,    one.title,   one.heading,
                                    one.explanation, axis(one.x), axis(one.y), code(one.mark)};
    raw_->series(raw_->context, &raw);
  }

 private:
  template <class Enum>
  static constexpr std::uint32_t code(Enum value) {
    return static_cast<std::uint32_t>(value);
  }

  const mb_describer* raw_;
};

}  // namespace mb
