#include "searches.hpp"

namespace identification {

class Rank {
 public:
  static constexpr auto name = "rank";
  static constexpr auto help = R"(Closed-set identification rate at one rank

`rate` is the share of searches whose mate is among the first `rank` subjects. A subject ranks by
its best reference, and a tie counts against the mate. A mate whose comparisons all failed is
missed at every rank. A probe with no mate in the gallery is left out.)";
  static constexpr std::array options{
      mb::integer_option("rank", "how many candidates are looked at", "1", 1, deepest_rank)};
  static constexpr std::array outputs{
      mb::proportion_output("rate", MB_OUTPUT_OF_MATED_SEARCHES, mb::Better::higher),
      mb::count_output("hits"), mb::count_output("searches"), mb::count_output("searches_without_mate")};

  explicit Rank(const mb::Settings& settings) : rank_(static_cast<std::uint32_t>(settings.integer("rank"))) {}

  mb::Needs needs() const { return {.flags = MB_NEEDS_SEARCHES, .max_rank = rank_}; }

  void describe(const mb::Describer& about) const {
    about.heading("identification");
    describe_rank(about, {.name = "rate", .events = "hits", .trials = "searches"}, rank_);
  }

  std::array<mb::Figure, 4> evaluate(const mb::Evidence& seen) const {
    const Searches searches(seen.searches);
    const auto hits = count(searches.mated, [&](const mb_search& search) { return search.rank <= rank_; });
    const auto total = count(searches.mated);
    return {mb::share(hits, total, no_mated_searches), static_cast<double>(hits), static_cast<double>(total),
            static_cast<double>(count(searches.non_mated))};
  }

 private:
  std::uint32_t rank_;
};

}  // namespace identification

MATCHBENCH_PLUGINS(identification::Rank)
