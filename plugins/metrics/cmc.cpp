#include <numeric>

#include "searches.hpp"

namespace identification {

class Cmc {
 public:
  static constexpr auto name = "cmc";
  static constexpr auto help = R"(Closed-set identification rate at each rank

This is the cumulative match characteristic: the rate of `rank` at every rank. The outputs are
ranks 1 to 20, then 50, 100, 200, 500 and so on, and `max_rank`. The report draws every rank.)";
  static constexpr std::array options{mb::integer_option("max_rank", "the last rank", "20", 1, 1e5)};

  explicit Cmc(const mb::Settings& settings) {
    const auto last = static_cast<std::uint32_t>(settings.integer("max_rank"));
    for (std::uint32_t rank = 1; rank < std::min(last, 20U); ++rank) ranks_.push_back(rank);
    for (std::uint32_t decade = 10; decade < last; decade *= 10) {
      for (const std::uint32_t rank : {2 * decade, 5 * decade, 10 * decade}) {
        if (rank < last) ranks_.push_back(rank);
      }
    }
    ranks_.push_back(last);
    for (const auto rank : ranks_) names_.push_back("rank_" + std::to_string(rank));
    for (const auto& text : names_) {
      const auto better = outputs_.empty() ? mb::Better::higher : mb::Better::neither;
      outputs_.push_back(mb::proportion_output(text.c_str(), MB_OUTPUT_OF_MATED_SEARCHES, better));
    }
  }

  mb::Needs needs() const {
    return {.flags = MB_NEEDS_SEARCHES, .max_rank = ranks_.back(), .outputs = outputs_};
  }

  void describe(const mb::Describer& about) const {
    about.heading("identification at each rank");
    for (std::size_t i = 0; i < ranks_.size(); ++i)
      describe_rank(about, {.name = names_[i].c_str()}, ranks_[i]);
    about.series({.name = "cmc",
                  .title = "CMC",
                  .heading = "Cumulative match characteristic (CMC)",
                  .explanation = "The share of searches in which the right person is at this rank or better. "
                                 "A tie counts against them.",
                  .x = {"Rank", mb::Scale::log},
                  .y = {.label = "Identification rate", .unit = mb::Unit::percent}});
  }

  void evaluate(const mb::Evidence& seen, std::span<mb::Figure> figures) const {
    const auto mated = Searches(seen.searches).mated;
    const auto total = count(mated);
    std::array<std::uint64_t, 40> hits{};
    for (const mb_search& search : mated) {
      const auto place =
          search.rank == 1 ? 0 : std::ranges::lower_bound(ranks_, search.rank) - ranks_.begin();
      hits.at(static_cast<std::size_t>(place)) += search.weight;
    }
    std::partial_sum(hits.begin(), hits.end(), hits.begin());
    for (std::size_t i = 0; i < ranks_.size(); ++i)
      figures[i] = mb::share(hits.at(i), total, no_mated_searches);
    if (seen.takes_series() && total > 0) record_curve(seen, mated, static_cast<double>(total));
  }

 private:
  void record_curve(const mb::Evidence& seen, std::span<const mb_search> mated, double total) const {
    std::vector<double> ranks(ranks_.back());
    std::iota(ranks.begin(), ranks.end(), 1);
    std::vector<double> rates(ranks.size());
    for (const mb_search& search : mated) {
      if (search.rank <= rates.size()) rates[search.rank - 1] += search.weight;
    }
    std::partial_sum(rates.begin(), rates.end(), rates.begin());
    for (double& rate : rates) rate /= total;
    seen.series("cmc", ranks, rates);
  }

  std::vector<std::uint32_t> ranks_;
  std::vector<std::string> names_;
  std::vector<mb_output> outputs_;
};

}  // namespace identification

MATCHBENCH_PLUGINS(identification::Cmc)
