#include "stats/search_tally.hpp"

namespace matchbench {

SearchTally::SearchTally(std::span<const ScoreKey> mates, std::size_t most_rivals)
    : most_rivals_(most_rivals), searches_(mates.size()), floors_(mates.size()) {
  for (std::uint32_t probe = 0; probe < mates.size(); ++probe) {
    searches_[probe].mate = mates[probe];
    floors_[probe] = std::max(mates[probe], failed_key + 1);
    if (mates[probe] == failed_key) lose(probe);
  }
}

void SearchTally::lose(std::uint32_t probe) {
  searches_[probe].lost = true;
  searches_[probe].rivals = std::vector<std::uint32_t>();
  floors_[probe].store(above_all, std::memory_order_relaxed);
}

void SearchTally::add(std::uint32_t probe, std::uint32_t subject, ScoreKey key) {
  if (key < floor(probe)) return;
  const std::scoped_lock lock(locks_[probe % locks_.size()]);
  Search& search = searches_[probe];
  if (search.mate == below_all) {
    search.non_mate = std::max(search.non_mate, key);
    floors_[probe].store(search.non_mate + 1, std::memory_order_relaxed);
  } else if (!search.lost) {
    const auto place = std::ranges::lower_bound(search.rivals, subject);
    if (place == search.rivals.end() || *place != subject) search.rivals.insert(place, subject);
    if (search.rivals.size() > most_rivals_) lose(probe);
  }
}

void SearchTally::merge(std::span<const Search> others) {
  for (std::uint32_t probe = 0; probe < others.size(); ++probe) {
    const Search& other = others[probe];
    if (other.mate == below_all) add(probe, no_index, other.non_mate);
    if (other.lost) lose(probe);
    for (const std::uint32_t rival : other.rivals) add(probe, rival, other.mate);
  }
}

}  // namespace matchbench
