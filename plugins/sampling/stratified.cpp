#include "cheapest.hpp"
#include "estimator.hpp"

namespace sampling {

/// A simple random sample in each stratum. The variance is sum W^2 S^2 (1/n - 1/N), with S^2 = p(1-p) as
/// in Ramadan, Culp, Ryan and Cukic, or times N/(N-1) for `variance: exact`.
class Stratified : public Estimating {
 public:
  static constexpr auto name = "stratified";
  static constexpr auto help = "A simple random sample in each stratum";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED;
  static constexpr auto options = goal_options(
      mb::choice_option("allocation", "fewest units, in proportion to the strata, or least cost",
                        "neyman|proportional|cost", "neyman"),
      mb::choice_option("variance", "`exact` multiplies each stratum's by N/(N-1)", "plain|exact", "plain"));

  explicit Stratified(const mb::Settings& settings)
      : goal_(settings), rule_(settings.text("allocation")), exact_(settings.text("variance") == "exact") {}

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    check_goal(goal_, population);
    const std::vector<Part> parts = parts_of(population);
    bool proven = true;
    const std::optional<Allocation> plan = solve(parts, goal_, proven);
    if (!plan) refuse_goal(parts, goal_, population);
    sizes_ = plan->sizes;

    const mb::Stratum all = pooled(population);
    findings.of_all("size", plan->size, plan->size == all.size ? "the whole population" : "");
    if (!std::isnan(all.cost))
      findings.of_all("cost", plan->cost, proven ? "" : "within one unit's cost of the optimum");
    const auto size_for = [&](const Goal& other) {
      const auto found = solve(parts, other, proven);
      return found ? found->size : mb::nan;
    };
    report_bound(goal_, population, plan->variance, size_for, findings);
    report_saving(goal_, all, plan->size, plan->variance, findings);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const char* unvarying =
          parts[k].between == 0 ? "no variance is assumed here, so errors in it would break the bound" : "";
      findings.of_stratum(k, "size", sizes_[k],
                          sizes_[k] == parts[k].units ? "the whole stratum" : unvarying);
    }
  }

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    std::vector<mb::Pick> picks;
    auto members = population.members();
    for (std::size_t k = 0; k < members.size(); ++k) {
      const double weight = static_cast<double>(members[k].size()) / sizes_[k];
      keep_random(members[k], sizes_[k], random);
      for (const auto unit : members[k]) picks.push_back({.unit = unit, .weight = weight});
    }
    return picks;
  }

 private:
  std::vector<Part> parts_of(const mb::Population& population) const {
    if (rule_ != "proportional") require_variances(population, "any allocation but `proportional`");
    std::vector<Part> parts;
    for (const auto& stratum : population.strata) {
      if (rule_ == "cost" && std::isnan(stratum.cost)) {
        throw mb::Refusal(named(stratum) + " has no cost; give the `strata` table a column `cost`");
      }
      const double correction = exact_ && stratum.size > 1 ? 1 + 1 / (stratum.size - 1) : 1;
      Part part{.priority = square(stratum.share),
                .between = square(stratum.share) * stratum.variance * correction,
                .within = 0,
                .units = stratum.size,
                .cost = known_or(stratum.cost, 1)};
      // Strata with no variance come last, but still fill a stated size.
      if (rule_ != "proportional") part.priority = std::max(part.between, part.priority * 1e-100);
      if (rule_ == "cost") part.priority /= part.cost;
      parts.push_back(part);
    }
    return parts;
  }

  std::optional<Allocation> solve(std::span<const Part> parts, const Goal& goal, bool& proven) const {
    const auto [plan, price] = allocate_for(parts, goal);
    if (plan && rule_ == "proportional" && goal.kind == Goal::Kind::bound) {
      // Rounding may favour the most variable stratum and save a unit, which would not be proportional.
      double spread = 0;
      double room = goal.allowed_variance();
      for (const Part& part : parts) {
        spread += part.between / std::sqrt(part.priority);
        room += part.between / part.units;
      }
      const auto enough = [&](const Allocation& step) {
        return meets(step, goal) && step.size >= round_up(spread / room);
      };
      return crossing(parts, enough).after;
    }
    const bool even =
        std::ranges::all_of(parts, [&](const Part& part) { return part.cost == parts[0].cost; });
    if (!plan || rule_ != "cost" || even || goal.kind == Goal::Kind::size) return plan;
    const CheapestSearch search(parts, goal, *plan, price);
    proven = search.proven();
    return search.best();
  }

  Goal goal_;
  std::string rule_;
  bool exact_;
  std::vector<double> sizes_;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::Stratified)
