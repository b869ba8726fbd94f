#include "protocol/roster.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "matchbench/random.hpp"
#include "protocol/grouping.hpp"

namespace matchbench {
namespace {

Role drawn_role(std::uint64_t seed, double share) {
  return mb::Random(mb::subseed(seed, "development")).uniform() < share ? developed : evaluated;
}

std::uint32_t drawn_fold(std::uint64_t seed, std::uint32_t folds) {
  return static_cast<std::uint32_t>(mb::Random(mb::subseed(seed, "fold")).below(folds));
}

std::vector<std::uint8_t> roles_from(const std::vector<bool>& in_development) {
  std::vector<std::uint8_t> roles;
  roles.reserve(in_development.size());
  for (const bool chosen : in_development) roles.push_back(chosen ? developed : evaluated);
  return roles;
}

}  // namespace

std::uint32_t subject_fingerprint(const std::string& subject) {
  return static_cast<std::uint32_t>(mb::subseed(0, subject));
}

Roster::Roster(std::shared_ptr<const Pairs> pairs, std::span<const AttributeName> yoke, const Split& split,
               std::uint64_t seed)
    : pairs_(std::move(pairs)),
      seed_(seed),
      stated_(!pairs_->kinds.mated.empty()),
      unconditional_(yoke.empty() && !split.develops() && split.folds == 0 && split.withheld.empty() &&
                     split.background.empty() && split.exclude_mated.empty()),
      kind_roles_(pairs_->kinds.count, any_role),
      folds_(split.folds),
      left_out_fold_(split.folds > 0 ? split.left_out_fold : std::nullopt) {
  for (auto [side, samples] :
       {std::pair(&probes, pairs_->probes.get()), std::pair(&references, pairs_->references.get())}) {
    side->subjects.resize(samples->count);
    side->yokes.resize(samples->count);
    side->roles.resize(samples->count, evaluated);
    if (side == &references && pairs_->one_set) {
      side->priorities = probes.priorities;
      continue;
    }
    side->priorities.resize(samples->count);
    const std::uint64_t side_seed = mb::subseed(seed, side == &probes ? "probe" : "reference");
    for_each_range(samples->count, [&ids = samples->ids, &priorities = side->priorities, side_seed](
                                       std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row)
        priorities[row] = static_cast<std::uint32_t>(ids.empty() ? mb::subseed(side_seed, row)
                                                                 : mb::subseed(side_seed, ids[row]));
    });
  }
  if (pairs_->has_subjects()) number_subjects();
  apply_yoke(yoke);
  exclude_mates(split.exclude_mated);
  if (folds_ > 0) {
    apply_folds();
  } else if (split.develops()) {
    apply_split(split);
  }
  for (const Condition& background : split.background) leave_out(background);
  if (!split.withheld.empty() && !subjects.empty()) withhold(split.withheld);
}

void Roster::number_subjects() {
  struct Name {
    std::uint64_t start;  ///< Its first bytes, which settle most comparisons.
    std::string_view text;
    std::uint32_t* number;
  };
  const auto name_of = [](std::string_view text, std::uint32_t* number) {
    std::uint64_t start = 0;
    for (std::size_t i = 0; i < sizeof start; ++i)
      start = start << 8U | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0U);
    return Name{start, text, number};
  };
  const std::array tables{&pairs_->probes->subjects, &pairs_->references->subjects};
  std::array<std::vector<std::uint32_t>, 2> numbers;
  std::vector<Name> names;
  const std::size_t last = tables[0] == tables[1] ? 0 : 1;
  for (std::size_t side = 0; side <= last; ++side) {
    numbers.at(side).resize(tables.at(side)->names.size(), no_index);
    for (const auto code : tables.at(side)->codes) {
      auto& number = numbers.at(side)[code];
      if (std::exchange(number, 0) == no_index)
        names.push_back(name_of(tables.at(side)->names[code], &number));
    }
  }
  tbb::parallel_sort(names, [](const Name& one, const Name& other) {
    return one.start != other.start ? one.start < other.start : one.text < other.text;
  });
  subjects.reserve(names.size());
  for (const auto& name : names) {
    if (subjects.empty() || subjects.back() != name.text) subjects.emplace_back(name.text);
    *name.number = static_cast<std::uint32_t>(subjects.size() - 1);
  }
  std::ranges::transform(tables[0]->codes, probes.subjects.begin(),
                         [&](auto code) { return numbers[0][code]; });
  std::ranges::transform(tables[1]->codes, references.subjects.begin(),
                         [&](auto code) { return numbers.at(last)[code]; });
}

