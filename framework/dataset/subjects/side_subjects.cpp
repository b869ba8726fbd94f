#include "dataset/subjects/side_subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "dataset/notes.hpp"

namespace matchbench {

SideSubjects subjects_by(const Pairs& pairs, const IdPart& part) {
  SideSubjects subjects;
  for_each_index(2, [&](std::size_t side) {
    const auto& ids = samples_of(pairs, side).ids;
    subjects.at(side) = labels_of(ids.size(), [&](std::size_t row) { return part(ids[row]); });
  });
  return subjects;
}

void give_subjects(Pairs& pairs, SideSubjects subjects) {
  const bool one_table = pairs.probes == pairs.references;
  for (const std::size_t side : {0, 1}) {
    if (side == 1 && one_table)
      pairs.references = pairs.probes;
    else
      own_side(pairs, side).subjects = std::move(subjects.at(side));
  }
}

const std::string* id_without_subject(const Pairs& pairs, const SideSubjects& subjects) {
  for (const std::size_t side : {0, 1}) {
    const Labels& labels = subjects.at(side);
    const auto* empty = std::ranges::find(labels.names, "");
    if (empty == labels.names.end()) continue;
    const auto row = std::ranges::find(labels.codes, empty - labels.names.begin()) - labels.codes.begin();
    return &samples_of(pairs, side).ids[row];
  }
  return nullptr;
}

std::size_t first_disagreement(const Pairs& pairs, const SideSubjects& subjects) {
  const auto& probes = subjects[0].codes;
  const auto as_probe = Dictionary(subjects[0].names).find(subjects[1].names);
  std::vector<std::uint32_t> references = subjects[1].codes;
  recode(references, as_probe);
  std::size_t first = pairs.probe.size();
  std::mutex mutex;
  for_each_range(first, [&](std::size_t begin, std::size_t end) {
    const auto agrees = [&](std::uint32_t entry) {
      const bool stated = pairs.kinds.mated[pairs.kind_of({0, entry})] != 0;
      return stated == (probes[pairs.probe[entry]] == references[pairs.reference[entry]]);
    };
    auto entry = static_cast<std::uint32_t>(begin);
    while (entry < end && agrees(entry)) ++entry;
    const std::scoped_lock lock(mutex);
    if (entry < end) first = std::min<std::size_t>(first, entry);
  });
  return first;
}

std::string subjects_remark(std::span<const SideSubjects> subjects, const std::string& source,
                            std::string_view origin) {
  Dictionary people;
  for (const auto& sides : subjects) {
    for (const Labels& side : sides) people.add(side.names);
  }
  return fmt::format("The {} subjects of {} come from {}.", with_commas(people.size()), shown_file(source),
                     origin);
}

}  // namespace matchbench
