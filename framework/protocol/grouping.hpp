// Sorting pairs into cohorts by their attributes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/condition.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

inline constexpr std::size_t most_cohorts = 10000;

/// The rows of several columns, numbered so that rows get one code when all their labels agree. Codes
/// follow the labels' natural order. The tables are coded alike.
struct Tuples {
  std::vector<std::vector<std::string>> labels;   ///< Of each code.
  std::vector<std::vector<std::uint32_t>> codes;  ///< Of each table's rows.
};
struct TupleTable {
  std::size_t rows;
  std::vector<Labels> columns;
};
Tuples tuples_of(std::span<const TupleTable> tables);

/// One way to divide the pairs. It numbers every cohort that could exist; many may hold no pair.
class Grouping {
 public:
  /// `X` is an attribute of whole pairs, or one on which both sides must agree; `probe.X` and
  /// `reference.X` look at one side. With no attributes, every pair is in the one cohort `all`.
  Grouping(const Pairs& pairs, std::span<const AttributeName> attributes);

  /// The first of `attributes` that `pairs` cannot be grouped by, as an error.
  static std::optional<InputError> obstacle(const Pairs& pairs, std::span<const AttributeName> attributes);

  /// What a sample contributes. A pair whose sides agree on `shared` is in the cohort that is the sum of
  /// both offsets and its kind's.
  struct Part {
    std::uint32_t shared, offset;
    auto operator<=>(const Part&) const = default;
  };
  std::vector<Part> probes, references;
  std::vector<std::uint32_t> kind_offsets;

  std::uint32_t cohort_of(std::uint32_t probe, std::uint32_t reference, std::uint32_t kind) const {
    const Part p = probes[probe];
    const Part r = references[reference];
    return p.shared == r.shared ? p.offset + r.offset + kind_offsets[kind] : no_index;
  }

  std::size_t size() const { return size_; }
  std::string cohort_name(std::uint32_t cohort) const;
  std::string name() const;
  const std::vector<AttributeName>& attributes() const { return attributes_; }

  /// Whether swapping a pair's sides can change its cohort.
  bool sided() const { return has(Scope::probe) || has(Scope::reference); }
  bool looks_at_reference_alone() const { return has(Scope::reference); }
  bool looks_at_kind_alone() const { return !sided() && !has(Scope::both); }
  /// Whether all it asks is that the sides agree, so that it has an FMR matrix.
  bool crossable() const { return has(Scope::both) && !sided() && !has(Scope::kind); }
  /// The attributes of that matrix.
  std::vector<AttributeName> crossed() const;

 private:
  /// From the most significant part of a cohort's number to the least.
  enum class Scope { both, probe, reference, kind };
  static constexpr std::size_t scopes = 4;

  static std::optional<Scope> scope_of(const Pairs& pairs, const std::string& name);
  bool has(Scope scope) const;

  std::vector<AttributeName> attributes_;
  std::vector<Scope> scopes_;
  std::array<std::vector<std::vector<std::string>>, scopes> labels_;
  std::size_t size_ = 1;
};

/// `name` without `probe.` or `reference.`.
std::string without_side(const std::string& name);

}  // namespace matchbench
