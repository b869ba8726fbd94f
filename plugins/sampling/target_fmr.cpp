#include "subject_worth.hpp"

namespace sampling {

class TargetFmr {
 public:
  static constexpr auto name = "target_fmr";
  static constexpr auto help = R"(The pairs and subjects that measuring an FMR takes

It draws nothing. `pairs` is the number of non-mated pairs in which `errors` false matches are
expected, which gives a relative standard error of 1 / sqrt(errors). `size` is the number of
subjects who reach that precision, given that some people match more than others. That takes a
pilot with false matches, whose `value` is an FMR and whose people were compared in the same way.
Without one, `size` is a lower limit.)";
  static constexpr std::array options{
      mb::rate_option("fmr", "the false match rate to measure"),
      mb::integer_option("errors", "false matches to expect", "30", 1, 1e9),
      mb::integer_option("samples_per_subject",
                         "the samples that each subject gives; all are compared with everyone else's", "1", 1,
                         1e6),
      mb::number_option("level", "the confidence of `pairs_without_errors`", "0.95", 0.5, 0.999999)};
  static constexpr std::array<mb::DesignOutput, 3> outputs{
      {{"pairs", "non-mated pairs", MB_DESIGN_UNIT_COUNT, mb::headline},
       {"pairs_without_errors", "pairs needed if none matches", MB_DESIGN_UNIT_COUNT},
       {"size_if_independent", "subjects if pairs were independent", MB_DESIGN_UNIT_COUNT}}};

  explicit TargetFmr(const mb::Settings& settings)
      : fmr_(mb::to_double(settings.rate("fmr"))),
        errors_(settings.number("errors")),
        samples_(settings.number("samples_per_subject")),
        level_(settings.number("level")) {
    if (fmr_ == 0 || fmr_ == 1) throw mb::Refusal("`fmr` must lie between 0 and 1");
  }

  void allocate(const mb::Population& population, const mb::Findings& findings) const {
    const double pairs = round_up(errors_ / fmr_);
    const double independent = subjects_for(0, 2 * pairs / square(samples_));
    const std::string each = population.strata.size() > 1 ? "in each stratum" : "";
    findings.aim("measure an FMR of " + percent(fmr_) + (each.empty() ? "" : " " + each) + " as well as " +
                 shown(errors_) + " independent false matches would");
    findings.of_all("pairs", pairs, each);
    findings.of_all("pairs_without_errors", round_up(std::log1p(-level_) / std::log1p(-fmr_)), each);
    findings.of_all("size_if_independent", independent, each);
    double total = 0;
    std::string note;
    for (std::size_t k = 0; k < population.strata.size(); ++k) {
      const mb::Stratum& stratum = population.strata[k];
      double size = independent;
      std::string own =
          "a lower limit: pairs that share a subject are taken as independent; give a `pilot` of an FMR";
      if (stratum.pair_variance > 0) {
        // Relative to the rate, the subjects' part is taken to hold, and the pairs' part goes as 1/FMR.
        size = subjects_for(errors_ * stratum.variance / square(stratum.mean),
                            errors_ * stratum.pair_variance / (stratum.mean * fmr_));
        own = "subjects with as many samples as the pilot's, compared in the same way";
        if (stratum.variance == 0)
          own = "a lower limit: the pilot's false matches do not show who matches most";
        if (stratum.mean > 2 * fmr_) own = "a lower limit: extrapolated from a pilot at a higher FMR";
      }
      if (size > stratum.size) {
        note = own = "out of reach: " + named(stratum) + " has only " + shown(stratum.size) + " subjects";
      }
      findings.of_stratum(k, "size", size, own);
      total += size;
      if (!note.starts_with("a lower limit") && !note.starts_with("out of reach")) note = own;
    }
    findings.of_all("size", total, note);
  }

 private:
  double fmr_, errors_, samples_, level_;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::TargetFmr)
