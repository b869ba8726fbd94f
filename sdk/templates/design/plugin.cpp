#include <algorithm>
#include <cmath>
#include <matchbench/design.hpp>

namespace {

/// Draws equally many units from every stratum. Replace `allocate` and `select` with your own; a design
/// may also have `estimate`.
class Design {
 public:
  static constexpr auto name = "@NAME@";
  static constexpr auto version = "0.1";
  static constexpr auto help = "The same number of units from every stratum";
  static constexpr std::uint32_t flags = MB_DESIGN_STRATIFIED;
  static constexpr std::array options{
      mb::integer_option("each", "the units to draw from a stratum", "10", 1)};
  /// The words and units of its outputs, other than `size` and `bound`.
  static constexpr std::array outputs{
      mb::DesignOutput{"fraction", "share that is drawn", MB_DESIGN_UNIT_PERCENT}};

  explicit Design(const mb::Settings& settings) : each_(settings.integer("each")) {}

  /// Its findings become rows of designs.csv.
  void allocate(const mb::Population& population, const mb::Findings& findings) const {
    double total = 0;
    for (std::size_t stratum = 0; stratum < population.strata.size(); ++stratum) {
      const double size = std::min(static_cast<double>(each_), std::floor(population.strata[stratum].size));
      findings.of_stratum(stratum, "size", size);
      findings.of_stratum(stratum, "fraction", size / population.strata[stratum].size);
      total += size;
    }
    findings.of_all("size", total);
    findings.aim("hear equally from every group");
  }

  /// Called when the experiment gives a frame to draw from.
  std::vector<mb::Pick> select(const mb::Population& population, mb::Random& random) const {
    std::vector<mb::Pick> picks;
    for (auto& members : population.members()) {
      random.shuffle(members);
      const auto drawn = std::span(members).first(std::min(each_, members.size()));
      for (const std::uint32_t unit : drawn) {
        picks.push_back(
            {unit, 0, 0, static_cast<double>(members.size()) / static_cast<double>(drawn.size())});
      }
    }
    return picks;
  }

 private:
  std::size_t each_;
};

}  // namespace

MATCHBENCH_PLUGINS(Design)
