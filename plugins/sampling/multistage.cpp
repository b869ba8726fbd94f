#include <map>

#include "allocation.hpp"
#include "draw.hpp"
#include "estimator.hpp"
#include "plan_report.hpp"
#include "sites.hpp"

namespace sampling {

class Multistage : public Estimating {
 public:
  static constexpr auto name = "multistage";
  static constexpr auto help = R"(Sites, then subjects at each, then samples of each

It tries each `subjects_per_site` and `samples_per_subject` that you do not state, up to 20
samples, and shares the sites among the strata. It keeps the cheapest plan that meets the bound,
or the most precise one within the budget.

Sites lie within strata and are drawn with equal chances. A frame with `clusters` supplies their
real sizes. With an `outcome` it supplies their real variation too, in place of the correlations.
A pilot with `site` supplies `site_icc`.

A sample that missed all the large sites would mislead. So where the standard deviation of a
stratum's site sizes exceeds their mean, the stratum is split into classes that each span a factor
of four, named like `site_size=35-120`.)";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED | MB_DESIGN_STAGED;
  static constexpr auto options = goal_options(
      mb::number_option("site_icc", "correlation of two subjects of one site", mb::unset, 0, 1),
      mb::number_option("subject_icc", "correlation of two samples of one subject", mb::unset, 0, 1),
      mb::integer_option("subjects_per_site", "how many to test; by default the best number for the costs",
                         mb::unset, 1, 1e9),
      mb::integer_option("samples_per_subject", "how many to take; by default the best number for the costs",
                         mb::unset, 1, 1e6),
      mb::number_option("site_cost", "the cost of opening a site", "0", 0),
      mb::number_option("subject_cost", "the cost of a subject, unless its stratum has a cost", "1", 1e-9),
      mb::number_option("sample_cost", "the cost of a sample", "0", 0));
  static constexpr auto outputs =
      joined(plan_outputs, estimate_outputs,
             std::array<mb::DesignOutput, 6>{
                 {{"site_icc", "correlation within a site", MB_DESIGN_UNIT_PLAIN},
                  {"sites", "sites", MB_DESIGN_UNIT_COUNT, mb::headline},
                  {"subjects_per_site", "subjects per site", MB_DESIGN_UNIT_COUNT, mb::headline},
                  {"samples_per_subject", "samples per subject", MB_DESIGN_UNIT_COUNT, mb::headline},
                  {"samples", "samples", MB_DESIGN_UNIT_COUNT},
                  {"planned_design_effect", "planned design effect", MB_DESIGN_UNIT_PLAIN}}});

  explicit Multistage(const mb::Settings& settings)
      : goal_(settings),
        site_icc_(optional_number(settings, "site_icc")),
        subject_icc_(optional_number(settings, "subject_icc")),
        stated_{optional_number(settings, "subjects_per_site"),
                optional_number(settings, "samples_per_subject")},
        site_cost_(settings.number("site_cost")),
        subject_cost_(settings.number("subject_cost")),
        sample_cost_(settings.number("sample_cost")) {}

  void allocate(const mb::Population& population, const mb::Findings& findings) {
    check_goal(goal_, population);
    require_variances(population, "a multi-stage plan");
    if (!population.units.empty()) {
      if (population.units.stage_count() < 2 || population.units.stage_count() > 3) {
        throw mb::Refusal(
            "the frame needs `clusters`: `[site]`, or `[site, subject]` if its unit is a sample");
      }
      frame_ = sites_by_stratum(population.units);
    }
    if (std::isnan(site_icc_) && population.units.values().empty() && population.pilot.stage_count() == 2) {
      site_icc_ = site_correlation(population.pilot);
      if (std::isnan(site_icc_)) {
        return findings.of_all(
            "size", mb::nan,
            "the pilot needs errors and several subjects at several sites; state `site_icc`");
      }
      findings.of_all("site_icc", site_icc_, "from the pilot");
    }
    spreads_ = spreads_of(population);
    const Allocation plan = best_plan(population);
    sites_ = plan.sizes;
    report(population, plan, findings);
  }

  std::vector<mb::Pick> select(const mb::Population& /*population*/, mb::Random& random) const {
    std::vector<mb::Pick> picks;
    const auto each_drawn = [&](const auto& list, double count, double weight, const auto& visit) {
      std::vector<std::size_t> chosen(list.size());
      std::iota(chosen.begin(), chosen.end(), 0U);
      keep_random(chosen, count, random);
      weight *= static_cast<double>(list.size()) / static_cast<double>(chosen.size());
      for (const auto i : chosen) visit(list[i], weight);
    };
    for (std::size_t k = 0; k < frame_.size(); ++k) {
      each_drawn(frame_[k], sites_[k], 1, [&](const Site& site, double site_weight) {
        each_drawn(site, take_.subjects, site_weight, [&](const Subject& subject, double subject_weight) {
          each_drawn(subject, take_.samples, subject_weight, [&](std::uint32_t unit, double weight) {
            picks.push_back({.unit = unit, .weight = weight});
          });
        });
      });
    }
    return picks;
  }

