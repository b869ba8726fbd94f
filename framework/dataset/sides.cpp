#include "dataset/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// One spelling for `007`, `7.0` and `7`, and for `S1` and `s1`.
std::string plain(const std::string& subject) {
  const auto number = mb::parse_number<double>(subject);
  constexpr std::size_t most_exact_digits = 15;
  return number && subject.size() <= most_exact_digits ? fmt::format("{}", *number) : folded(subject);
}

/// For sides that share no subject, as when one has `007` or `7.0` and the other `7`.
void refuse_sides_spelt_apart(const Pairs& pairs, const std::string& file) {
  std::map<std::string, std::string_view> probes;
  for (const std::string& subject : pairs.probes->subjects.names) probes.emplace(plain(subject), subject);
  for (const std::string& subject : pairs.references->subjects.names) {
    const auto alike = probes.find(plain(subject));
    if (alike == probes.end()) continue;
    throw InputError(
        fmt::format("no pair is mated, since the two sides spell their subjects differently, as {} and {}",
                    shown(alike->second), shown(subject)),
        {file}, "ids are text; to take such spellings for one person, state " + setting("labels", "loose"));
  }
}

/// False if no two of these can be alike but for case or spacing, as is quickly seen of most ids.
bool may_be_alike(std::span<const Names* const> lists) {
  std::array<bool, 256> used{};
  for (const Names* names : lists) {
    for (const std::string& name : *names) {
      for (const unsigned char letter : name) used[letter] = true;
    }
  }
  for (int letter = 0; letter < std::ssize(used); ++letter) {
    const bool upper = letter >= 'A' && letter <= 'Z';
    if (used.at(letter) && (letter <= ' ' || letter > '~' || (upper && used.at(letter - 'A' + 'a'))))
      return true;
  }
  return false;
}

bool share_a_subject(const Names& probes, const Names& references) {
  if (probes.shares(references)) return true;
  const auto found = Dictionary(probes).find(references);
  return std::ranges::count(found, Dictionary::absent) != std::ssize(found);
}

std::size_t folders_in(const std::string& id) {
  return std::ranges::count_if(id, [](char letter) { return letter == '/' || letter == '\\'; });
}

/// A file's name without its extension, below its last few `folders`.
std::string ending_of(std::string id, std::size_t folders) {
  std::ranges::replace(id, '\\', '/');
  if (is_file_name(id)) id.erase(id.rfind('.'));
  while (folders_in(id) > folders) id.erase(0, id.find('/') + 1);
  return id;
}

}  // namespace

void refuse_empty(const Labels& labels, std::string_view what, const Locator& where) {
  const auto* empty = std::ranges::find(labels.names, "");
  if (empty == labels.names.end()) return;
  const auto row = std::ranges::find(labels.codes, empty - labels.names.begin());
  if (row == labels.codes.end()) return;
  throw InputError(fmt::format("the {} is empty", what), where(row - labels.codes.begin()),
                   "fill it in, or remove the row");
}

std::vector<std::string> distinct_ids(Labels ids, const Locator& where) {
  refuse_empty(ids, "id", where);
  for (std::size_t row = 0; row < ids.codes.size(); ++row) {
    if (ids.codes[row] == row) continue;
    const Location first = where(ids.codes[row]);
    const std::string place =
        first.line == 0 ? "in " + shown(first.file) : fmt::format("on line {}", first.line);
    throw InputError(fmt::format("sample {} is here and also {}", shown(ids[row]), place), where(row),
                     "name each sample once, with an id of its own");
  }
  return std::move(ids.names.own());
}

