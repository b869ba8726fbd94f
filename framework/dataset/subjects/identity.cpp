#include "dataset/subjects/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

constexpr std::size_t longest_placeholder = 12;

bool is_placeholder(const std::string& subject) {
  constexpr auto words = std::to_array<std::string_view>(
      {"-1", "-1.0", "-999", "?", "-", "unknown", "unk", "nobody", "junk", "distractor", "stranger",
       "impostor", "other", "others", "background", "unlabeled", "unlabelled", "unidentified"});
  return subject.size() <= longest_placeholder && among(folded(subject), words);
}

/// These are also people's names, initials and numbers.
bool may_be_placeholder(const std::string& subject) {
  constexpr auto words = std::to_array<std::string_view>({"na", "n/a", "nan", "null", "none", "999", "9999"});
  return subject.size() <= 4 &&
         (among(folded(subject), words) || subject.find_first_not_of('0') == std::string::npos);
}

/// The samples of each subject on one side; without ids, its comparisons.
std::vector<std::size_t> sizes_of(const Pairs& pairs, std::size_t side) {
  const Samples& samples = samples_of(pairs, side);
  std::vector<std::size_t> sizes(samples.subjects.names.size());
  if (pairs.listed && samples.ids.empty()) {
    for (const auto row : side == 0 ? pairs.probe : pairs.reference) ++sizes[samples.subjects.codes[row]];
  } else {
    for (const auto code : samples.subjects.codes) ++sizes[code];
  }
  return sizes;
}

std::set<std::string> placeholders_in(const Pairs& pairs) {
  std::set<std::string> found;
  for (std::size_t side = 0; side < (pairs.one_set && pairs.has_sample_ids() ? 1U : 2U); ++side) {
    const auto& names = samples_of(pairs, side).subjects.names;
    for (std::size_t code = 0; code < names.size(); ++code) {
      if (is_placeholder(names[code])) found.insert(names[code]);
      if (!may_be_placeholder(names[code])) continue;
      auto sizes = sizes_of(pairs, side);
      const std::size_t size = std::exchange(sizes[code], 0);
      if (size >= 8 && size >= 3 * std::ranges::max(sizes)) found.insert(names[code]);
    }
  }
  return found;
}

bool has_only(const std::vector<std::string>& words, std::span<const std::string_view> known) {
  return std::ranges::all_of(words, [&](const std::string& word) { return among(word, known); });
}

/// `L`, `OD`, `right index` and the like.
bool is_part_of_body(const std::string& value) {
  constexpr auto words = std::to_array<std::string_view>({"l", "r", "left", "right", "os", "od", "thumb",
                                                          "index", "middle", "ring", "little", "pinky",
                                                          "finger", "eye", "iris", "hand", "palm", "ear"});
  return has_only(words_of(value), words);
}

/// ANSI/NIST and ISO number the fingers and their slaps from 1 to 15, with 0 for unknown.
bool is_finger_code(const std::string& value) { return mb::parse_number<unsigned>(value).value_or(16) <= 15; }

std::vector<std::string> instances_in(const Pairs& pairs) {
  std::vector<std::string> names;
  for (const auto& [name, labels] : pairs.probes->attributes) {
    if (pairs.references->attributes.contains(name) && names_instances(name, labels.names))
      names.push_back(name);
  }
  return names;
}

using SampleRows = std::pair<std::uint32_t, std::uint32_t>;

/// The probe and reference of a mated pair that meets `test`.
template <class Test>
std::optional<SampleRows> find_mated(const Pairs& pairs, const Test& test) {
  for (std::uint32_t entry = 0; entry < pairs.probe.size(); ++entry) {
    if (test(pairs.probe[entry], pairs.reference[entry]) && is_mated(pairs, entry))
      return SampleRows{pairs.probe[entry], pairs.reference[entry]};
  }
  std::multimap<std::string_view, std::uint32_t> references;
  for (std::uint32_t row = 0; !pairs.listed && row < pairs.columns(); ++row)
    references.emplace(pairs.references->subjects[row], row);
  for (std::uint32_t probe = 0; !pairs.listed && probe < pairs.rows(); ++probe) {
    for (auto [mate, end] = references.equal_range(pairs.probes->subjects[probe]); mate != end; ++mate) {
      const bool itself =
          pairs.has_sample_ids() && pairs.probes->ids[probe] == pairs.references->ids[mate->second];
      if (!itself && test(probe, mate->second)) return SampleRows{probe, mate->second};
    }
  }
  return std::nullopt;
}

void refuse_mated_placeholders(const Pairs& pairs, const Location& where) {
  for (const auto& name : placeholders_in(pairs)) {
    if (!find_mated(pairs,
                    [&](auto probe, auto /*reference*/) { return pairs.probes->subjects[probe] == name; }))
      continue;
    throw InputError(
        fmt::format("subject {} seems to stand for nobody, yet its pairs with itself would count as mated",
                    shown(name)),
        where,
        fmt::format("to take each of its samples for someone else, state {}; if it is one person, {}",
                    setting("placeholders", "distinct"), setting("placeholders", "same")));
  }
}

auto differ_in(const Pairs& pairs, const std::string& name) {
  return [&probes = pairs.probes->attributes.at(name), &references = pairs.references->attributes.at(name)](
             std::uint32_t probe, std::uint32_t reference) {
    return probes[probe] != references[reference] && !probes[probe].empty() && !references[reference].empty();
  };
}

