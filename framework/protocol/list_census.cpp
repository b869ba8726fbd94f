// Sorts a list's entries by cohort, once for all systems and passes.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"
#include "matchbench/random.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/subject_set.hpp"
#include "stats/scan_kernels.hpp"
#include "stats/score_key.hpp"

namespace matchbench {
namespace {

constexpr auto every_offset = [] {
  std::array<std::uint16_t, longest_run> offsets{};
  std::iota(offsets.begin(), offsets.end(), 0);
  return offsets;
}();

/// Sorts one part at a time. Its runs hold the groupings' numbers until the cohorts have theirs.
class PartSorter {
 public:
  PartSorter(const Roster& roster, std::span<const Division> divisions)
      : roster_(&roster), divisions_(divisions) {}

  /// Also gives where each division's runs end.
  ListPart sort(std::uint32_t first, std::uint32_t count, Buffer<std::uint16_t>& mated,
                std::vector<std::uint32_t>& ends) {
    statuses_.resize(count);
    roster_->statuses(first, statuses_);
    const auto found = choose([](Roster::Status status) { return status.mated && status.role != 0; });
    mated.assign(found.begin(), found.end());
    offsets_.clear();
    ListPart part;
    Role role = any_role;
    std::span<const std::uint16_t> offsets;
    for (const auto& division : divisions_) {
      if (std::exchange(role, division.role) != division.role)
        offsets = choose([role](Roster::Status status) { return !status.mated && status.role == role; });
      if (division.grouping.attributes().empty()) {
        offsets_.resize(offsets_.size() + offsets.size());
        std::ranges::copy(offsets, offsets_.end() - std::ssize(offsets));
        if (!offsets.empty()) part.runs.push_back({0, static_cast<std::uint32_t>(offsets_.size())});
      } else {
        add_runs(division.grouping, first, offsets, false, part);
        if (division.both_sides) add_runs(division.grouping, first, offsets, true, part);
      }
      ends.push_back(static_cast<std::uint32_t>(part.runs.size()));
    }
    if (offsets_.size() <= count && std::equal(offsets_.begin(), offsets_.end(), every_offset.begin()))
      return part;
    part.listed.resize(offsets_.size());
    std::ranges::copy(offsets_, part.listed.begin());
    return part;
  }

 private:
  /// The offsets of the entries whose status is `wanted`. They last until the next call.
  template <class Wanted>
  std::span<const std::uint16_t> choose(const Wanted& wanted) {
    chosen_.resize(statuses_.size());
    std::uint16_t* end = chosen_.data();
    constexpr std::size_t step = 128;
    for (std::size_t first = 0; first < statuses_.size(); first += step) {
      const auto some = std::span(statuses_).subspan(first, std::min(step, statuses_.size() - first));
      if (all_alike(std::span<const Roster::Status>(some))) {
        if (wanted(some[0])) end = std::copy_n(&every_offset[first], some.size(), end);
        continue;
      }
      auto offset = static_cast<std::uint16_t>(first);
      for (const Roster::Status status : some) {
        *end = offset++;
        end += wanted(status) ? 1 : 0;
      }
    }
    return {chosen_.data(), end};
  }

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
  Buffer<Roster::Status> statuses_;
  Buffer<std::uint16_t> chosen_, offsets_;
  Buffer<ListPart::Run> stretches_;
  std::vector<std::uint32_t> places_;  ///< All 0 between calls.
};

struct EntryRun {
  std::uint32_t first;
  std::span<const std::uint16_t> offsets;
};

/// A mark for each of a side's `count` samples that is in these entries.
std::vector<std::uint8_t> samples_in(std::span<const EntryRun> runs, const Buffer<std::uint32_t>& samples,
                                     std::size_t count) {
  std::vector<std::uint8_t> marks(count);
  std::uint8_t* seen = marks.data();
  for (const auto [first, offsets] : runs) {
    const std::uint32_t* stretch = samples.data() + first;
#pragma GCC unroll 4
    for (const auto offset : offsets) seen[stretch[offset]] = 1;
  }
  return marks;
}

void add_subjects(const Roster& roster, std::span<const EntryRun> runs, SubjectSet& set) {
  const std::array sides{&roster.probes.subjects, &roster.references.subjects};
  std::array<std::vector<std::uint8_t>, 2> seen;
  for_each_index(2, [&](std::size_t side) {
    seen.at(side) =
        samples_in(runs, side == 0 ? roster.pairs().probe : roster.pairs().reference, sides.at(side)->size());
  });
  for (const std::size_t side : {0, 1}) {
    for (std::size_t sample = 0; sample < seen.at(side).size(); ++sample) {
      if (seen.at(side)[sample] != 0)
        set.add((*sides.at(side))[sample], side == 0 ? SubjectSet::probe : SubjectSet::reference);
    }
  }
}

/// Counts distinct pairs of subjects: exactly up to 100,000 entries, and beyond that from the share of them
/// that a hash picks.
class SubjectPairCounter {
 public:
  explicit SubjectPairCounter(const Roster& roster) : roster_(&roster) {
    const auto hash = [](std::uint32_t subject) {
      return static_cast<std::uint32_t>(mb::subseed(0, subject));
    };
    std::ranges::transform(roster.probes.subjects, std::back_inserter(probe_hashes_), hash);
    std::ranges::transform(roster.references.subjects, std::back_inserter(reference_hashes_), hash);
  }

