#include "dataset/subjects/subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "dataset/subjects/disjoint_sets.hpp"
#include "dataset/subjects/side_subjects.hpp"

namespace matchbench {
namespace {

/// The folder at `depth`, which counts back from the file's own folder, -1, if it is negative.
std::string_view folder_of(std::string_view id, int depth) {
  constexpr std::string_view slashes = "/\\";
  const auto first_slash = [&] { return std::min(id.find(slashes[0]), id.find(slashes[1])); };
  for (int step = 0; step < std::abs(depth); ++step) {
    const std::size_t slash = depth < 0 ? id.find_last_of(slashes) : first_slash();
    if (slash == std::string_view::npos) return {};
    id = depth < 0 ? id.substr(0, slash) : id.substr(slash + 1);
  }
  if (depth < 0) return id.substr(id.find_last_of(slashes) + 1);
  const std::size_t slash = first_slash();
  return slash == std::string_view::npos ? std::string_view() : id.substr(0, slash);
}

/// The start of a file's name, up to the first or the last of `marks`.
std::string_view start_of_name(std::string_view id, std::string_view marks, bool last) {
  id.remove_prefix(id.find_last_of("/\\") + 1);
  const std::size_t mark = last ? id.find_last_of(marks) : id.find_first_of(marks);
  return mark == std::string_view::npos ? std::string_view() : id.substr(0, mark);
}

/// Each list's subjects, if `part` gives every sample one and agrees with every label.
std::optional<std::vector<SideSubjects>> if_agreeing(std::span<Pairs* const> lists, const IdPart& part) {
  std::vector<SideSubjects> subjects;
  for (const Pairs* list : lists) {
    // Most parts fail within a few pairs.
    constexpr std::size_t tried = 200;
    for (std::size_t i = 0; i < tried; ++i) {
      const auto entry = static_cast<std::uint32_t>(list->probe.size() * i / tried);
      const auto probe = part(list->probes->ids[list->probe[entry]]);
      const auto reference = part(list->references->ids[list->reference[entry]]);
      if (probe.empty() || (probe == reference) != is_mated(*list, entry)) return std::nullopt;
    }
    const SideSubjects& found = subjects.emplace_back(subjects_by(*list, part));
    if (id_without_subject(*list, found) != nullptr || !agree(*list, found)) return std::nullopt;
  }
  return subjects;
}

/// Whether most pairs have a subject in common with another pair. If not, these "subjects" are little more
/// than the pairs themselves, and say nothing of who is in them. A repeat or a mirror is no other pair.
bool join_most_pairs(const Pairs& pairs, const SideSubjects& subjects) {
  Dictionary people(subjects[0].names);
  const auto as_probe = people.add(subjects[1].names);
  const auto people_of = [&](std::uint32_t entry) {
    return std::array{subjects[0].codes[pairs.probe[entry]],
                      as_probe[subjects[1].codes[pairs.reference[entry]]]};
  };
  const auto ids_of = [&](std::uint32_t entry) {
    return std::minmax(pairs.probes->ids[pairs.probe[entry]], pairs.references->ids[pairs.reference[entry]]);
  };
  std::vector<std::uint32_t> first_entry(people.size(), Dictionary::absent);
  std::vector<std::uint8_t> joins(people.size());
  // Where subjects have very many pairs, some of those tell as much as all.
  const std::size_t step = std::max<std::size_t>(pairs.probe.size() / (32 * people.size()), 1);
  const std::size_t seen = (pairs.probe.size() + step - 1) / step;
  for (std::size_t i = 0; i < seen; ++i) {
    const auto entry = static_cast<std::uint32_t>(i * step);
    for (const auto person : people_of(entry)) {
      if (joins[person] != 0) continue;
      first_entry[person] = std::min(first_entry[person], entry);
      joins[person] = ids_of(first_entry[person]) != ids_of(entry) ? 1 : 0;
    }
  }
  std::size_t joined = 0;
  for (std::size_t i = 0; i < seen; ++i) {
    const auto [a, b] = people_of(static_cast<std::uint32_t>(i * step));
    joined += joins[a] | joins[b];
  }
  return 2 * joined > seen;
}

bool join_most_pairs(std::span<Pairs* const> lists, std::span<const SideSubjects> subjects) {
  return std::ranges::equal(lists, subjects, [](const Pairs* list, const SideSubjects& sides) {
    return join_most_pairs(*list, sides);
  });
}

/// Of a list with stated truth.
std::vector<std::uint32_t> mated_entries(const Pairs& list) {
  constexpr std::size_t step = 64;
  std::vector<std::uint32_t> entries;
  for (std::uint32_t first = 0; first < list.columns(); first += step) {
    const std::size_t count = std::min<std::size_t>(step, list.columns() - first);
    const bool alike = list.kind.empty() || all_alike(std::span(list.kind).subspan(first, count));
    if (alike && !is_mated(list, first)) continue;
    for (std::uint32_t entry = first; entry < first + count; ++entry) {
      if (list.is_mated({0, entry})) entries.push_back(entry);
    }
  }
  return entries;
}

/// The sets of samples that mated pairs join. Each is named after its least id, so that the order of the rows
/// does not matter, or takes the subject that one of its samples is known to have.
class Links {
 public:
  Links(std::span<Pairs* const> lists, std::span<const Samples* const> known) {
    for (const Pairs* list : lists)
      numbers_.push_back({samples_.add(list->probes->ids), samples_.add(list->references->ids)});
    DisjointSets sets(samples_.size());
    for (std::size_t i = 0; i < lists.size(); ++i) {
      const Pairs& list = *lists[i];
      for (const std::uint32_t entry : mated_entries(list))
        sets.join(numbers_[i][0][list.probe[entry]], numbers_[i][1][list.reference[entry]]);
    }
    names_.resize(samples_.size());
    for (std::uint32_t sample = 0; sample < samples_.size(); ++sample) {
      std::string_view& name = names_[roots_.emplace_back(sets.root(sample))];
      if (name.empty() || samples_.text(sample) < name) name = samples_.text(sample);
    }
    for (const Samples* side : known) {
      const auto numbers = samples_.find(side->ids);
      for (std::size_t row = 0; row < numbers.size(); ++row) {
        if (numbers[row] == Dictionary::absent) continue;
        names_[roots_[numbers[row]]] = side->subjects[row];
        borrows_ = true;
      }
    }
  }

