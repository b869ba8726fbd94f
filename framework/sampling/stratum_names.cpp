#include "sampling/stratum_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/lists.hpp"
#include "base/results/cohort_key.hpp"
#include "dataset/words.hpp"
#include "protocol/grouping.hpp"

namespace matchbench::sampling {
namespace {

/// A bare label is one term without an attribute.
std::vector<CohortKey::Term> folded_terms(const std::string& name) {
  auto terms = CohortKey::parse(name).terms;
  if (terms.empty()) terms.push_back({"", name});
  for (auto& term : terms) term = {folded(term.attribute), folded(term.label)};
  return terms;
}

}  // namespace

Labels crossed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                      std::size_t rows) {
  if (by.empty()) return {{"all"}, std::vector<std::uint32_t>(rows)};
  Tuples tuples = tuples_of(std::array{TupleTable{rows, columns}});
  if (tuples.labels.size() > most_strata) {
    throw InputError(fmt::format("this makes more than {} groups", most_strata), by.back().where,
                     "group by attributes that many subjects share, or cut a numeric one with `bands`");
  }
  Labels strata{.codes = std::move(tuples.codes.front())};
  for (const auto& labels : tuples.labels) {
    CohortKey key;
    for (std::size_t i = 0; i < by.size(); ++i) key.terms.push_back({by[i].name, std::string(labels[i])});
    strata.names.push_back(key.name());
  }
  return strata;
}

Labels typed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                    std::size_t rows) {
  return by.size() == 1 ? columns.front() : crossed_strata(by, columns, rows);
}

bool lies_within(const std::string& stratum, const std::string& group) {
  const auto own = folded_terms(stratum);
  return std::ranges::all_of(folded_terms(group), [&](const CohortKey::Term& wanted) {
    return std::ranges::any_of(own, [&](const CohortKey::Term& term) {
      return term.label == wanted.label &&
             (term.attribute == wanted.attribute || term.attribute.empty() || wanted.attribute.empty());
    });
  });
}

std::optional<std::size_t> place_of_stratum(const std::vector<Stratum>& strata, const std::string& name) {
  auto found = std::ranges::find(strata, name, &Stratum::name);
  if (found == strata.end()) {
    found = std::ranges::find_if(strata, [&](const Stratum& stratum) {
      return lies_within(stratum.name, name) &&
             folded_terms(stratum.name).size() == folded_terms(name).size();
    });
  }
  if (found == strata.end()) return std::nullopt;
  return found - strata.begin();
}

std::size_t find_stratum(const std::vector<Stratum>& strata, const std::string& name,
                         const std::string& holder, const Location& where) {
  if (const auto place = place_of_stratum(strata, name)) return *place;
  throw InputError(fmt::format("{} has no stratum `{}`", holder, name), where,
                   suggestion(name, names_of(strata)));
}

}  // namespace matchbench::sampling
