#include "binomial_test.hpp"
#include "draw.hpp"
#include "estimator.hpp"
#include "gap_test.hpp"
#include "subject_worth.hpp"

namespace sampling {

class Claim : public Estimating {
 public:
  static constexpr auto name = "claim";
  static constexpr auto help = R"(The subjects that each group needs to pass a limit, or to show a gap

A group passes if the one-sided bound on its rate meets the limit. `size` is the fewest subjects
who do so with the chance `power`, if the expected rate is right. The power is a sawtooth: it
falls as subjects are added, until one more error is allowed. Every size from `steady_size` on has
the power. If the expected rate does not meet the limit, no size will do, and a note says so.

With m samples a subject whose trials have the correlation r, a subject counts as m / (1 + (m - 1)
r) independent trials, less the caution with which a requirement treats them. The size is then
approximate. A pilot measures m and r. No number of samples shows that nobody fails every time, so
the size is at least about 3 / (limit - rate).

The size is for a threshold that is fixed before the test. A threshold that the test itself sets
for an FMR adds its own uncertainty, which takes more subjects.

For a claim about the FMR, give a pilot whose `value` is an FMR, or type the rate and add `pairs:
non_mated`. A group's subjects are then all compared with each other. Without a pilot that has
false matches, the size is a lower limit.

With `gap` or `gap_ratio`, the expected rates are those of the better side. Every group gets the
same size, which is enough to tell it from a group that is worse by that much. The formula is
Fleiss's, with the continuity correction, for a two-sided test.)";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED | MB_DESIGN_PER_STRATUM;
  static constexpr std::array options{
      mb::number_option("at_most", "the limit on an error rate, such as 0.03", mb::unset, 0, 1),
      mb::number_option("at_least", "the limit on a success rate, in place of `at_most`", mb::unset, 0, 1),
      mb::number_option("gap", "a difference of rates to detect, in place of a limit", mb::unset, 0, 1),
      mb::number_option("gap_ratio", "a ratio of error rates to detect, in place of a limit", mb::unset, 1),
      mb::number_option("confidence", "the level of the test; one-sided for a limit, and two-sided for a gap",
                        "0.95", 0.5, 0.999999),
      mb::number_option("power", "the chance of passing, or of finding the gap", "0.8", 0.5, 0.999),
      mb::integer_option("tests",
                         "how many tests a gap is corrected for; by default one for each pair of strata",
                         mb::unset, 1),
      mb::choice_option("pairs", "whether a typed rate is an FNMR or an FMR", "mated|non_mated", "mated"),
      mb::integer_option(
          "samples_per_subject",
          "the samples that each subject gives; each is one mated trial, or is compared with everyone else's",
          "1", 1, 1e6),
      mb::number_option("subject_icc", "correlation of two trials of the same people", mb::unset, 0, 1)};
  static constexpr auto outputs =
      joined(estimate_outputs,
             std::array<mb::DesignOutput, 5>{
                 {{"power", "chance of success", MB_DESIGN_UNIT_PERCENT},
                  {"power_of_all", "chance that all strata pass", MB_DESIGN_UNIT_PERCENT, mb::headline},
                  {"errors_allowed", "errors allowed", MB_DESIGN_UNIT_COUNT},
                  {"steady_size", "size from which the power always holds", MB_DESIGN_UNIT_COUNT},
                  {"shortfall", "subjects lacking", MB_DESIGN_UNIT_COUNT, mb::headline}}});

