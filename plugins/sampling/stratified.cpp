#include "cheapest.hpp"
#include "draw.hpp"
#include "estimator.hpp"
#include "plan_report.hpp"

namespace sampling {

class Stratified : public Estimating {
 public:
  static constexpr auto name = "stratified";
  static constexpr auto help = R"(A simple random sample in each stratum

The estimate's variance is the sum of W^2 v (1/n - 1/N) over the strata, as in Ramadan, Culp, Ryan
and Cukic. W is a stratum's share, N its size, n its sample, and v is p(1 - p) for a rate p.
`variance: exact` matters only in strata of a few dozen.

Every stratum gets at least two units, and at most all that it has. Within those limits, `neyman`
is the exact integer optimum. So is `cost`, unless a note says that the search stopped within one
unit's cost of it. A stratum whose rate is 0 or 1 gets two units and a note. If every stratum is
like that, a bound is refused.)";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED;
  static constexpr auto options = goal_options(
      mb::choice_option(
          "allocation",
          "how the sample is split: for the fewest units, in proportion to the strata, or for the least cost",
          "neyman|proportional|cost", "neyman"),
      mb::choice_option("variance", "`exact` multiplies each stratum's variance by N/(N-1)", "plain|exact",
                        "plain"));
  static constexpr auto outputs = joined(plan_outputs, estimate_outputs);

  explicit Stratified(const mb::Settings& settings)
      : goal_(settings), rule_(settings.text("allocation")), exact_(settings.text("variance") == "exact") {}

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    check_goal(goal_, population);
    const std::vector<Part> parts = parts_of(population);
    bool proven = true;
    const auto plan_for = [&](const Goal& goal) { return solve(parts, goal, proven); };
    const auto bound_of = [&](const Allocation& plan) {
      return bound_reached(goal_, population, plan.variance, population.strata, plan.sizes);
    };
    std::optional<Allocation> plan = plan_that_holds(goal_, plan_for, bound_of);
    if (!plan && goal_.kind == Goal::Kind::bound && population.is_listed)
      plan = allocation_at(parts, lowest_price);
    if (!plan) refuse_goal(parts, goal_, population);
    sizes_ = plan->sizes;

    const mb::Stratum all = pooled(population);
    findings.of_all("size", plan->size, plan->size == all.size ? whole_population(population) : "");
    if (!std::isnan(all.cost))
      findings.of_all("cost", plan->cost, proven ? "" : "within one unit's cost of the optimum");
    const double bound = bound_of(*plan);
    report_bound(goal_, population, plan->variance, bound, findings);
    report_size_curve(goal_, population, bound, findings, [&](const Goal& other) {
      const auto found = plan_for(other);
      return found ? found->size : mb::nan;
    });
    report_saving(goal_, population, plan->size, bound, findings);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const char* unvarying =
          parts[k].spread() == 0 ? "no variance is assumed here, so errors in it would break the bound" : "";
      findings.of_stratum(k, "size", sizes_[k],
                          sizes_[k] == parts[k].units ? "the whole stratum" : unvarying);
    }
    report_what_strata_show(population, sizes_, findings);
  }

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    return draw_in_strata(population, sizes_, random);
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
      const double spread = square(stratum.share) * stratum.variance;
      Part part{.priority = square(stratum.share),
                .between = population.is_listed ? 0 : spread * correction,
                .within = population.is_listed ? spread : 0,
                .units = stratum.size,
                .cost = known_or(stratum.cost, 1)};
      // Strata with no variance come last, but still fill a stated size.
      if (rule_ != "proportional") part.priority = std::max(part.spread(), part.priority * 1e-100);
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
        spread += part.spread() / std::sqrt(part.priority);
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
