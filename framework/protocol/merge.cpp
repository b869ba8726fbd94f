// Making one set of pairs out of what two know.
#include <algorithm>
#include <map>

#include "protocol/align.hpp"

namespace matchbench {
namespace {

using Rows = std::vector<std::uint32_t>;

void append_attributes(Attributes& attributes, const Attributes& other, const Rows& rows) {
  for (auto& [name, labels] : attributes) {
    const auto found = other.find(name);
    labels.append(found != other.end() ? found->second : Labels(), rows);
  }
}

/// Adds the samples of `other` that `samples` lacks, and gives each one's row.
Rows append_samples(Samples& samples, const Samples& other, const Location& where) {
  if (samples.ids.empty() != other.ids.empty() || samples.subjects.empty() != other.subjects.empty()) {
    throw join_error("each has pairs of its own, and they name their samples differently", where);
  }
  const bool named = !samples.ids.empty() || !samples.subjects.empty();
  auto places = named ? sample_places(samples, other, where) : Rows(other.count, no_index);
  Rows added;
  for (std::uint32_t row = 0; row < other.count; ++row) {
    if (places[row] != no_index) continue;
    added.push_back(row);
    places[row] = static_cast<std::uint32_t>(samples.count++);
    if (!samples.ids.empty()) samples.ids.push_back(other.ids[row]);
    if (!samples.rows.empty()) samples.rows.push_back(other.rows.empty() ? no_index : other.rows[row]);
    if (!samples.paths.empty()) samples.paths.push_back(other.paths.empty() ? "" : other.paths[row]);
    if (!samples.contents.empty())
      samples.contents.push_back(other.contents.empty() ? "" : other.contents[row]);
  }
  if (!samples.subjects.empty()) samples.subjects.append(other.subjects, added);
  append_attributes(samples.attributes, other.attributes, added);
  return places;
}

/// Gives each distinct pair of an old code and a donor's row a new code.
struct Recoding {
  Rows old_rows, donor_rows;  ///< By new code.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> codes;

