// Naming strata, and matching the names that tables, frames and pilots give them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/condition.hpp"
#include "sampling/population.hpp"

namespace matchbench::sampling {

/// The groups that crossing `columns`, of `rows` rows each, gives: named and ordered as cohorts are.
Labels crossed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                      std::size_t rows);

/// As `crossed_strata`, but one column's labels stand bare.
Labels typed_strata(const std::vector<AttributeName>& by, const std::vector<Labels>& columns,
                    std::size_t rows);

/// Whether `group` is `stratum` or holds it, as `race=a` holds `sex=f&race=a`. Case does not matter, and a
/// bare label stands for any attribute with that label.
bool lies_within(const std::string& stratum, const std::string& group);

/// The place of the stratum that `name` stands for, and for nothing more.
std::optional<std::size_t> place_of_stratum(const std::vector<Stratum>& strata, const std::string& name);

/// Likewise. `holder` names the list in the error for a stratum that it lacks.
std::size_t find_stratum(const std::vector<Stratum>& strata, const std::string& name,
                         const std::string& holder, const Location& where);

}  // namespace matchbench::sampling
