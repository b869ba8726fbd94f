#include "protocol/grouping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/results/cohort_key.hpp"
#include "base/text.hpp"

namespace matchbench {
namespace {

/// Numbers and bands by value, then words, then the empty label.
auto natural_order(const std::string& label) {
  const bool under = label.starts_with('<');
  double number = 0;
  const auto read = std::from_chars(label.data() + (under ? 1 : 0), label.data() + label.size(), number);
  const bool numeric = read.ec == std::errc{} && std::isfinite(number);
  return std::tuple(label.empty(), !numeric, numeric ? number : 0, !under, std::string_view(label));
}

void refuse_identifier(const AttributeName& attribute, const Labels& labels, const Samples& samples) {
  constexpr std::size_t plausible = 50;
  std::vector<bool> used(labels.names.size());
  for (const auto code : labels.codes) used[code] = true;
  const auto distinct = static_cast<std::size_t>(std::ranges::count(used, true));
  if (samples.ids.empty() || distinct <= plausible || distinct < samples.count / 10 * 9) return;
  throw InputError(
      fmt::format("`{}` has {} different values among {} samples, so it names samples, not cohorts",
                  attribute.name, with_commas(distinct), with_commas(samples.count)),
      attribute.where, "group by an attribute that samples share, or cut a number into `bands`");
}

}  // namespace

std::string without_side(const std::string& name) {
  return name.starts_with("probe.") || name.starts_with("reference.") ? name.substr(name.find('.') + 1)
                                                                      : name;
}

Tuples tuples_of(std::span<const TupleTable> tables) {
  Tuples tuples{.labels = {{}}};
  for (const auto& table : tables) tuples.codes.emplace_back(table.rows, 0);
  for (std::size_t column = 0; column < tables.front().columns.size(); ++column) {
    std::map<std::vector<std::string>, std::uint32_t> code_of;
    std::vector<std::vector<std::string>> longer;
    for (std::size_t t = 0; t < tables.size(); ++t) {
      const Labels& labels = tables[t].columns[column];
      std::unordered_map<std::uint64_t, std::uint32_t> seen;
      for (std::size_t row = 0; row < tables[t].rows; ++row) {
        auto& code = tuples.codes[t][row];
        const auto [entry, added] = seen.try_emplace(std::uint64_t{code} << 32U | labels.codes[row]);
        if (added) {
          auto tuple = tuples.labels[code];
          tuple.push_back(labels[row]);
          entry->second = code_of.try_emplace(tuple, longer.size()).first->second;
          if (entry->second == longer.size()) longer.push_back(std::move(tuple));
        }
        code = entry->second;
      }
    }
    tuples.labels = std::move(longer);
  }

  std::vector<std::uint32_t> order(tuples.labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(tuples.labels[a], tuples.labels[b], {}, natural_order,
                                                natural_order);
  });
  std::vector<std::uint32_t> place(order.size());
  std::vector<std::vector<std::string>> sorted;
  for (const auto code : order) {
    place[code] = static_cast<std::uint32_t>(sorted.size());
    sorted.push_back(std::move(tuples.labels[code]));
  }
  tuples.labels = std::move(sorted);
  for (auto& codes : tuples.codes) {
    for (auto& code : codes) code = place[code];
  }
  return tuples;
}

std::optional<Grouping::Scope> Grouping::scope_of(const Pairs& pairs, const std::string& name) {
  const std::string bare = without_side(name);
  const auto holds = [&](const Samples& side) {
    return side.attributes.contains(bare) || (bare == "subject" && !side.subjects.empty());
  };
  if (name.starts_with("probe.") && holds(*pairs.probes)) return Scope::probe;
  if (name.starts_with("reference.") && holds(*pairs.references)) return Scope::reference;
  if (pairs.kinds.attributes.contains(bare)) return Scope::kind;
  if (bare == name && holds(*pairs.probes) && holds(*pairs.references)) return Scope::both;
  return std::nullopt;
}

