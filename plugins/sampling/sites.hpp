// How an outcome varies between sites, between a site's subjects and between a subject's samples.
#pragma once

#include "goal.hpp"

namespace sampling {

/// A frame as a tree of its units' positions.
using Subject = std::vector<std::uint32_t>;
using Site = std::vector<Subject>;
using Sites = std::vector<Site>;

/// Each stratum's sites. Stage 0 is the site and stage 1 the subject; with three, a unit is a sample.
inline std::vector<Sites> sites_by_stratum(const mb::Units& units) {
  constexpr std::size_t unseen = SIZE_MAX;
  std::vector<Sites> strata(std::ranges::max(units.strata()) + std::size_t{1});
  std::vector<std::size_t> site_at(units.size(), unseen);
  std::vector<std::size_t> subject_at(units.size(), unseen);
  const auto entry = [](auto& list, std::size_t& place) -> auto& {
    if (place == unseen) {
      place = list.size();
      list.emplace_back();
    }
    return list[place];
  };
  for (std::uint32_t unit = 0; unit < units.size(); ++unit) {
    Site& site = entry(strata[units.strata()[unit]], site_at[units.clusters(0)[unit]]);
    entry(site, subject_at[units.clusters(1)[unit]]).push_back(unit);
  }
  return strata;
}

struct Moments {
  double count = 0, mean = 0, squares = 0;

  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  double variance() const { return count > 1 ? squares / (count - 1) : 0; }
};

/// The shares of the outcome's variance that belong to sites, to subjects within them and to samples.
struct Components {
  double site, subject, sample;
};

/// Variances are of one unit's outcome.
struct SiteSpread {
  double weight;  ///< Its units over those of the stratum's average site.
  double subjects, mean_samples, most_samples;
  double subject_variance, sample_variance;
};

/// One stratum. Drawing n of its sites gives its mean a variance of between (1/n - 1/count) + within/n.
struct Spread {
  double count = 0;
  double between = 0;
  std::vector<SiteSpread> sites;  ///< All of them, or one that stands for all.

  template <class Term>
  double average(const Term& term) const {
    double total = 0;
    for (const SiteSpread& site : sites) total += term(site);
    return total / static_cast<double>(sites.size());
  }
  double within(double subjects, double samples) const {
    return average([&](const SiteSpread& site) {
      const double taken = std::min(subjects, site.subjects);
      const double per_subject = 1 / std::min(samples, site.most_samples) - 1 / site.most_samples;
      return square(site.weight) * (site.subject_variance * (1 / taken - 1 / site.subjects) +
                                    site.sample_variance * per_subject / taken);
    });
  }
};

/// The spread of a frame's outcomes less the population's mean, which is how the ratio estimator is
/// linearised. Without outcomes, only the sites' sizes mean anything.
inline Spread measured_spread(const Sites& sites, std::span<const double> values, double mean) {
  Spread spread{.count = static_cast<double>(sites.size())};
  Moments site_totals;
  double units = 0;
  for (const Site& site : sites) {
    Moments subject_totals;
    SiteSpread own{.subjects = static_cast<double>(site.size())};
    for (const Subject& subject : site) {
      Moments samples;
      for (const auto unit : subject) samples.add(values.empty() ? 0 : values[unit] - mean);
      subject_totals.add(samples.count * samples.mean);
      own.weight += samples.count;
      own.most_samples = std::max(own.most_samples, samples.count);
      own.sample_variance += square(samples.count) * samples.variance() / own.subjects;
    }
    own.mean_samples = own.weight / own.subjects;
    own.subject_variance = subject_totals.variance() / square(own.mean_samples);
    own.sample_variance /= square(own.mean_samples);
    site_totals.add(subject_totals.count * subject_totals.mean);
    units += own.weight;
    spread.sites.push_back(own);
  }
  for (SiteSpread& site : spread.sites) site.weight /= units / spread.count;
  spread.between = site_totals.variance() / square(units / spread.count);
  return spread;
}

/// Gives sites of known sizes the variances that `shares` of the stratum's imply. Where sites differ in
/// size, the stratum's `offset` from the population's mean adds to them.
inline void model_spread(Spread& spread, const Components& shares, double variance, double offset) {
  for (SiteSpread& site : spread.sites) {
    site.sample_variance = variance * shares.sample;
    site.subject_variance = variance * shares.subject + site.sample_variance / site.mean_samples;
  }
  spread.between = spread.average([&](const SiteSpread& site) {
    return square(site.weight) * (variance * shares.site + site.subject_variance / site.subjects) +
           square(offset * (site.weight - 1));
  });
}

/// The correlation of two subjects of one site, by analysis of variance within strata; NaN if the
/// pilot cannot show it.
inline double site_correlation(const mb::Units& pilot) {
  double between = 0;
  double between_freedom = 0;
  double within = 0;
  double within_freedom = 0;
  double typical_size = 0;
  for (const Sites& sites : sites_by_stratum(pilot)) {
    if (sites.empty()) continue;
    Moments stratum;
    double squared_sizes = 0;
    for (const Site& site : sites) {
      Moments own;
      for (const Subject& subject : site) {
        own.add(pilot.values()[subject.front()]);
        stratum.add(pilot.values()[subject.front()]);
      }
      within += own.squares;
      between -= own.squares;
      within_freedom += own.count - 1;
      squared_sizes += square(own.count);
    }
    between += stratum.squares;
    between_freedom += static_cast<double>(sites.size()) - 1;
    typical_size += stratum.count - squared_sizes / stratum.count;
  }
  if (between_freedom == 0 || within_freedom == 0 || between + within == 0) return mb::nan;
  const double noise = within / within_freedom;
  const double signal = std::max(0.0, (between - between_freedom * noise) / typical_size);
  return signal / (signal + noise);
}

}  // namespace sampling