void refuse_mated_instances(const Pairs& pairs, const Location& where) {
  for (const auto& name : instances_in(pairs)) {
    const auto found = find_mated(pairs, differ_in(pairs, name));
    if (!found) continue;
    throw InputError(
        fmt::format("pairs of one subject differ in {}, as {} and {} do, yet would count as mated",
                    shown(name), shown(pairs.probes->attributes.at(name)[found->first]),
                    shown(pairs.references->attributes.at(name)[found->second])),
        where,
        fmt::format("to make each {} a subject of its own, so that they are non-mated, state {}; if they are "
                    "mated, {}",
                    name, setting("instances", "distinct"), setting("instances", "same")));
  }
}

/// For a list with stated truth and no subjects: gives each kind a non-mated twin.
void unmate_other_instances(Pairs& pairs) {
  const auto count = static_cast<std::uint32_t>(pairs.kinds.count);
  std::vector<std::uint32_t> twice(2 * std::size_t{count});
  for (std::uint32_t kind = 0; kind < twice.size(); ++kind) twice[kind] = kind % count;
  pairs.kinds = subset_of(pairs.kinds, twice);
  std::fill(pairs.kinds.mated.begin() + count, pairs.kinds.mated.end(), 0);
  pairs.kind.resize(pairs.probe.size(), 0);
  for (const auto& name : instances_in(pairs)) {
    const auto differ = differ_in(pairs, name);
    for (std::size_t entry = 0; entry < pairs.kind.size(); ++entry) {
      if (differ(pairs.probe[entry], pairs.reference[entry]))
        pairs.kind[entry] = pairs.kind[entry] % count + count;
    }
  }
  merge_equal_kinds(pairs);
}

}  // namespace

bool names_instances(std::string_view name, const std::vector<std::string>& values) {
  constexpr auto names = std::to_array<std::string_view>(
      {"eye", "eyeside", "eyelabel", "iris", "finger", "fingerid", "fingername", "fingerno", "fingernumber",
       "fingerindex", "fingerposition", "fingerpos", "fgp", "frgp", "hand", "palm", "ear", "laterality"});
  // These too may be left or right.
  constexpr auto views =
      std::to_array<std::string_view>({"pose", "view", "profile", "direction", "yaw", "gaze", "light",
                                       "lighting", "illumination", "camera", "cam", "channel", "mic"});
  if (among(name_key(name), names)) return true;
  if (std::ranges::any_of(words_of(name), [&](const std::string& word) { return among(word, views); }))
    return false;
  const auto all_known_are = [&](bool (*test)(const std::string&)) {
    const auto fits = [&](const std::string& value) {
      return test(value) || value.empty() || is_placeholder(value);
    };
    return std::ranges::all_of(values, fits) && std::ranges::any_of(values, test);
  };
  return all_known_are(is_part_of_body) || (name_key(name) == "position" && all_known_are(is_finger_code));
}

SideSubjects distinct_identities(const Pairs& pairs, const IdentityRules& rules) {
  const auto placeholders =
      rules.distinct_placeholders == true ? placeholders_in(pairs) : std::set<std::string>();
  const auto instances = rules.distinct_instances == true ? instances_in(pairs) : std::vector<std::string>();
  SideSubjects subjects;
  for (const std::size_t side : {0, 1}) {
    const Samples& samples = samples_of(pairs, side);
    std::vector<std::string> names;
    for (std::size_t row = 0; row < samples.count; ++row) {
      std::string& name = names.emplace_back(samples.subjects[row]);
      if (placeholders.contains(name))
        name += '/' + (pairs.has_sample_ids() ? samples.ids[row] : fmt::format("{}.{}", side, row));
      for (const auto& instance : instances) name += '/' + samples.attributes.at(instance)[row];
    }
    subjects.at(side) = Labels::of(names);
  }
  return subjects;
}

std::shared_ptr<const Pairs> with_identities(std::shared_ptr<const Pairs> pairs, const IdentityRules& rules,
                                             const Location& where, Notes& notes) {
  if (!has_truth(*pairs)) return pairs;
  if (!rules.distinct_placeholders && pairs->has_subjects()) refuse_mated_placeholders(*pairs, where);
  if (!rules.distinct_instances) refuse_mated_instances(*pairs, where);
  const auto instances = rules.distinct_instances == true ? instances_in(*pairs) : std::vector<std::string>();
  const auto placeholders =
      rules.distinct_placeholders == true ? placeholders_in(*pairs) : std::set<std::string>();
  if (instances.empty() && placeholders.empty()) return pairs;
  for (const auto& name : instances)
    add_once(notes.remarks, fmt::format("Each {} counts as a subject of its own.", name));
  for (const auto& name : placeholders)
    add_once(notes.remarks, fmt::format("Each sample of {} counts as a subject of its own.", shown(name)));
  auto changed = std::make_shared<Pairs>(*pairs);
  if (!pairs->kinds.mated.empty()) unmate_other_instances(*changed);
  if (pairs->has_subjects()) give_subjects(*changed, distinct_identities(*pairs, rules));
  return changed;
}

}  // namespace matchbench