  std::uint32_t code(std::uint32_t old, std::uint32_t donor, bool by_donor_alone = false) {
    const auto [entry, added] = codes.try_emplace({by_donor_alone ? 0 : old, donor}, old_rows.size());
    if (added) old_rows.push_back(old), donor_rows.push_back(donor);
    return entry->second;
  }
};

/// Those of `offered` that `pairs` has in no form.
std::vector<std::string> new_attributes(const Pairs& pairs, const Attributes& offered) {
  std::vector<std::string> names;
  for (const auto& [name, labels] : offered) {
    if (!pairs.probes->attributes.contains(name) && !pairs.references->attributes.contains(name) &&
        !pairs.kinds.attributes.contains(name))
      names.push_back(name);
  }
  return names;
}

/// The probes or the references of `found.pairs`, with what `other` adds. `codes` are the entries' rows.
std::shared_ptr<const Samples> completed_side(const Alignment& found, const Pairs& other, bool of_probes,
                                              Buffer<std::uint32_t>& codes, const Location& where) {
  const Pairs& pairs = *found.pairs;
  Samples side = of_probes ? *pairs.probes : *pairs.references;
  Samples donor = of_probes ? *other.probes : *other.references;
  Rows rows = of_probes ? found.rows : found.columns;
  const auto donor_row = [&](std::size_t entry) {
    const Cell cell = found.cells[entry];
    return cell.column == no_index ? no_index : of_probes ? other.probe_of(cell) : other.reference_of(cell);
  };
  if (pairs.has_sample_ids() && other.has_sample_ids()) {
    append_samples(donor, of_probes ? *other.references : *other.probes, where);
    rows = sample_places(donor, side, where);
  } else if (rows.empty() && !side.ids.empty()) {
    rows.resize(side.count, no_index);
    for (std::size_t entry = 0; entry < codes.size(); ++entry)
      rows[codes[entry]] = std::min(rows[codes[entry]], donor_row(entry));
  } else if (rows.empty()) {
    // Without ids a row stands for many samples, which the donor may tell apart.
    const bool takes_ids = other.has_sample_ids() && found.absent() == 0;
    Recoding split;
    for (std::size_t entry = 0; entry < codes.size(); ++entry)
      codes[entry] = split.code(codes[entry], donor_row(entry), takes_ids);
    side = side.subset(split.old_rows);
    rows = split.donor_rows;
    if (takes_ids) {
      Samples named = donor.subset(rows);
      named.subjects = std::move(side.subjects);
      named.attributes = std::move(side.attributes);
      side = std::move(named);
    }
  }
  if (side.subjects.empty() && !donor.subjects.empty() && std::ranges::count(rows, no_index) == 0)
    side.subjects.append(donor.subjects, rows);
  for (const auto& name : new_attributes(pairs, donor.attributes))
    side.attributes[name].append(donor.attributes.at(name), rows);
  return std::make_shared<Samples>(std::move(side));
}

void complete_kinds(Pairs& pairs, const Alignment& found, const Pairs& other) {
  const Pairs& old = *found.pairs;
  Recoding split;
  pairs.kind.resize(old.columns());
  for (std::uint32_t entry = 0; entry < old.columns(); ++entry) {
    const Cell cell = found.cells[entry];
    pairs.kind[entry] =
        split.code(old.kind_of({0, entry}), cell.column == no_index ? no_index : other.kind_of(cell));
  }
  pairs.kinds = {.count = split.old_rows.size()};
  for (const auto& [name, labels] : old.kinds.attributes)
    pairs.kinds.attributes[name] = labels.subset(split.old_rows);
  for (const auto& name : new_attributes(old, other.kinds.attributes))
    pairs.kinds.attributes[name].append(other.kinds.attributes.at(name), split.donor_rows);
  if (!old.kinds.mated.empty()) {
    for (const auto row : split.old_rows) pairs.kinds.mated.push_back(old.kinds.mated[row]);
  } else if (!other.kinds.mated.empty() && found.absent() == 0) {
    for (const auto row : split.donor_rows) pairs.kinds.mated.push_back(other.kinds.mated[row]);
  }
}

}  // namespace

std::shared_ptr<const Pairs> completed(const std::shared_ptr<const Pairs>& pairs, const Pairs& other,
                                       const Location& where) {
  const auto adds = [&](const Attributes& offered) { return !new_attributes(*pairs, offered).empty(); };
  const bool adds_to_sides = adds(other.probes->attributes) || adds(other.references->attributes) ||
                             (other.has_subjects() && !pairs->has_subjects()) ||
                             (other.has_sample_ids() && !pairs->has_sample_ids() && !pairs->pair_ids.empty());
  const bool adds_to_kinds =
      adds(other.kinds.attributes) ||
      (!other.kinds.mated.empty() && pairs->kinds.mated.empty() && !pairs->has_subjects());
  if (!adds_to_sides && !adds_to_kinds) return pairs;
  const Alignment found = matched(other, pairs, where);
  auto whole = std::make_shared<Pairs>(*pairs);
  if (adds_to_sides) {
    whole->probes = completed_side(found, other, true, whole->probe, where);
    whole->references =
        pairs->one_set ? whole->probes : completed_side(found, other, false, whole->reference, where);
  }
  if (adds_to_kinds) complete_kinds(*whole, found, other);
  return whole;
}

std::shared_ptr<const Pairs> united(const std::shared_ptr<const Pairs>& first,
                                    const std::shared_ptr<const Pairs>& second, const Location& where) {
  if (first == second) return first;
  if (!first->listed && !second->listed && first->one_set == second->one_set) {
    if (matched(*first, second, where).absent() == 0) return first;
    if (matched(*second, first, where).absent() == 0) return second;
  }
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
  if (base->kind.empty()) both->kind.assign(base->columns(), 0);
  Recoding kinds;
  for (Cell cell{0, 0}; cell.column < other->columns(); ++cell.column) {
    if (found.cells[cell.column].column != no_index) continue;
    const bool mated = !base->kinds.mated.empty() && other->is_mated(cell);
    both->kind.push_back(base->kinds.count + kinds.code(mated ? 1 : 0, other->kind_of(cell)));
    both->probe.push_back(probe_rows[other->probe_of(cell)]);
    both->reference.push_back(reference_rows[other->reference_of(cell)]);
    if (!both->pair_ids.empty())
      both->pair_ids.push_back(other->pair_ids.empty() ? "" : other->pair_ids[cell.column]);
  }
  both->kinds.count += kinds.old_rows.size();
  if (!base->kinds.mated.empty()) std::ranges::copy(kinds.old_rows, std::back_inserter(both->kinds.mated));
  append_attributes(both->kinds.attributes, other->kinds.attributes, kinds.donor_rows);
  return both;
}

}  // namespace matchbench