 private:
  /// Subjects from each site, and samples from each subject.
  struct Take {
    double subjects, samples;
  };

  /// None if the frame's own outcomes are to be used.
  std::optional<Components> components(const mb::Population& population) const {
    if (std::isnan(site_icc_)) {
      if (!population.units.values().empty()) return std::nullopt;
      throw mb::Refusal(
          "a multi-stage plan needs `site_icc`, a frame with an `outcome`, or a pilot with a `site`");
    }
    if (std::isnan(subject_icc_) && (stated_.samples > 1 || population.units.stage_count() == 3)) {
      throw mb::Refusal("several samples of a subject need `subject_icc`");
    }
    const auto averaged = [](double value) { return value > 0 && value < 1; };
    if (!std::isnan(subject_icc_) && std::ranges::any_of(population.pilot.values(), averaged)) {
      throw mb::Refusal(
          "the pilot's variance already allows for its several samples a subject; remove `subject_icc`");
    }
    const double subject = known_or(subject_icc_, 1);
    if (subject < site_icc_)
      throw mb::Refusal("`subject_icc` includes the site's share, so it is at least `site_icc`");
    return Components{site_icc_, subject - site_icc_, 1 - subject};
  }

  std::vector<Spread> spreads_of(const mb::Population& population) const {
    const auto shares = components(population);
    const auto values = population.units.values();
    const double frame_mean =
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    const double mean = pooled(population).mean;
    std::vector<Spread> spreads;
    for (std::size_t k = 0; k < population.strata.size(); ++k) {
      const mb::Stratum& stratum = population.strata[k];
      Spread spread = frame_.empty() ? even_sites(stratum) : measured_spread(frame_[k], values, frame_mean);
      if (shares) model_spread(spread, *shares, stratum.variance, known_or(stratum.mean - mean, 0));
      spreads.push_back(std::move(spread));
    }
    return spreads;
  }

  Spread even_sites(const mb::Stratum& stratum) const {
    const double samples = std::isnan(subject_icc_) ? 1 : mb::infinity;
    const double subjects = std::isnan(stratum.clusters) ? mb::infinity : stratum.size / stratum.clusters;
    return {.count = known_or(stratum.clusters, mb::infinity),
            .sites = {{.weight = 1, .subjects = subjects, .mean_samples = samples, .most_samples = samples}}};
  }

  std::vector<Part> parts_of(const mb::Population& population, Take take) const {
    std::vector<Part> parts;
    for (std::size_t k = 0; k < spreads_.size(); ++k) {
      const mb::Stratum& stratum = population.strata[k];
      const double subjects =
          spreads_[k].average([&](const auto& site) { return std::min(take.subjects, site.subjects); });
      Part part{.priority = 0,
                .between = square(stratum.share) * spreads_[k].between,
                .within = square(stratum.share) * spreads_[k].within(take.subjects, take.samples),
                .units = spreads_[k].count,
                .cost = site_cost_ + subjects * known_or(stratum.cost, subject_cost_) +
                        samples_at_site(k, take) * sample_cost_,
                .counted = subjects};
      part.priority = std::max(part.spread(), 1e-100) / part.cost;
      parts.push_back(part);
    }
    return parts;
  }

  double samples_at_site(std::size_t stratum, Take take) const {
    return spreads_[stratum].average([&](const SiteSpread& site) {
      return std::min(take.subjects, site.subjects) * std::min(take.samples, site.mean_samples);
    });
  }

  /// The stated number, or all from `least` to 100 and then steps of 3% up to `most`.
  static std::vector<double> choices(double stated, double least, double most) {
    if (!std::isnan(stated)) return {stated};
    std::vector<double> numbers{std::min(least, most)};
    while (numbers.back() < most) {
      const double last = numbers.back();
      numbers.push_back(std::min(most, last < 100 ? last + 1 : std::ceil(last * 1.03)));
    }
    return numbers;
  }

  /// A stratum that has fewer subjects than the plan takes, as it may if its sites are not counted.
  static std::optional<std::size_t> overdrawn(const mb::Population& population, std::span<const Part> parts,
                                              const Allocation& plan) {
    for (std::size_t k = 0; k < parts.size(); ++k) {
      if (std::round(plan.sizes[k] * parts[k].counted) > population.strata[k].size) return k;
    }
    return std::nullopt;
  }

  /// The sample counts as the independent trials that would give its variance.
  double bound_of(const mb::Population& population, const Allocation& plan) const {
    mb::Stratum all = pooled(population);
    all.size = mb::infinity;
    return bound_reached(goal_, population, plan.variance, {&all, 1},
                         std::array{all.variance / plan.variance});
  }