void Roster::apply_yoke(std::span<const AttributeName> yoke) {
  if (yoke.empty()) return;
  if (const auto error = Grouping::obstacle(*pairs_, yoke)) throw InputError(*error);
  std::array<TupleTable, 2> tables{{{pairs_->probes->count}, {pairs_->references->count}}};
  for (const auto& attribute : yoke) {
    auto probe = column_of(*pairs_->probes, attribute.name);
    auto reference = column_of(*pairs_->references, attribute.name);
    // Otherwise it is an attribute of whole pairs, on which the sides cannot disagree.
    if (!probe || !reference) continue;
    tables[0].columns.push_back(std::move(*probe));
    tables[1].columns.push_back(std::move(*reference));
  }
  Tuples tuples = tuples_of(tables);
  probes.yokes = std::move(tuples.codes[0]);
  references.yokes = std::move(tuples.codes[1]);
}

void Roster::exclude_mates(std::span<const AttributeName> attributes) {
  if (attributes.empty()) return;
  if (const auto error = Grouping::obstacle(*pairs_, attributes)) throw InputError(*error);
  std::array<TupleTable, 2> tables{{{pairs_->probes->count}, {pairs_->references->count}}};
  for (const auto& attribute : attributes) {
    auto probe = column_of(*pairs_->probes, attribute.name);
    auto reference = column_of(*pairs_->references, attribute.name);
    if (!probe || !reference) {
      throw InputError("`" + attribute.name + "` is not known for each of a pair's two samples",
                       attribute.where,
                       "give it in the sample table, or as a `probe_` and a `reference_` column");
    }
    tables[0].columns.push_back(std::move(*probe));
    tables[1].columns.push_back(std::move(*reference));
  }
  Tuples tuples = tuples_of(tables);
  // What is not known agrees with nothing.
  for (auto& code : tuples.codes[0]) {
    if (std::ranges::count(tuples.labels[code], "") > 0) code = no_index;
  }
  probes.views = std::move(tuples.codes[0]);
  references.views = std::move(tuples.codes[1]);
}

void Roster::apply_split(const Split& split) {
  const auto of_kinds = [&](const Test& test) {
    return pairs_->kinds.attributes.contains(test.attribute.name);
  };
  const bool by_kind = !split.development.empty() && std::ranges::all_of(split.development, of_kinds);
  if (by_kind || (split.development.empty() && subjects.empty())) {
    std::ranges::fill(probes.roles, any_role);
    std::ranges::fill(references.roles, any_role);
    if (!by_kind) entry_share_ = split.share;
    const Samples kinds{.count = pairs_->kinds.count, .attributes = pairs_->kinds.attributes};
    if (by_kind) kind_roles_ = roles_from(rows_meeting(split.development, kinds));
  } else if (!split.development.empty()) {
    probes.roles = roles_from(rows_meeting(split.development, *pairs_->probes));
    references.roles = roles_from(rows_meeting(split.development, *pairs_->references));
  } else {
    for (Side* side : {&probes, &references}) {
      std::ranges::transform(side->subjects, side->roles.begin(), [&](std::uint32_t subject) {
        return drawn_role(mb::subseed(seed_, subjects[subject]), split.share);
      });
    }
  }
}

void Roster::apply_folds() {
  for (const std::string& subject : subjects)
    subject_folds_.push_back(drawn_fold(mb::subseed(seed_, subject), folds_));
  for (Side* side : {&probes, &references}) {
    for (std::size_t row = 0; row < side->roles.size(); ++row) {
      if (subjects.empty()) {
        side->roles[row] = left_out_fold_ ? any_role : evaluated;
      } else if (const std::uint32_t fold = subject_folds_[side->subjects[row]]; left_out_fold_) {
        side->roles[row] = fold == *left_out_fold_ ? evaluated : developed;
      } else {
        side->yokes[row] = side->yokes[row] * folds_ + fold;
      }
    }
  }
}

