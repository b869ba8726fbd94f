// Finding one set's pairs in another, by name.
#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <unordered_map>

#include "protocol/align.hpp"

namespace matchbench {
namespace {

constexpr Cell absent_cell{no_index, no_index};

/// For each name of `to`, its place in `from`, or `no_index`.
template <class NameOf>
std::vector<std::uint32_t> places_by_name(std::size_t from, std::size_t to, const NameOf& name_of,
                                          const Location& where) {
  std::unordered_map<std::string_view, std::uint32_t> place_of(from);
  for (std::uint32_t row = 0; row < from; ++row) {
    if (place_of.try_emplace(name_of(true, row), row).second) continue;
    throw join_error(fmt::format("`{}` names more than one", name_of(true, row)), where);
  }
  std::vector<std::uint32_t> places(to, no_index);
  for (std::uint32_t row = 0; row < to; ++row) {
    if (const auto found = place_of.find(name_of(false, row)); found != place_of.end())
      places[row] = found->second;
  }
  return places;
}

/// Finds a pair of `from` by the rows of its samples.
class PairFinder {
 public:
  PairFinder(const Pairs& from, const Location& where) : from_(&from) {
    for (std::uint32_t entry = 0; from.listed && entry < from.columns(); ++entry) {
      entries_.emplace_back(key(from.probe[entry], from.reference[entry]), entry);
    }
    tbb::parallel_sort(entries_);
    if (std::ranges::adjacent_find(entries_, {}, &Entry::first) != entries_.end()) {
      throw join_error("one of them holds a pair more than once", where);
    }
  }

  Cell find(std::uint32_t probe, std::uint32_t reference) const {
    if (probe == no_index || reference == no_index || (from_->one_set && probe == reference))
      return absent_cell;
    const std::uint64_t wanted = key(probe, reference);
    if (!from_->listed)
      return {static_cast<std::uint32_t>(wanted >> 32U), static_cast<std::uint32_t>(wanted)};
    const auto found = std::ranges::lower_bound(entries_, wanted, {}, &Entry::first);
    return found != entries_.end() && found->first == wanted ? Cell{0, found->second} : absent_cell;
  }

 private:
  using Entry = std::pair<std::uint64_t, std::uint32_t>;

  std::uint64_t key(std::uint32_t probe, std::uint32_t reference) const {
    if (from_->one_set && probe > reference) std::swap(probe, reference);
    return std::uint64_t{probe} << 32U | reference;
  }

