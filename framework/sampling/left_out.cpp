#include "sampling/left_out.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench::sampling {

bool is_left_out(const CollectedSpec& spec, const std::string& stratum) {
  return std::ranges::any_of(spec.leave_out,
                             [&](const AttributeName& group) { return lies_within(stratum, group.name); });
}

std::vector<Stratum> left_out_strata(const CollectedSpec& spec, const std::vector<Stratum>& planned,
                                     std::span<const std::string> collected) {
  const auto names = names_of(planned);
  for (const AttributeName& group : spec.leave_out) {
    if (std::ranges::any_of(names, [&](const auto& name) { return lies_within(name, group.name); })) continue;
    throw InputError(fmt::format("there is no stratum `{}` to leave out", group.name), group.where,
                     suggestion(group.name, names));
  }
  std::vector<Stratum> left_out;
  std::vector<std::string> empty;
  for (const Stratum& stratum : planned) {
    const auto overlaps = [&](const std::string& name) {
      return lies_within(name, stratum.name) || lies_within(stratum.name, name);
    };
    if (is_left_out(spec, stratum.name)) {
      left_out.push_back(stratum);
    } else if (std::ranges::count(collected, stratum.name) == 0 &&
               std::ranges::none_of(collected, overlaps)) {
      empty.push_back(stratum.name);
    }
  }
  if (!empty.empty()) {
    throw InputError(
        fmt::format("the collected sample has no stratum `{}`, so it cannot speak for the whole population",
                    join(empty, "` or `")),
        spec.where,
        fmt::format("collect from there too or, for an estimate of the rest alone, add `leave_out: ['{}']`",
                    join(empty, "', '")));
  }
  if (!left_out.empty() && left_out.size() == planned.size())
    throw InputError("this leaves out every stratum", spec.leave_out.front().where);
  return left_out;
}

}  // namespace matchbench::sampling