std::optional<InputError> Grouping::obstacle(const Pairs& pairs, std::span<const AttributeName> attributes) {
  for (const auto& attribute : attributes) {
    if (scope_of(pairs, attribute.name)) continue;
    const std::string bare = without_side(attribute.name);
    for (const std::string side : {"probe", "reference"}) {
      if (!scope_of(pairs, fmt::format("{}.{}", side, bare))) continue;
      return InputError(fmt::format("only the {}s have `{}`", side, bare), attribute.where,
                        fmt::format("write `{}.{}`", side, bare));
    }
    return unknown_attribute(
        {bare, attribute.where},
        std::array{&pairs.probes->attributes, &pairs.references->attributes, &pairs.kinds.attributes});
  }
  return std::nullopt;
}

Grouping::Grouping(const Pairs& pairs, std::span<const AttributeName> attributes)
    : attributes_(attributes.begin(), attributes.end()) {
  if (const auto error = obstacle(pairs, attributes)) throw InputError(*error);
  const TupleTable probe_table{pairs.probes->count};
  const TupleTable reference_table{pairs.references->count};
  std::array<std::vector<TupleTable>, scopes> tables{
      {{probe_table, reference_table}, {probe_table}, {reference_table}, {{pairs.kinds.count}}}};
  for (const auto& attribute : attributes) {
    const Scope scope = scopes_.emplace_back(scope_of(pairs, attribute.name).value_or(Scope::both));
    const std::string bare = without_side(attribute.name);
    const auto column = [&](const Samples& side) {
      Labels labels = column_of(side, bare).value_or(Labels());
      refuse_identifier(attribute, labels, side);
      return labels;
    };
    auto& chosen = tables.at(static_cast<std::size_t>(scope));
    if (scope == Scope::both || scope == Scope::probe)
      chosen.front().columns.push_back(column(*pairs.probes));
    if (scope == Scope::both || scope == Scope::reference)
      chosen.back().columns.push_back(column(*pairs.references));
    if (scope == Scope::kind) chosen.front().columns.push_back(pairs.kinds.attributes.at(bare));
  }

  std::array<Tuples, scopes> tuples;
  std::array<std::uint32_t, scopes> strides{};
  for (std::size_t scope = scopes; scope-- > 0;) {
    tuples.at(scope) = tuples_of(tables.at(scope));
    labels_.at(scope) = std::move(tuples.at(scope).labels);
    strides.at(scope) = static_cast<std::uint32_t>(size_);
    size_ *= labels_.at(scope).size();
    if (labels_.at(scope).size() > most_cohorts || size_ > 100 * most_cohorts) {
      throw InputError(fmt::format("`{}` makes more than {} cohorts", name(), with_commas(most_cohorts)),
                       attributes.front().where, "group by fewer attributes, and not by a column of ids");
    }
  }
  const auto& [both, probe, reference, kind] = tuples;
  probes.reserve(pairs.probes->count);
  references.reserve(pairs.references->count);
  for (std::size_t row = 0; row < pairs.probes->count; ++row) {
    const std::uint32_t shared = both.codes.front()[row];
    probes.push_back({shared, shared * strides[0] + probe.codes.front()[row] * strides[1]});
  }
  for (std::size_t row = 0; row < pairs.references->count; ++row) {
    references.push_back({both.codes.back()[row], reference.codes.front()[row] * strides[2]});
  }
  kind_offsets = kind.codes.front();
}

bool Grouping::has(Scope scope) const { return std::ranges::find(scopes_, scope) != scopes_.end(); }

std::string Grouping::cohort_name(std::uint32_t cohort) const {
  std::array<const std::string*, scopes> next{};
  for (std::size_t scope = scopes; scope-- > 0;) {
    const auto& labels = labels_.at(scope);
    next.at(scope) = labels[cohort % labels.size()].data();
    cohort /= static_cast<std::uint32_t>(labels.size());
  }
  CohortKey key;
  for (std::size_t i = 0; i < attributes_.size(); ++i)
    key.terms.push_back({attributes_[i].name, *next.at(static_cast<std::size_t>(scopes_[i]))++});
  return key.name();
}

std::string Grouping::name() const {
  CohortKey key;
  for (const auto& attribute : attributes_) key.terms.push_back({attribute.name});
  return key.grouping().name();
}

std::vector<AttributeName> Grouping::crossed() const {
  std::vector<AttributeName> sides;
  for (const char* side : {"probe.", "reference."}) {
    for (const auto& attribute : attributes_) sides.push_back({side + attribute.name, attribute.where});
  }
  return sides;
}

}  // namespace matchbench