  Allocation best_plan(const mb::Population& population) {
    Take most{1, 1};
    for (const Spread& spread : spreads_) {
      for (const SiteSpread& site : spread.sites) {
        most.subjects = std::max(most.subjects, std::min(std::ceil(site.subjects), 1e5));
        most.samples = std::max(most.samples, std::min(site.most_samples, 20.0));
      }
    }
    const auto subject_choices = choices(stated_.subjects, 2, most.subjects);
    const auto sample_choices = choices(stated_.samples, 1, most.samples);
    std::multimap<double, Take> promising;
    for (const double subjects : subject_choices) {
      for (const double samples : sample_choices) {
        promising.emplace(least_loss(parts_of(population, {subjects, samples}), goal_),
                          Take{subjects, samples});
      }
    }
    std::optional<Allocation> best;
    std::pair best_rank{true, mb::infinity};
    for (const auto& [least, take] : promising) {
      if (std::pair(false, least) >= best_rank) break;
      const std::vector<Part> parts = parts_of(population, take);
      const auto plan = allocate_for(parts, goal_).first;
      if (!plan) continue;
      const std::pair rank{overdrawn(population, parts, *plan).has_value(), loss(*plan, goal_)};
      if (rank >= best_rank) continue;
      best = plan;
      best_rank = rank;
      take_ = take;
    }
    const bool bounded = goal_.kind == Goal::Kind::bound;
    if (best) {
      const std::vector<Part> parts = parts_of(population, take_);
      const auto plan_for = [&](const Goal& goal) { return allocate_for(parts, goal).first; };
      const auto reached = [&](const Allocation& plan) { return bound_of(population, plan); };
      return plan_that_holds(goal_, plan_for, reached).value_or(*best);
    }
    const Take nearest = bounded ? Take{subject_choices.back(), sample_choices.back()}
                                 : Take{subject_choices.front(), sample_choices.front()};
    refuse_goal(parts_of(population, nearest), goal_, population);
  }

  void report(const mb::Population& population, const Allocation& plan, const mb::Findings& findings) const {
    const std::vector<Part> parts = parts_of(population, take_);
    if (const auto k = overdrawn(population, parts, plan)) {
      throw mb::Refusal(named(population.strata[*k]) + " has only " + shown(population.strata[*k].size) +
                        " subjects, too few for this plan; state its number of `sites`, or relax the goal");
    }
    std::vector<double> sizes;
    double samples = 0;
    const double sites = std::accumulate(sites_.begin(), sites_.end(), 0.0);
    const std::string caution = sites < static_cast<double>(parts.size()) + 12
                                    ? "so few that the sample's own interval will be wider than the bound"
                                    : "";
    for (std::size_t k = 0; k < parts.size(); ++k) {
      findings.of_stratum(k, "size", sizes.emplace_back(std::round(sites_[k] * parts[k].counted)));
      findings.of_stratum(k, "sites", sites_[k], sites_[k] == parts[k].units ? "every site" : "");
      samples += std::round(sites_[k] * samples_at_site(k, take_));
    }
    const std::string note = frame_.empty() ? "" : "on average: a smaller site or subject gives all it has";
    findings.of_all("size", std::accumulate(sizes.begin(), sizes.end(), 0.0),
                    "that is " + shown(take_.subjects) + " at each of " + shown(sites) + " sites" +
                        (take_.samples > 1 ? ", with " + shown(take_.samples) + " samples a subject" : "") +
                        (note.empty() ? "" : ", " + note));
    findings.of_all("sites", sites, caution);
    findings.of_all(
        "subjects_per_site", take_.subjects,
        std::isnan(stated_.subjects) && site_cost_ == 0 ? "sites are taken to be free; set `site_cost`" : "");
    findings.of_all("samples_per_subject", take_.samples);
    findings.of_all("samples", samples, note);
    findings.of_all("cost", plan.cost);
    mb::Stratum all = pooled(population);
    // Without a frame a stratum's size counts subjects, whose samples have no end.
    if (frame_.empty() && !std::isnan(subject_icc_)) all.size = mb::infinity;
    const double simple = simple_variance(all, samples);
    if (simple > 0) findings.of_all("planned_design_effect", plan.variance / simple);
    const double bound = bound_of(population, plan);
    report_bound(goal_, population, plan.variance, bound, findings);
    report_size_curve(goal_, population, bound, findings, [&](const Goal& other) {
      const auto found = allocate_for(parts, other).first;
      return found && found->size <= all.size ? std::round(found->size) : mb::nan;
    });
    report_what_strata_show(population, sizes, findings);
  }

  Goal goal_;
  double site_icc_, subject_icc_;
  Take stated_;
  double site_cost_, subject_cost_, sample_cost_;

  std::vector<Sites> frame_;
  std::vector<Spread> spreads_;
  Take take_{};
  std::vector<double> sites_;
};

}  // namespace sampling

MATCHBENCH_PLUGINS(sampling::Multistage)
