#include "draw.hpp"
#include "estimator.hpp"
#include "simple_plan.hpp"

namespace sampling {

class SimpleRandom : public Estimating {
 public:
  static constexpr auto name = "simple_random";
  static constexpr auto help = R"(A simple random sample, without replacement

Every set of n of the N units is equally likely. The estimate's variance is v/n x (N - n)/(N - 1),
where v is p(1 - p) for a rate p. Given strata, it plans for their mean.

In every design, the normal distribution is a poor guide to a sample with fewer than about 30
errors. The plan then sums the exact distribution, and grows until the bound holds at its level.)";
  static constexpr auto options = goal_options();
  static constexpr auto outputs = joined(plan_outputs, estimate_outputs);

  explicit SimpleRandom(const mb::Settings& settings) : goal_(settings) {}

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    size_ = plan_simple(goal_, population, findings);
  }

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    std::vector<mb::Pick> picks(population.units.size());
    const double weight = static_cast<double>(picks.size()) / size_;
    for (std::uint32_t unit = 0; unit < picks.size(); ++unit) picks[unit] = {.unit = unit, .weight = weight};
    keep_random(picks, size_, random);
    return picks;
  }

 private:
  Goal goal_;
  double size_ = 0;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::SimpleRandom)