  explicit Claim(const mb::Settings& settings)
      : confidence_(settings.number("confidence")),
        power_(settings.number("power")),
        tests_(optional_number(settings, "tests")),
        samples_(settings.number("samples_per_subject")),
        subject_icc_(optional_number(settings, "subject_icc")),
        non_mated_(settings.text("pairs") == "non_mated") {
    for (const auto& [option, aim] : {std::pair{"at_most", Aim::at_most},
                                      {"at_least", Aim::at_least},
                                      {"gap", Aim::gap},
                                      {"gap_ratio", Aim::gap_ratio}}) {
      if (!settings.has(option)) continue;
      if (aim_) throw mb::Refusal("give only one of `at_most`, `at_least`, `gap` and `gap_ratio`");
      aim_ = aim;
      amount_ = settings.number(option);
      if (amount_ < 1e-10 || std::abs(amount_ - 1) < 1e-10)
        throw mb::Refusal("no test can settle `" + std::string(option) + ": " + shown(amount_) + "`");
    }
    if (samples_ > 1 && std::isnan(subject_icc_)) {
      throw mb::Refusal(
          "several samples of a subject need `subject_icc`; 1 is the safe guess, and a `pilot` measures it");
    }
  }

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    if (!aim_) throw mb::Refusal("a claim needs option `at_most`, `at_least`, `gap` or `gap_ratio`");
    if (!population.is_rate) {
      throw mb::Refusal(
          "a claim needs the rate that you expect; give `rate`, a column `rate` in `strata`, or a `pilot`");
    }
    const bool piloted = !population.pilot.empty() || population.strata[0].pair_variance > 0;
    if (piloted && samples_ > 1) {
      throw mb::Refusal(
          "the plan is for as many samples a subject as the pilot has; remove `samples_per_subject`");
    }
    non_mated_ = piloted ? population.pilot.empty() : non_mated_;
    if (aim_ == Aim::gap || aim_ == Aim::gap_ratio) return plan_for_gap(population, findings);
    plan_for_limit(population, findings);
  }

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    return draw_in_strata(population, sizes_, random);
  }

 private:
  enum class Aim { at_most, at_least, gap, gap_ratio };

  double as_errors(double rate) const { return aim_ == Aim::at_least ? 1 - rate : rate; }

  Worth worth_of(const mb::Stratum& stratum) const {
    const double single = stratum.mean * (1 - stratum.mean);
    if (stratum.pair_variance > 0) return {stratum.variance / single, stratum.pair_variance / single};
    const double trials = non_mated_ ? square(samples_) : samples_;
    const double left = (1 + (trials - 1) * known_or(subject_icc_, 0)) / trials;
    if (non_mated_) return {0, 2 * left};
    return {single > 0 ? left * stratum.variance / single : left, 0};
  }

  std::string caveat(const Worth& worth) const {
    if (!non_mated_) return worth.exact() ? "" : "approximate, as a subject's trials are not independent";
    return worth.own > 0
               ? "subjects with as many samples as the pilot's, compared in the same way"
               : "a lower limit: all are compared with each other, and nobody is taken to match more "
                 "than others; a `pilot` with false matches measures that";
  }

  void plan_for_limit(const mb::Population& population, const mb::Findings& findings) {
    const double limit = as_errors(amount_);
    std::vector<std::string> hopeless;
    for (const mb::Stratum& stratum : population.strata) {
      // Nearer than this, a test would take millions of errors.
      if (as_errors(stratum.mean) < limit * 0.999) continue;
      hopeless.push_back("`" + std::string(stratum.name) + "` (" + percent(stratum.mean, 3) + ")");
    }
    if (!hopeless.empty()) {
      return findings.of_all("size", mb::nan,
                             "the rate expected in " + listed(hopeless) + " is not " +
                                 (aim_ == Aim::at_least ? "above " : "below ") + percent(amount_) +
                                 ", so no size makes a pass likely");
    }
    const bool several = population.strata.size() > 1;
    findings.aim(std::string("show at ") + percent(confidence_) + " confidence that the " +
                 (non_mated_ ? "FMR" : "rate") + " is at " + (aim_ == Aim::at_least ? "least " : "most ") +
                 percent(amount_) + (several ? " in every group" : "") + ", with a chance of " +
                 percent(power_) + (several ? " for each" : ""));
    double together = 1;
    std::string note;
    for (std::size_t k = 0; k < population.strata.size(); ++k)
      together *= plan_stratum(population, k, note, findings);
    report_total(population, note, findings);
    if (several) {
      const double each = std::pow(power_, 1 / static_cast<double>(sizes_.size()));
      findings.of_all("power_of_all", together,
                      "for " + percent(power_) + ", each stratum needs a `power` of " + shown(each, 3));
    }
    chart_power(population, findings);
  }

  /// Reports the stratum's plan, and gives its chance of passing with the subjects that it has.
  double plan_stratum(const mb::Population& population, std::size_t k, std::string& note,
                      const mb::Findings& findings) {
    const mb::Stratum& stratum = population.strata[k];
    const auto [test, worth] = test_of(stratum);
    const double least =
        error_free_worth().subjects(BinomialTest(as_errors(amount_), confidence_, 0).trials_for(0));
    const double steady = std::max(least, worth.subjects(test.steady_trials(power_)));
    const double size = sizes_.emplace_back(worth.exact() ? test.first_trials(power_) : steady);
    note = size < steady ? "the smallest size with that power; some sizes below `steady_size` have less"
                         : caveat(worth);
    const double tested = std::min(size, stratum.size);
    const double power = tested < least ? 0 : test.power(worth.trials(tested));

    const std::size_t row = stratum.name == std::string_view("all") ? MB_STRATUM_ALL : k;
    if (row == k) findings.of_stratum(k, "size", size);
    findings.of_stratum(row, "power", power,
                        tested < size ? "with the " + shown(tested) + " that there are" : "");
    if (!worth.exact()) return power;
    findings.of_stratum(row, "errors_allowed", test.errors_allowed(size));
    findings.of_stratum(row, "steady_size", steady);
    return power;
  }

  /// Where no error turns up, nothing shows that the trials of the same people differ, so they count as one.
  Worth error_free_worth() const { return non_mated_ ? Worth{0, 2} : Worth{1, 0}; }

  /// As a requirement is judged. Its bound counts the noise of pairs of subjects three times, as resampling
  /// subjects does.
  std::pair<BinomialTest, Worth> test_of(const mb::Stratum& stratum) const {
    const double rate = as_errors(stratum.mean);
    Worth worth = rate > 0 ? worth_of(stratum) : error_free_worth();
    if (rate > 0) worth.shared *= 3;
    return {{as_errors(amount_), confidence_, rate, non_mated_ || worth.exact() ? 1 : 1 / worth.own}, worth};
  }

  /// For the stratum that needs the most.
  void chart_power(const mb::Population& population, const mb::Findings& findings) const {
    const auto most = std::ranges::max_element(sizes_);
    const mb::Stratum& stratum = population.strata[most - sizes_.begin()];
    const auto [test, worth] = test_of(stratum);
    const double last = test.errors_allowed(worth.trials(2 * *most));
    const double stride = std::ceil((last + 1) / 100);
    std::vector<double> sizes;
    std::vector<double> powers;
    for (int tooth = 0; tooth * stride <= last; ++tooth) {
      const double first = test.trials_for(tooth * stride);
      for (const double trials : {first - 1, first}) {
        sizes.push_back(worth.subjects(trials));
        powers.push_back(test.power(trials));
      }
    }
    findings.column("power_by_size", "size", sizes);
    findings.column("power_by_size", "power", powers);
    findings.chart({"power",
                    "Chance of passing",
                    "power_by_size",
                    "size",
                    {{"power", stratum.name}},
                    {"Subjects in the group that needs most", MB_SCALE_LINEAR, MB_UNIT_PLAIN},
                    {"Chance of passing", MB_SCALE_LINEAR, MB_UNIT_PERCENT}});
  }

  /// Any stratum may be the better side of the gap, so all get the size that the most demanding one needs.
  void plan_for_gap(const mb::Population& population, const mb::Findings& findings) {
    const auto groups = static_cast<double>(std::max<std::size_t>(population.strata.size(), 2));
    const double alpha = (1 - confidence_) / known_or(tests_, groups * (groups - 1) / 2);
    double size = 0;
    std::string note;
    for (const mb::Stratum& stratum : population.strata) {
      const double lower = std::min(stratum.mean, 1 - stratum.mean);
      const double higher = aim_ == Aim::gap ? lower + amount_ : lower * amount_;
      if (higher > 1 || higher == lower) {
        throw mb::Refusal("there can be no such gap from the error rate of " + percent(lower) + " in " +
                          named(stratum));
      }
      const Worth worth = worth_of(stratum);
      size = std::max(size, worth.subjects(trials_to_tell_apart(lower, higher, alpha, power_)));
      note = caveat(worth);
    }
    const std::string gap = aim_ == Aim::gap
                                ? "a gap of " + points(amount_) + " between two groups"
                                : "that one group has " + shown(amount_) + " times another's errors";
    findings.aim("find " + gap + " at " + percent(confidence_) + " confidence, with a chance of " +
                 percent(power_));
    if (population.strata.size() == 1) {
      if (!population.units.empty()) throw mb::Refusal("a gap is between strata; give the frame a `by`");
      sizes_ = {2 * size};
      return report_total(
          population, shown(size) + " in each of two groups" + (note.empty() ? "" : "; " + note), findings);
    }
    sizes_.assign(population.strata.size(), size);
    for (std::size_t k = 0; k < sizes_.size(); ++k) findings.of_stratum(k, "size", size);
    report_total(population, note, findings);
  }

  /// Also names the strata that have too few.
  void report_total(const mb::Population& population, const std::string& note,
                    const mb::Findings& findings) const {
    findings.of_all("size", std::accumulate(sizes_.begin(), sizes_.end(), 0.0), note);
    std::vector<std::string> unfilled;
    double lacking = 0;
    for (std::size_t k = 0; k < sizes_.size(); ++k) {
      const mb::Stratum& stratum = population.strata[k];
      if (!(stratum.size < sizes_[k])) continue;
      findings.of_stratum(k, "shortfall", sizes_[k] - stratum.size);
      lacking += sizes_[k] - stratum.size;
      unfilled.push_back("`" + std::string(stratum.name) + "` (" + shown(stratum.size) + " of " +
                         shown(sizes_[k]) + ")");
    }
    if (unfilled.empty()) return;
    findings.of_all("shortfall", lacking);
    findings.warn(std::string("the ") + (population.units.empty() ? "population" : "frame") +
                  " cannot fill " + listed(unfilled) +
                  ". Find more people, or leave such groups out of the claim.");
  }

  std::optional<Aim> aim_;
  double amount_ = 0;
  double confidence_, power_, tests_, samples_, subject_icc_;
  bool non_mated_;
  std::vector<double> sizes_;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::Claim)
