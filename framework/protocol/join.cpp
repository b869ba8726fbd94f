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

InputError join_error(std::string_view cause, const Location& where) {
  return InputError(
      fmt::format("two sets of pairs cannot be joined: {}", cause), where,
      "give both the same sample ids (`probe_id`, `reference_id`) or a `pair_id`, each pair once");
}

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

bool is_mated(const Pairs& pairs, Cell cell) {
  if (!pairs.kinds.mated.empty()) return pairs.kinds.mated[pairs.kind_of(cell)] != 0;
  return pairs.probes->subjects[pairs.probe_of(cell)] == pairs.references->subjects[pairs.reference_of(cell)];
}

void append_label(Labels& labels, const std::string& label) {
  const auto place = std::find(labels.names.rbegin(), labels.names.rend(), label);
  labels.codes.push_back(static_cast<std::uint32_t>(labels.names.rend() - place - 1));
  if (place != labels.names.rend()) return;
  labels.codes.back() = static_cast<std::uint32_t>(labels.names.size());
  labels.names.push_back(label);
}

void append_attributes(Attributes& attributes, const Attributes& other, std::uint32_t row) {
  for (auto& [name, labels] : attributes) {
    const auto found = other.find(name);
    append_label(labels, found != other.end() && !found->second.empty() ? found->second[row] : "");
  }
}

/// Adds the samples of `other` that `samples` lacks, and gives each one's row.
std::vector<std::uint32_t> append_samples(Samples& samples, const Samples& other, const Location& where) {
  if (samples.ids.empty() != other.ids.empty() || samples.subjects.empty() != other.subjects.empty()) {
    throw join_error("each has pairs of its own, and they name their samples differently", where);
  }
  const bool named = !samples.ids.empty() || !samples.subjects.empty();
  auto places = named ? sample_places(samples, other, where) : std::vector(other.count, no_index);
  for (std::uint32_t row = 0; row < other.count; ++row) {
    if (places[row] != no_index) continue;
    places[row] = static_cast<std::uint32_t>(samples.count++);
    if (!samples.ids.empty()) samples.ids.push_back(other.ids[row]);
    if (!samples.subjects.empty()) append_label(samples.subjects, other.subjects[row]);
    if (!samples.rows.empty()) samples.rows.push_back(other.rows.empty() ? no_index : other.rows[row]);
    if (!samples.paths.empty()) samples.paths.push_back(other.paths.empty() ? "" : other.paths[row]);
    append_attributes(samples.attributes, other.attributes, row);
  }
  return places;
}

}  // namespace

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
    const PairFinder finder(from, where);
    // One set against itself does not say which way round a pair was scored.
    const auto swapped_rows =
        to->one_set ? sample_places(*from.probes, *to->references, where) : alignment.rows;
    alignment.cells.resize(to->columns());
    tbb::parallel_for(std::uint32_t{0}, to->columns(), [&](std::uint32_t entry) {
      const std::uint32_t probe = to->probe[entry];
      const std::uint32_t reference = to->reference[entry];
      Cell cell = finder.find(alignment.rows[probe], alignment.columns[reference]);
      if (cell == absent_cell && to->one_set)
        cell = finder.find(swapped_rows[reference], alignment.columns[probe]);
      alignment.cells[entry] = cell;
    });
  }
  const bool stated = from.kinds.mated.empty() ? !to->kinds.mated.empty() && from.has_subjects()
                                               : !to->kinds.mated.empty() || to->has_subjects();
  for (std::uint32_t entry = 0; stated && entry < to->columns(); ++entry) {
    const Cell cell = alignment.cells[entry];
    if (cell.column == no_index || is_mated(from, cell) == is_mated(*to, {0, entry})) continue;
    throw InputError(fmt::format("pair {} is mated in one input and non-mated in another",
                                 to->pair_ids.empty() ? std::to_string(entry + 1) : to->pair_ids[entry]),
                     where, "correct the truth in one of them");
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

std::shared_ptr<const Pairs> united(const std::shared_ptr<const Pairs>& first,
                                    const std::shared_ptr<const Pairs>& second, const Location& where) {
  if (first == second) return first;
  if (!first->listed && !second->listed && matched(*first, second, where).absent() == 0) return first;
  auto base = as_list(first, where);
  const auto other = as_list(second, where);
  const Alignment found = matched(*base, other, where);
  if (found.absent() == 0) return base;

  auto both = std::make_shared<Pairs>(*base);
  auto probes = std::make_shared<Samples>(*base->probes);
  auto references = base->one_set ? probes : std::make_shared<Samples>(*base->references);
  const auto probe_rows = append_samples(*probes, *other->probes, where);
  const auto reference_rows = append_samples(*references, *other->references, where);
  both->probes = probes;
  both->references = references;
  both->kind.resize(base->columns());
  if (base->kind.empty()) std::ranges::fill(both->kind, 0);
  std::map<std::pair<std::uint32_t, bool>, std::uint32_t> kinds;
  for (Cell cell{0, 0}; cell.column < other->columns(); ++cell.column) {
    if (found.cells[cell.column].column != no_index) continue;
    const auto [kind, added] =
        kinds.try_emplace({other->kind_of(cell), is_mated(*other, cell)}, both->kinds.count);
    if (added) {
      ++both->kinds.count;
      if (!both->kinds.mated.empty()) both->kinds.mated.push_back(kind->first.second ? 1 : 0);
      append_attributes(both->kinds.attributes, other->kinds.attributes, other->kind_of(cell));
    }
    both->probe.push_back(probe_rows[other->probe_of(cell)]);
    both->reference.push_back(reference_rows[other->reference_of(cell)]);
    both->kind.push_back(kind->second);
    if (!both->pair_ids.empty())
      both->pair_ids.push_back(other->pair_ids.empty() ? "" : other->pair_ids[cell.column]);
  }
  return both;
}

}  // namespace matchbench
