// Sorts a list's entries by cohort, once for all systems and passes.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <mutex>
#include <numeric>

#include "matchbench/random.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/subject_set.hpp"
#include "stats/score_key.hpp"

namespace matchbench {
namespace {

/// Sorts one part at a time. Its runs hold the groupings' numbers until the cohorts have theirs.
class PartSorter {
 public:
  PartSorter(const Roster& roster, std::span<const Division> divisions)
      : roster_(&roster), divisions_(divisions) {}

  /// Also gives where each division's runs end.
  ListPart sort(std::uint32_t first, std::uint32_t count, std::vector<Cell>& mated,
                std::vector<std::uint32_t>& ends) {
    for (auto& offsets : by_role_) offsets.resize(count);
    std::array<std::uint32_t, 3> sizes{};
    for (std::uint32_t offset = 0; offset < count; ++offset) {
      const auto status = roster_->status(first + offset);
      if (status.mated) {
        if (status.role != 0) mated.push_back({0, first + offset});
      } else if (status.role == evaluated) {
        by_role_[evaluated][sizes[evaluated]++] = static_cast<std::uint16_t>(offset);
      } else if (status.role == developed) {
        by_role_[developed][sizes[developed]++] = static_cast<std::uint16_t>(offset);
      }
    }
    offsets_.clear();
    ListPart part;
    for (const auto& division : divisions_) {
      const auto offsets = std::span(by_role_.at(division.role)).first(sizes.at(division.role));
      if (division.grouping.attributes().empty()) {
        offsets_.insert(offsets_.end(), offsets.begin(), offsets.end());
        if (!offsets.empty()) part.runs.push_back({0, static_cast<std::uint32_t>(offsets_.size())});
      } else {
        add_runs(division.grouping, first, offsets, false, part);
        if (division.both_sides) add_runs(division.grouping, first, offsets, true, part);
      }
      ends.push_back(static_cast<std::uint32_t>(part.runs.size()));
    }
    part.offsets.resize(offsets_.size());
    std::ranges::copy(offsets_, part.offsets.begin());
    return part;
  }

 private:
  /// A counting sort over stretches of entries in one cohort, which real files are full of.
  void add_runs(const Grouping& grouping, std::uint32_t first, std::span<const std::uint16_t> offsets,
                bool swapped, ListPart& part) {
    const Pairs& pairs = roster_->pairs();
    const std::uint32_t* probes = (swapped ? pairs.reference : pairs.probe).data() + first;
    const std::uint32_t* references = (swapped ? pairs.probe : pairs.reference).data() + first;
    const bool by_kind = grouping.looks_at_kind_alone();
    stretches_.resize(offsets.size() + 1);
    std::size_t count = 0;
    std::uint32_t previous = no_index;
    stretches_[0] = {no_index, 0};
    for (std::uint32_t i = 0; i < offsets.size(); ++i) {
      const std::uint32_t kind = pairs.kind_of({0, first + offsets[i]});
      const std::uint32_t number = by_kind
                                       ? grouping.kind_offsets[kind]
                                       : grouping.cohort_of(probes[offsets[i]], references[offsets[i]], kind);
      count += number != previous ? 1 : 0;
      stretches_[count] = {number, i + 1};
      previous = number;
    }
    places_.resize(std::max(places_.size(), grouping.size()));
    const std::size_t earlier = part.runs.size();
    for (std::size_t s = 1; s <= count; ++s) {
      const auto [number, end] = stretches_[s];
      if (number == no_index) continue;
      if (places_[number] == 0) part.runs.push_back({number, 0});
      places_[number] += end - stretches_[s - 1].end;
    }
    auto size = static_cast<std::uint32_t>(offsets_.size());
    const auto runs = std::span(part.runs).subspan(earlier);
    for (auto& run : runs) run.end = size += std::exchange(places_[run.cohort], size);
    offsets_.resize(size);
    for (std::size_t s = 1; s <= count; ++s) {
      const auto [number, end] = stretches_[s];
      if (number == no_index) continue;
      std::uint32_t place = places_[number];
      for (std::uint32_t i = stretches_[s - 1].end; i < end; ++i) offsets_[place++] = offsets[i];
      places_[number] = place;
    }
    for (const auto& run : runs) places_[run.cohort] = 0;
  }