  bool borrows() const { return borrows_; }

  std::vector<SideSubjects> subjects() const {
    std::vector<SideSubjects> all;
    const auto of = [&](const std::vector<std::uint32_t>& numbers) {
      return labels_of(numbers.size(), [&](std::size_t row) { return names_[roots_[numbers[row]]]; });
    };
    for (const auto& [probes, references] : numbers_) all.push_back({of(probes), of(references)});
    return all;
  }

 private:
  Dictionary samples_;
  std::vector<std::array<std::vector<std::uint32_t>, 2>> numbers_;  ///< Of each list's two sides.
  std::vector<std::uint32_t> roots_;
  std::vector<std::string_view> names_;  ///< By root.
  bool borrows_ = false;
};

class SubjectFinder {
 public:
  SubjectFinder(std::span<Pairs* const> lists, const std::string& source, Notes& notes)
      : lists_(lists), source_(source), notes_(notes) {}

  bool by_folder() {
    constexpr auto depths = std::to_array({0, 1, 2, 3, -1, -2, -3});
    return std::ranges::any_of(depths, [&](int depth) {
      auto found = if_agreeing(lists_, [depth](const std::string& id) { return folder_of(id, depth); });
      return found && accept(*found, "a folder in the ids, which agrees with every label");
    });
  }

  bool by_start_of_name() {
    for (const std::string_view marks : {"_", "-", " ", "."}) {
      for (const bool last : {false, true}) {
        auto found =
            if_agreeing(lists_, [&](const std::string& id) { return start_of_name(id, marks, last); });
        if (found && join_most_pairs(lists_, *found))
          return accept(*found, "the start of the ids, which agrees with every label");
      }
    }
    return false;
  }

  bool by_links(const Links& links) {
    auto found = links.subjects();
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      const auto entry = static_cast<std::uint32_t>(first_disagreement(*lists_[i], found[i]));
      if (entry == lists_[i]->probe.size()) continue;
      add_once(notes_.warnings,
               fmt::format("The labels in {} contradict each other, so they give no subjects: pair {} is "
                           "non-mated, but a chain of mated pairs links its samples.",
                           shown_file(source_), pair_name(*lists_[i], entry)));
      return false;
    }
    if (links.borrows()) return accept(found, "another input that has the same samples");
    if (join_most_pairs(lists_, found)) return accept(found, "the mated links between samples");
    add_once(notes_.remarks,
             fmt::format("{} gives no subjects: most of its pairs have no sample in common with another.",
                         shown_file(source_)));
    return false;
  }

 private:
  bool accept(std::vector<SideSubjects>& found, std::string_view origin) {
    add_once(notes_.remarks, subjects_remark(found, source_, origin));
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      give_subjects(*lists_[i], std::move(found[i]));
      lists_[i]->kinds.mated.clear();
      merge_equal_kinds(*lists_[i]);
    }
    return true;
  }

  std::span<Pairs* const> lists_;
  const std::string& source_;
  Notes& notes_;
};

}  // namespace

bool lacks_only_subjects(const Pairs& pairs) {
  return pairs.has_sample_ids() && !pairs.has_subjects() && !pairs.kinds.mated.empty();
}

FoundSubjects find_subjects(std::span<Pairs* const> lists, std::span<const Samples* const> known,
                            const std::string& source, Notes& notes) {
  SubjectFinder finder(lists, source, notes);
  std::optional<Links> links;
  if (!known.empty()) links.emplace(lists, known);
  if (links && links->borrows()) return finder.by_links(*links) ? FoundSubjects::named : FoundSubjects::none;
  if (finder.by_folder() || finder.by_start_of_name()) return FoundSubjects::named;
  if (!links) links.emplace(lists, known);
  return finder.by_links(*links) ? FoundSubjects::unnamed : FoundSubjects::none;
}

}  // namespace matchbench
