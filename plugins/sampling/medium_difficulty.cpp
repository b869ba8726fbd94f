#include <cmath>
#include <map>

#include "matchbench/design.hpp"

namespace {

using Indices = std::vector<std::uint32_t>;

/// Williams's Latin square: each block stands in each place, and after each other block, equally often.
std::vector<Indices> block_orders(std::uint32_t blocks) {
  std::vector<Indices> orders(blocks);
  for (std::uint32_t first = 0; first < blocks; ++first) {
    for (std::uint32_t place = 0; place < blocks; ++place) {
      orders[first].push_back((first + (place % 2 == 1 ? (place + 1) / 2 : blocks - place / 2)) % blocks);
    }
  }
  for (std::uint32_t i = 0; i < blocks && blocks > 1 && blocks % 2 == 1; ++i) {
    Indices reversed(orders[i].rbegin(), orders[i].rend());
    orders.push_back(std::move(reversed));
  }
  return orders;
}

/// The stimuli of Phillips et al. (2011), experiment 2. A unit is a pair: its value is the share of the
/// judges that decide it rightly, and its three clusters are its two subjects and its block.
class MediumDifficulty {
 public:
  static constexpr auto name = "medium_difficulty";
  static constexpr auto help = R"(For `pairs.trials`: pairs that about half of the algorithms get right

Half of each block and of each balanced label are mated. Pairs are drawn at random from those that
qualify, and a person is shown again only when no one else is left. If too few qualify, the run
stops and names the stratum.)";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED;
  static constexpr std::array options{
      mb::integer_option("pairs", "how many in all; half are mated", mb::required, 2, 10000),
      mb::number_option("right", "the share of the judges that should decide a pair rightly", "0.5", 0, 1),
      mb::number_option("tolerance", "how far a pair's share may be from that", "0.2", 0, 1)};

  explicit MediumDifficulty(const mb::Settings& settings)
      : pairs_(settings.number("pairs")),
        right_(settings.number("right")),
        tolerance_(settings.number("tolerance")) {}

  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    const mb::Units& units = population.units;
    if (!population.holds_trials) throw mb::Refusal("this design picks pairs: use it under `pairs.trials`");
    std::map<std::uint32_t, Indices> blocks;
    std::map<std::uint32_t, std::uint32_t> appearances;
    const auto members = population.members();
    for (std::size_t stratum = 0; stratum < members.size(); ++stratum) {
      Indices eligible = shuffled_eligible(members[stratum], units, random);
      for (std::size_t left = quota(population.strata[stratum], eligible.size()); left > 0; --left) {
        const std::uint32_t unit = take_least_seen(eligible, units, appearances);
        blocks[units.clusters(2)[unit]].push_back(unit);
      }
    }
    std::vector<mb::Pick> picks;
    const auto orders = block_orders(static_cast<std::uint32_t>(blocks.size()));
    for (std::uint32_t list = 0; list < orders.size(); ++list) {
      for (const std::uint32_t position : orders[list]) {
        auto& [block, trials] = *std::next(blocks.begin(), position);
        random.shuffle(trials);
        for (const std::uint32_t unit : trials) picks.push_back({unit, list, block, 1});
      }
    }
    return picks;
  }

 private:
  std::size_t quota(const mb::Stratum& stratum, std::size_t eligible) const {
    const double wanted = pairs_ * stratum.share;
    if (std::abs(wanted - std::round(wanted)) > 1e-6) {
      throw mb::Refusal("`pairs` does not divide into whole numbers: `" + std::string(stratum.name) +
                        "` would get " + std::to_string(wanted));
    }
    const auto count = static_cast<std::size_t>(std::round(wanted));
    if (eligible < count) {
      throw mb::Refusal("`" + std::string(stratum.name) + "` needs " + std::to_string(count) +
                        " pairs, and has " + std::to_string(eligible) +
                        " of that difficulty: raise `tolerance` or lower `pairs`");
    }
    return count;
  }

  /// In the order of a weighted draw without replacement (Efraimidis and Spirakis, 2006).
  Indices shuffled_eligible(const Indices& members, const mb::Units& units, mb::Random& random) const {
    std::multimap<double, std::uint32_t> ordered;
    for (const std::uint32_t unit : members) {
      if (std::abs(units.values()[unit] - right_) > tolerance_ + 1e-9) continue;
      ordered.emplace(-std::log(random.uniform()) / (units.weights().empty() ? 1 : units.weights()[unit]),
                      unit);
    }
    Indices eligible;
    for (const auto& [key, unit] : ordered) eligible.push_back(unit);
    return eligible;
  }

  /// Raters learn faces that come back, so a person is shown again only when no one else is left.
  static std::uint32_t take_least_seen(Indices& eligible, const mb::Units& units,
                                       std::map<std::uint32_t, std::uint32_t>& appearances) {
    const auto best = std::ranges::min_element(eligible, {}, [&](std::uint32_t unit) {
      return std::max(appearances[units.clusters(0)[unit]], appearances[units.clusters(1)[unit]]);
    });
    const std::uint32_t unit = *best;
    eligible.erase(best);
    const std::uint32_t first = units.clusters(0)[unit];
    const std::uint32_t second = units.clusters(1)[unit];
    ++appearances[first];
    if (second != first) ++appearances[second];
    return unit;
  }

  double pairs_, right_, tolerance_;
};

}  // namespace

MATCHBENCH_PLUGINS(MediumDifficulty)