  std::uint64_t count(std::span<const EntryRun> runs, std::uint64_t entries) const {
    const std::uint64_t thinning = entries / 100000 + 1;
    std::vector<std::uint64_t> picked;
    std::mutex merging;
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, runs.size(), 16), [&](const auto& range) {
      std::vector<std::uint64_t> own;
      for (const EntryRun run : runs.subspan(range.begin(), range.size()))
        pick(run, static_cast<std::uint32_t>(UINT32_MAX / thinning), own);
      const std::scoped_lock lock(merging);
      picked.insert(picked.end(), own.begin(), own.end());
    });
    sort_falling(picked);
    return std::max<std::uint64_t>(1,
                                   (std::unique(picked.begin(), picked.end()) - picked.begin()) * thinning);
  }

 private:
  void pick(EntryRun run, std::uint32_t bound, std::vector<std::uint64_t>& picked) const {
    const std::uint32_t* probes = roster_->pairs().probe.data() + run.first;
    const std::uint32_t* references = roster_->pairs().reference.data() + run.first;
    const std::uint32_t* probe_hashes = probe_hashes_.data();
    const std::uint32_t* reference_hashes = reference_hashes_.data();
    for (const auto at : run.offsets) {
      if (probe_hashes[probes[at]] + reference_hashes[references[at]] > bound) continue;
      const auto [low, high] =
          std::minmax(roster_->probes.subjects[probes[at]], roster_->references.subjects[references[at]]);
      picked.push_back(std::uint64_t{high} << 32U | low);
    }
  }

  const Roster* roster_;
  std::vector<std::uint32_t> probe_hashes_, reference_hashes_;  ///< Of each sample's subject.
};

}  // namespace

std::span<const std::uint16_t> ListPart::offsets() const {
  return listed.empty() ? std::span<const std::uint16_t>(every_offset) : listed;
}

void Cohorts::count_list() {
  const std::uint32_t entries = pairs().columns();
  parts_.resize((std::size_t{entries} + part_size_ - 1) / part_size_);
  std::vector<Buffer<std::uint16_t>> mated(parts_.size());
  std::vector<std::vector<std::uint32_t>> ends(parts_.size(), {0});
  tbb::enumerable_thread_specific<PartSorter> sorters(PartSorter(*roster_, divisions_));
  tbb::parallel_for(std::size_t{0}, parts_.size(), [&](std::size_t i) {
    const auto first = static_cast<std::uint32_t>(i * part_size_);
    parts_[i] = sorters.local().sort(first, std::min(part_size_, entries - first), mated[i], ends[i]);
  });
  std::vector<std::size_t> starts{0};
  for (const auto& offsets : mated) starts.push_back(starts.back() + offsets.size());
  mated_.resize(starts.back());
  for_each_index(parts_.size(), [&](std::size_t i) {
    std::ranges::transform(mated[i], mated_.data() + starts[i],
                           [first = static_cast<std::uint32_t>(i * part_size_)](auto offset) {
                             return Cell{0, first + offset};
                           });
  });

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
      runs[cohort].push_back(
          {static_cast<std::uint32_t>(i * part_size_), parts_[i].offsets().subspan(start, end - start)});
      start = end;
    }
  }
  const auto mates = mated_subjects();
  // `all` takes the subjects of a grouping that covers it, in place of a look at every entry again.
  const Division* parts = covering_division(most_cohorts);
  std::mutex merging;
  SubjectSet everyone(roster_->subjects.size());
  const SubjectPairCounter subject_pairs(*roster_);
  const auto describe = [&](std::size_t index, const SubjectSet& set) {
    Cohort& cohort = cohorts_[index];
    set.describe(cohort);
    if (with_pairs) cohort.subject_pairs = subject_pairs.count(runs[index], cohort.non_mated);
    cohort.subject_pairs = std::min(cohort.subject_pairs, cohort.non_mated);
  };
  tbb::parallel_for(std::size_t{parts != nullptr ? 1U : 0U}, cohorts_.size(), [&](std::size_t index) {
    SubjectSet set(roster_->subjects.size());
    for (const auto subject : mates[index]) set.add(subject, SubjectSet::mate);
    add_subjects(*roster_, runs[index], set);
    describe(index, set);
    const std::scoped_lock lock(merging);
    if (&divisions_[cohorts_[index].division] == parts) everyone.add(set);
  });
  if (parts == nullptr) return;
  for (const auto subject : mates[all]) everyone.add(subject, SubjectSet::mate);
  describe(all, everyone);
}

}  // namespace matchbench