void refuse_two_labels(std::string_view owner, std::string_view what, std::string_view first,
                       const Location& first_place, std::string_view second, const Location& second_place) {
  const auto place = [&](const Location& where) {
    const std::string line = where.line == 0 ? "" : fmt::format(" on line {}", where.line);
    return first_place.file == second_place.file ? line
                                                 : fmt::format("{} in {}", line, shown_file(where.file));
  };
  const bool swapped = first_place.file == second_place.file && first_place.line > second_place.line;
  throw InputError(fmt::format("{} has {} {}{} and {}{}", owner, what, shown(first), place(first_place),
                               shown(second), place(second_place)),
                   swapped ? first_place : second_place,
                   "correct one of them, or give different samples different ids");
}

void name_sides_apart(Pairs& pairs) {
  for (const std::size_t side : {0, 1}) {
    for (auto& id : own_side(pairs, side).ids) id.insert(0, side == 0 ? "probe:" : "reference:");
  }
}

std::string per_side_advice() {
  return "if probes and references are named apart, so that one id stands for two samples, state " +
         setting("labels", "per_side");
}

void spell_subjects_plainly(Pairs& pairs) {
  for (const std::size_t side : {0, 1}) {
    Labels& subjects = own_side(pairs, side).subjects;
    subjects = labels_of(subjects.codes.size(), [&](std::size_t row) { return plain(subjects[row]); });
  }
}

void warn_of_subjects_alike(const Pairs& pairs, const std::string& file, Notes& notes) {
  const Names& probes = pairs.probes->subjects.names;
  const Names& references = pairs.references->subjects.names;
  if (!share_a_subject(probes, references)) refuse_sides_spelt_apart(pairs, file);
  if (!may_be_alike(std::array{&probes, &references})) return;
  Dictionary subjects(probes);
  subjects.add(references);
  const Labels lower =
      labels_of(subjects.size(), [&](std::size_t code) { return folded(subjects.text(code)); });
  for (std::size_t code = 0; code < subjects.size(); ++code) {
    if (lower.codes[code] == code) continue;
    return add_once(
        notes.warnings,
        fmt::format("In {}, subjects {} and {} differ only by case or spacing, and count as two people.",
                    shown_file(file), shown(subjects.text(lower.codes[code])), shown(subjects.text(code))));
  }
}

std::vector<std::uint32_t> find_files_loosely(std::span<const std::string> known,
                                              std::span<const std::string> wanted) {
  if (known.empty() || wanted.empty()) return {};
  const std::size_t folders = std::min(folders_in(known[0]), folders_in(wanted[0]));
  const auto endings = [&](std::span<const std::string> ids) {
    std::vector<std::string> found;
    for (const std::string& id : ids) found.push_back(ending_of(id, folders));
    return found;
  };
  Dictionary theirs(endings(known));
  const auto ours = endings(wanted);
  if (theirs.size() != known.size() || Dictionary(ours).size() != wanted.size()) return {};
  return theirs.find(ours);
}

std::vector<std::uint32_t> twins_of(const Samples& probes, const Locator& probe_place,
                                    const Samples& references, const Locator& reference_place) {
  return checked_twins(Dictionary(probes.ids).find(references.ids), probes, probe_place, references,
                       reference_place);
}

std::vector<std::uint32_t> checked_twins(std::vector<std::uint32_t> twins, const Samples& probes,
                                         const Locator& probe_place, const Samples& references,
                                         const Locator& reference_place) {
  if (std::ranges::count(twins, Dictionary::absent) == std::ssize(twins)) return {};
  const auto compare = [&](std::string_view what, const Labels& ours, const Labels& theirs) {
    for (std::size_t row = 0; row < twins.size() && !ours.empty() && !theirs.empty(); ++row) {
      if (twins[row] == Dictionary::absent || ours.same(twins[row], theirs, row)) continue;
      refuse_two_labels("sample " + shown(references.ids[row]), what, ours[twins[row]],
                        probe_place(twins[row]), theirs[row], reference_place(row));
    }
  };
  compare("subject", probes.subjects, references.subjects);
  for (const auto& [name, labels] : probes.attributes) {
    if (references.attributes.contains(name)) compare(name, labels, references.attributes.at(name));
  }
  return twins;
}

}  // namespace matchbench
