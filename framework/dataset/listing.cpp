#include "dataset/listing.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

bool same_labels(const Labels& a, const Labels& b) { return a.codes == b.codes && a.names == b.names; }

bool same_attributes(const Attributes& a, const Attributes& b) {
  return std::ranges::equal(a, b, [](const auto& x, const auto& y) {
    return x.first == y.first && same_labels(x.second, y.second);
  });
}

bool same_samples(const Samples& a, const Samples& b) {
  return &a == &b || (a.count == b.count && a.ids == b.ids && same_labels(a.subjects, b.subjects) &&
                      same_attributes(a.attributes, b.attributes) && a.paths == b.paths && a.rows == b.rows);
}

/// Each row followed by its `carried` value, in stable order of `codes`. Sets where each code's rows end.
Buffer<std::uint32_t> rows_by_code(std::span<const std::uint32_t> codes, std::size_t count,
                                   std::span<const std::uint32_t> carried, std::vector<std::uint32_t>& ends) {
  ends.assign(count + 1, 0);
  for (const auto code : codes) ++ends[code + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  ends.pop_back();
  Buffer<std::uint32_t> sorted(2 * codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    constexpr std::size_t ahead = 32;
    if (row + ahead < codes.size()) __builtin_prefetch(&sorted[2 * std::size_t{ends[codes[row + ahead]]}], 1);
    const std::size_t place = ends[codes[row]]++;
    sorted[2 * place] = static_cast<std::uint32_t>(row);
    sorted[2 * place + 1] = carried[row];
  }
  return sorted;
}

/// Looks within each run of places, which `ends` bound. `entry(place)` gives a row and its minor code.
template <class Entry>
std::vector<Repeat> repeats_in_runs(std::span<const std::uint32_t> ends, std::size_t minors,
                                    const Entry& entry) {
  const std::size_t tasks =
      std::clamp<std::size_t>(ends.back() / std::max<std::size_t>(4 * minors, 1U << 16U), 1, thread_count());
  std::vector<std::vector<Repeat>> found(tasks);
  for_each_index(tasks, [&](std::size_t task) {
    // One past the place where each minor code was first seen in the latest run that had it.
    std::vector<std::uint32_t> seen(minors);
    for (std::size_t run = ends.size() * task / tasks; run < ends.size() * (task + 1) / tasks; ++run) {
      const std::uint32_t begin = run == 0 ? 0 : ends[run - 1];
      for (std::uint32_t place = begin, end = ends[run]; place < end; ++place) {
        const auto [row, minor] = entry(place);
        if (seen[minor] > begin)
          found[task].push_back({entry(seen[minor] - 1).first, row});
        else
          seen[minor] = place + 1;
      }
    }
  });
  for (const auto& more : std::span(found).subspan(1))
    found[0].insert(found[0].end(), more.begin(), more.end());
  return std::move(found[0]);
}

bool never_falls(std::span<const std::uint32_t> codes) {
  std::atomic<bool> rising = true;
  for_each_range(codes.size(), [&](std::size_t begin, std::size_t end) {
    if (rising && !std::is_sorted(codes.data() + begin, codes.data() + std::min(end + 1, codes.size())))
      rising = false;
  });
  return rising;
}

}  // namespace

void mark_again(std::vector<bool>& marked, const std::vector<bool>& of_the_rest) {
  if (marked.empty()) marked.resize(of_the_rest.size());
  std::size_t next = 0;
  for (auto&& mark : marked) mark = mark || of_the_rest[next++];
}

std::size_t place_among(const std::vector<bool>& marked, std::size_t unmarked) {
  if (marked.empty()) return unmarked;
  std::size_t place = 0;
  while (place < marked.size() && (marked[place] || unmarked-- != 0)) ++place;
  return place;
}

Listing nameless_listing(const std::string& file, std::size_t count) {
  Listing listing{.file = file, .where = [file](std::size_t) { return Location{file}; }};
  for (const std::size_t side : {0, 1}) {
    side_of(listing.pairs, side) = std::make_shared<Samples>(Samples{1});
    append_copies(codes_of(listing.pairs, side), count, 0U);
  }
  return listing;
}

void Listing::drop(const std::vector<bool>& marked) {
  index.reset();
  const std::array codes{&pairs.probe, &pairs.reference, &pairs.kind};
  for_each_index(codes.size() + scores.size(), [&](std::size_t i) {
    i < codes.size() ? erase_marked(*codes[i], marked) : erase_marked(scores[i - codes.size()], marked);
  });
  erase_marked(pairs.pair_ids, marked);
  if (size() == 0)
    throw InputError("no comparisons are left", {file},
                     "each row is a sample against itself, or is not among the listed pairs");
  for_each_index(2, [&](std::size_t side) {
    auto& samples = side_of(pairs, side);
    samples = std::make_shared<Samples>(samples->subset(renumber(codes_of(pairs, side), samples->count)));
  });
  if (!pairs.kind.empty()) pairs.kinds = subset_of(pairs.kinds, renumber(pairs.kind, pairs.kinds.count));
  where = [before = std::move(where), marked](std::size_t entry) {
    return before(place_among(marked, entry));
  };
}