  const Roster* roster_;
  std::span<const Division> divisions_;
  std::array<Buffer<std::uint16_t>, 3> by_role_;
  Buffer<std::uint16_t> offsets_;
  Buffer<ListPart::Run> stretches_;
  std::vector<std::uint32_t> places_;  ///< All 0 between calls.
};

struct EntryRun {
  std::uint32_t first;
  std::span<const std::uint16_t> offsets;
};

void add_subjects(std::span<const EntryRun> runs, const Buffer<std::uint32_t>& samples, const Side& side,
                  SubjectSet::Part part, SubjectSet& set) {
  std::vector<std::uint8_t> marks(side.subjects.size());
  std::uint8_t* seen = marks.data();
  for (const auto& [first, offsets] : runs) {
    const std::uint32_t* stretch = samples.data() + first;
#pragma GCC unroll 4
    for (const auto offset : offsets) seen[stretch[offset]] = 1;
  }
  for (std::size_t sample = 0; sample < marks.size(); ++sample) {
    if (seen[sample] != 0) set.add(side.subjects[sample], part);
  }
}

/// Exact up to 100,000 entries; beyond that, from the share of the pairs of subjects that a hash picks.
std::uint64_t distinct_subject_pairs(const Roster& roster, std::span<const EntryRun> runs,
                                     std::uint64_t entries) {
  const std::uint64_t thinning = entries / 100000 + 1;
  const std::uint64_t bound = ~std::uint64_t{0} / thinning;
  std::vector<std::uint64_t> picked;
  std::mutex merging;
  tbb::parallel_for(tbb::blocked_range<std::size_t>(0, runs.size(), 16), [&](const auto& range) {
    std::vector<std::uint64_t> own;
    for (const auto& [first, offsets] : runs.subspan(range.begin(), range.size())) {
      for (const auto offset : offsets) {
        const auto [low, high] =
            std::minmax({roster.probes.subjects[roster.pairs().probe[first + offset]],
                         roster.references.subjects[roster.pairs().reference[first + offset]]});
        const std::uint64_t hash = mb::scramble(std::uint64_t{high} << 32U | low);
        if (hash <= bound) own.push_back(hash);
      }
    }
    const std::scoped_lock lock(merging);
    picked.insert(picked.end(), own.begin(), own.end());
  });
  sort_falling(picked);
  return std::max<std::uint64_t>(1, (std::unique(picked.begin(), picked.end()) - picked.begin()) * thinning);
}

}  // namespace

void Cohorts::count_list() {
  const std::uint32_t entries = pairs().columns();
  parts_.resize((std::size_t{entries} + part_size_ - 1) / part_size_);
  std::vector<std::vector<Cell>> mated(parts_.size());
  std::vector<std::vector<std::uint32_t>> ends(parts_.size(), {0});
  tbb::enumerable_thread_specific<PartSorter> sorters(PartSorter(*roster_, divisions_));
  tbb::parallel_for(std::size_t{0}, parts_.size(), [&](std::size_t i) {
    const auto first = static_cast<std::uint32_t>(i * part_size_);
    parts_[i] = sorters.local().sort(first, std::min(part_size_, entries - first), mated[i], ends[i]);
  });
  for (const auto& cells : mated) mated_.insert(mated_.end(), cells.begin(), cells.end());

  for (std::uint32_t index = 0; index < divisions_.size(); ++index) {
    const Division& division = divisions_[index];
    const auto for_each_run = [&](const auto& visit) {
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        auto& runs = parts_[i].runs;
        for (auto r = ends[i][index]; r < ends[i][index + 1]; ++r)
          visit(runs[r].cohort, runs[r].end - (r > 0 ? runs[r - 1].end : 0));
      }
    };
    std::vector<std::uint64_t> non_mated(division.grouping.size());
    for_each_run([&](std::uint32_t number, std::uint32_t size) { non_mated[number] += size; });
    number_cohorts(index, count_mated(division), non_mated);
    for_each_run([&](std::uint32_t& number, std::uint32_t) { number = division.cohort_at[number]; });
  }
}

void Cohorts::count_list_subjects(bool with_pairs) {
  std::vector<std::vector<EntryRun>> runs(cohorts_.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    std::uint32_t start = 0;
    for (const auto [cohort, end] : parts_[i].runs) {
      runs[cohort].push_back({static_cast<std::uint32_t>(i * part_size_),
                              std::span(parts_[i].offsets).subspan(start, end - start)});
      start = end;
    }
  }
  const auto mates = mated_subjects();
  // `all` takes the subjects of a grouping that covers it, in place of a look at every entry again.
  const Division* parts = covering_division(most_cohorts);
  std::mutex merging;
  SubjectSet everyone(roster_->subjects.size());
  const auto describe = [&](std::size_t index, const SubjectSet& set) {
    Cohort& cohort = cohorts_[index];
    set.describe(cohort);
    if (with_pairs) cohort.subject_pairs = distinct_subject_pairs(*roster_, runs[index], cohort.non_mated);
    cohort.subject_pairs = std::min(cohort.subject_pairs, cohort.non_mated);
  };
  tbb::parallel_for(std::size_t{parts != nullptr ? 1U : 0U}, cohorts_.size(), [&](std::size_t index) {
    SubjectSet set(roster_->subjects.size());
    for (const auto subject : mates[index]) set.add(subject, SubjectSet::mate);
    add_subjects(runs[index], pairs().probe, roster_->probes, SubjectSet::probe, set);
    add_subjects(runs[index], pairs().reference, roster_->references, SubjectSet::reference, set);
    describe(index, set);
    const std::scoped_lock lock(merging);
    if (&divisions_[cohorts_[index].division] == parts) everyone.add(set);
  });
  if (parts == nullptr) return;
  for (const auto subject : mates[all]) everyone.add(subject, SubjectSet::mate);
  describe(all, everyone);
}

}  // namespace matchbench