std::uint32_t Roster::fold_of(Cell cell) const {
  if (subjects.empty()) return drawn_fold(pair_identity(cell.column), folds_);
  return subject_folds_[probes.subjects[pairs_->probe_of(cell)]];
}

void Roster::leave_out(const Condition& background) {
  for (auto [side, samples] :
       {std::pair(&probes, pairs_->probes.get()), std::pair(&references, pairs_->references.get())}) {
    const std::vector<bool> chosen = rows_meeting_if_known(background, *samples);
    for (std::size_t row = 0; row < chosen.size(); ++row) {
      if (chosen[row]) side->roles[row] = 0;
    }
  }
}

void Roster::withhold(std::span<const std::uint32_t> fingerprints) {
  for (Side* side : {&probes, &references}) {
    for (std::size_t row = 0; row < side->roles.size(); ++row) {
      if (std::ranges::binary_search(fingerprints, subject_fingerprint(subjects[side->subjects[row]])))
        side->roles[row] &= developed;
    }
  }
}

std::uint8_t Roster::entry_role(std::uint32_t entry) const {
  if (left_out_fold_ && subjects.empty())
    return fold_of({0, entry}) == *left_out_fold_ ? evaluated : developed;
  return entry_share_ > 0 ? drawn_role(pair_identity(entry), entry_share_) : any_role;
}

std::uint64_t Roster::pair_identity(std::uint32_t entry) const {
  if (pairs_->has_sample_ids()) {
    return mb::scramble(mb::subseed(seed_, pairs_->probes->ids[pairs_->probe[entry]]) +
                        mb::subseed(seed_, pairs_->references->ids[pairs_->reference[entry]]));
  }
  return pairs_->pair_ids.empty() ? mb::subseed(seed_, entry) : mb::subseed(seed_, pairs_->pair_ids[entry]);
}

void Roster::priorities(std::uint32_t first, std::span<const std::uint16_t> offsets,
                        std::uint32_t* out) const {
  if (!pairs_->has_sample_ids()) {
    for (const auto offset : offsets) *out++ = static_cast<std::uint32_t>(mb::subseed(seed_, first + offset));
    return;
  }
  const std::uint32_t* probe = pairs_->probe.data() + first;
  const std::uint32_t* reference = pairs_->reference.data() + first;
  for (const auto offset : offsets)
    *out++ = probes.priorities[probe[offset]] + references.priorities[reference[offset]];
}

void Roster::statuses(std::uint32_t first, std::span<Status> out) const {
  if (!unconditional_ || (stated_ && pairs_->kind.empty())) {
    for (Status& each : out) each = status(first++);
  } else if (stated_ && all_alike(std::span(pairs_->kind).subspan(first, out.size()))) {
    // Two bytes at a time, a fill of structs is not made a vector loop.
    out[0] = status(first);
    for (std::size_t done = 1; done < out.size(); done *= 2)
      std::copy_n(out.begin(), std::min(done, out.size() - done), &out[done]);
  } else if (stated_) {
    std::ranges::transform(std::span(pairs_->kind).subspan(first, out.size()), out.begin(),
                           [mated = pairs_->kinds.mated.data()](auto kind) {
                             return Status{evaluated, mated[kind] != 0};
                           });
  } else {
    std::ranges::transform(
        std::span(pairs_->probe).subspan(first, out.size()), std::span(pairs_->reference).subspan(first),
        out.begin(),
        [ones = probes.subjects.data(), others = references.subjects.data()](auto probe, auto reference) {
          return Status{evaluated, ones[probe] == others[reference]};
        });
  }
}

Roster::Status Roster::status(Cell cell) const {
  if (pairs_->listed) return status(cell.column);
  const bool mated = probes.subjects[cell.row] == references.subjects[cell.column];
  const bool pair = pairs_->one_set
                        ? cell.row < cell.column
                        : !(mated && pairs_->has_sample_ids() &&
                            pairs_->probes->ids[cell.row] == pairs_->references->ids[cell.column]);
  return {pair ? sides_role(cell.row, cell.column, mated) : std::uint8_t{0}, mated};
}

}  // namespace matchbench