Location Listing::locate_sample(std::size_t side, std::size_t row) const {
  const auto& codes = side == 0 ? pairs.probe : pairs.reference;
  return where(std::ranges::find(codes, row) - codes.begin());
}

Samples& own_side(Pairs& pairs, std::size_t side) {
  auto& samples = side_of(pairs, side);
  if (samples.use_count() > 1) samples = std::make_shared<Samples>(*samples);
  return const_cast<Samples&>(*samples);
}

bool is_mated(const Pairs& pairs, std::uint32_t entry) { return pairs.is_mated({0, entry}); }

std::string pair_name(const Pairs& pairs, std::uint32_t entry) {
  if (!pairs.has_sample_ids()) return pairs.pair_ids.empty() ? "here" : shown(pairs.pair_ids[entry]);
  return shown(pairs.probes->ids[pairs.probe[entry]]) + ", " +
         shown(pairs.references->ids[pairs.reference[entry]]);
}

PairKinds subset_of(const PairKinds& kinds, std::span<const std::uint32_t> rows) {
  PairKinds part{rows.size()};
  for (const auto row : rows.first(kinds.mated.empty() ? 0 : rows.size()))
    part.mated.push_back(kinds.mated[row]);
  for (const auto& [name, labels] : kinds.attributes) part.attributes[name] = labels.subset(rows);
  return part;
}

DistinctRows::DistinctRows(const std::vector<const Labels*>& columns, std::size_t count) : codes(count) {
  if (!columns.empty()) {
    Dictionary(columns.size())
        .add(
            count,
            [&](std::size_t row, std::size_t field) { return std::string_view((*columns[field])[row]); },
            codes.data());
  }
  for (std::uint32_t row = 0; row < count; ++row) {
    if (codes[row] == firsts.size()) firsts.push_back(row);
  }
}

void merge_equal_kinds(Pairs& pairs) {
  const Labels truth{{"0", "1"}, {pairs.kinds.mated.begin(), pairs.kinds.mated.end()}};
  std::vector<const Labels*> columns;
  if (!truth.empty()) columns.push_back(&truth);
  for (const auto& [name, labels] : pairs.kinds.attributes) columns.push_back(&labels);
  const DistinctRows distinct(columns, pairs.kinds.count);
  if (distinct.firsts.size() == 1) pairs.kind = Buffer<std::uint32_t>();
  if (distinct.firsts.size() == pairs.kinds.count) return;
  recode(pairs.kind, distinct.codes);
  pairs.kinds = subset_of(pairs.kinds, distinct.firsts);
}

bool same_pairs(const Pairs& a, const Pairs& b) {
  return &a == &b || (a.listed == b.listed && a.one_set == b.one_set && a.probe == b.probe &&
                      a.reference == b.reference && a.kind == b.kind && a.kinds.mated == b.kinds.mated &&
                      same_attributes(a.kinds.attributes, b.kinds.attributes) && a.pair_ids == b.pair_ids &&
                      same_samples(*a.probes, *b.probes) && same_samples(*a.references, *b.references));
}

std::vector<Repeat> find_repeats(std::span<const std::uint32_t> major, std::size_t majors,
                                 std::span<const std::uint32_t> minor, std::size_t minors) {
  if (major.empty()) return {};
  std::vector<std::uint32_t> ends;
  if (never_falls(major)) {
    for (std::uint32_t end = 0; end < major.size(); ends.push_back(end)) {
      // Runs are mostly short, so gallop before searching.
      std::size_t step = 1;
      while (end + step < major.size() && major[end + step] == major[end]) step *= 4;
      const auto run = major.subspan(end, std::min(step, major.size() - end));
      end += std::ranges::upper_bound(run, run[0]) - run.begin();
    }
    return repeats_in_runs(ends, minors,
                           [minor](std::uint32_t place) { return std::pair(place, minor[place]); });
  }
  if (never_falls(minor))
    return find_repeats(minor, minors, major, majors);  // NOLINT(readability-suspicious-call-argument)
  const auto sorted = rows_by_code(major, majors, minor, ends);
  return repeats_in_runs(ends, minors, [entries = sorted.data()](std::size_t place) {
    return std::pair(entries[2 * place], entries[2 * place + 1]);
  });
}

}  // namespace matchbench