  const Pairs* from_;
  std::vector<Entry> entries_;
};

std::string entry_name(const Pairs& pairs, std::uint32_t entry) {
  if (!pairs.has_sample_ids())
    return pairs.pair_ids.empty() ? std::to_string(entry + 1) : pairs.pair_ids[entry];
  return fmt::format("`{}`, `{}`", pairs.probes->ids[pairs.probe[entry]],
                     pairs.references->ids[pairs.reference[entry]]);
}

void find_entries(const Pairs& from, Alignment& alignment, const Location& where) {
  const Pairs& to = *alignment.pairs;
  const PairFinder finder(from, where);
  alignment.cells.resize(to.columns());
  tbb::parallel_for(std::uint32_t{0}, to.columns(), [&](std::uint32_t entry) {
    alignment.cells[entry] =
        finder.find(alignment.rows[to.probe[entry]], alignment.columns[to.reference[entry]]);
  });
  if (from.one_set || !from.has_sample_ids() || !to.has_sample_ids() || alignment.absent() == 0) return;

  // Files need not agree on which sample of a pair comes first. But a score stands for one pair only.
  const auto order = [](Cell cell) { return std::pair(cell.row, cell.column); };
  auto taken = alignment.cells;
  std::ranges::sort(taken, {}, order);
  const auto rows = sample_places(*from.probes, *to.references, where);
  const auto columns = sample_places(*from.references, *to.probes, where);
  for (std::uint32_t entry = 0; entry < to.columns(); ++entry) {
    if (alignment.cells[entry] != absent_cell) continue;
    const Cell mirror = finder.find(rows[to.reference[entry]], columns[to.probe[entry]]);
    if (mirror == absent_cell || std::ranges::binary_search(taken, order(mirror), {}, order)) continue;
    alignment.cells[entry] = mirror;
    alignment.mirrored += to.one_set ? 0 : 1;
  }
}

}  // namespace

InputError join_error(std::string_view cause, const Location& where) {
  return InputError(
      fmt::format("two sets of pairs cannot be joined: {}", cause), where,
      "give both the same sample ids (`probe_id`, `reference_id`) or a `pair_id`, each pair once");
}

std::vector<std::uint32_t> sample_places(const Samples& from, const Samples& to, const Location& where) {
  const bool by_id = !from.ids.empty() && !to.ids.empty();
  const bool subjects = !from.subjects.empty() && !to.subjects.empty();
  if (!by_id && !subjects) throw join_error("they have no ids in common", where);
  const auto name_of = [&](bool old, std::uint32_t row) -> const std::string& {
    const Samples& side = old ? from : to;
    return by_id ? side.ids[row] : side.subjects[row];
  };
  if (!by_id)
    places_by_name(
        to.count, 0, [&](bool, std::uint32_t row) -> const std::string& { return to.subjects[row]; }, where);
  auto places = places_by_name(from.count, to.count, name_of, where);
  for (std::uint32_t row = 0; by_id && subjects && row < to.count; ++row) {
    if (places[row] == no_index || from.subjects[places[row]] == to.subjects[row]) continue;
    throw InputError(fmt::format("sample `{}` belongs to `{}` in one input and to `{}` in another",
                                 to.ids[row], from.subjects[places[row]], to.subjects[row]),
                     where, "correct the subject in one of them");
  }
  return places;
}

std::shared_ptr<const Pairs> as_list(const std::shared_ptr<const Pairs>& pairs, const Location& where) {
  constexpr std::uint64_t most_cells = 500'000'000;
  if (pairs->listed) return pairs;
  if (std::uint64_t{pairs->rows()} * pairs->columns() > most_cells) {
    throw InputError("a matrix of over 500 million scores cannot be joined to other pairs than its own",
                     where, "name the pairs to evaluate with `pairs: {list: FILE}`");
  }
  std::vector<Cell> cells;
  for (std::uint32_t row = 0; row < pairs->rows(); ++row) {
    for (std::uint32_t column = pairs->one_set ? row + 1 : 0; column < pairs->columns(); ++column) {
      if (!pairs->has_sample_ids() || pairs->probes->ids[row] != pairs->references->ids[column])
        cells.push_back({row, column});
    }
  }
  return narrowed(*pairs, std::move(cells)).pairs;
}

Alignment matched(const Pairs& from, std::shared_ptr<const Pairs> to, const Location& where) {
  Alignment alignment{.pairs = to, .folded = from.one_set};
  if (!(from.has_sample_ids() && to->has_sample_ids()) && !from.pair_ids.empty() && !to->pair_ids.empty()) {
    const auto name_of = [&](bool old, std::uint32_t entry) -> const std::string& {
      return (old ? from : *to).pair_ids[entry];
    };
    for (const auto entry : places_by_name(from.columns(), to->columns(), name_of, where))
      alignment.cells.push_back({0, entry});
  } else {
    alignment.rows = sample_places(*from.probes, *to->probes, where);
    alignment.columns = sample_places(*from.references, *to->references, where);
    if (!to->listed && !from.listed) return alignment;
    if (!to->listed) throw std::logic_error("a list cannot be aligned to a grid");
    find_entries(from, alignment, where);
  }
  const bool stated = from.kinds.mated.empty() ? !to->kinds.mated.empty() && from.has_subjects()
                                               : !to->kinds.mated.empty() || to->has_subjects();
  for (std::uint32_t entry = 0; stated && entry < to->columns(); ++entry) {
    const Cell cell = alignment.cells[entry];
    if (cell.column == no_index || from.is_mated(cell) == to->is_mated({0, entry})) continue;
    throw InputError(
        fmt::format("pair {} is mated in one input and non-mated in another", entry_name(*to, entry)), where,
        "correct the truth in one of them");
  }
  return alignment;
}

Alignment within(const std::shared_ptr<const Pairs>& pairs, const Pairs& list, const Location& where) {
  const Alignment found = matched(list, as_list(pairs, where), where);
  std::vector<Cell> cells;
  for (std::uint32_t entry = 0; entry < found.cells.size(); ++entry) {
    if (found.cells[entry].column == no_index) continue;
    cells.push_back(pairs->listed ? Cell{0, entry}
                                  : Cell{found.pairs->probe[entry], found.pairs->reference[entry]});
  }
  return narrowed(*pairs, std::move(cells));
}

}  // namespace matchbench
