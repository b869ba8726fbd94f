#include "estimator.hpp"
#include "simple_plan.hpp"

namespace sampling {

class Systematic : public Estimating {
 public:
  static constexpr auto name = "systematic";
  static constexpr auto help = R"(Units at a fixed interval from a random start

It takes every (N/n)-th unit of a list, and is planned and estimated as a simple random sample.
That errs on the safe side for a list sorted by stratum and shuffled within, which is the default
because a list's own order may repeat in step with the interval.)";
  static constexpr auto options = goal_options(
      mb::choice_option("order", "the list: sorted by stratum and shuffled within, or as the frame has it",
                        "strata|frame", "strata"));
  static constexpr auto outputs = joined(
      plan_outputs, estimate_outputs, std::array{mb::DesignOutput{"interval", "step between drawn units"}});

  explicit Systematic(const mb::Settings& settings)
      : goal_(settings), as_listed_(settings.text("order") == "frame") {}

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    size_ = plan_simple(goal_, population, findings);
    const double interval = pooled(population).size / size_;
    if (!std::isfinite(interval)) return;
    findings.of_all("interval", interval,
                    as_listed_ ? "the bound holds only if the frame's order has no cycle" : "");
  }

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    std::vector<std::uint32_t> list;
    for (auto& members : population.members()) {
      random.shuffle(members);
      list.insert(list.end(), members.begin(), members.end());
    }
    if (as_listed_) std::iota(list.begin(), list.end(), 0U);
    // In integers, a fractional interval gives every unit a chance of exactly n/N.
    const auto size = static_cast<std::uint64_t>(size_);
    const std::uint64_t start = random.below(list.size());
    std::vector<mb::Pick> picks(size);
    for (std::uint64_t i = 0; i < size; ++i) {
      picks[i] = {.unit = list[(start + i * list.size()) / size],
                  .weight = static_cast<double>(list.size()) / size_};
    }
    return picks;
  }

 private:
  Goal goal_;
  bool as_listed_;
  double size_ = 0;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::Systematic)
