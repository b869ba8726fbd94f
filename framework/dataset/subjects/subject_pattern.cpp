// `subject_from`.
#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "dataset/subjects/side_subjects.hpp"
#include "dataset/subjects/subjects.hpp"

namespace matchbench {
namespace {

/// A glob on each side of `{subject}`, in which `*` may cross folders.
class SubjectPattern {
 public:
  explicit SubjectPattern(const std::string& text) {
    const std::size_t open = text.find("{subject");
    const std::size_t close = text.find('}', open);
    if (close != std::string::npos) choice_ = text.substr(open + 1, close - open - 1);
    if (choice_ != "subject" && choice_ != "subject:first" && choice_ != "subject:last") {
      throw InputError(fmt::format("the pattern {} has no `{{subject}}`", shown(text)), {},
                       "write it like " + setting("subject_from", "{subject}/*"));
    }
    before_ = text.substr(0, open);
    after_ = text.substr(close + 1);
  }

  bool allows(bool last) const { return choice_ != (last ? "subject:first" : "subject:last"); }
  std::string choosing(bool last) const {
    return before_ + (last ? "{subject:last}" : "{subject:first}") + after_;
  }

  /// The earliest and shortest part that fits, or the latest and longest.
  IdPart part(bool last) const {
    return [last, before = glob(before_), after = glob(after_)](const std::string& id) {
      const std::size_t starts = before.empty() ? 1 : id.size();
      for (std::size_t i = 0; i < starts; ++i) {
        const std::size_t start = last ? starts - 1 - i : i;
        if (::fnmatch(before.c_str(), id.substr(0, start).c_str(), 0) != 0) continue;
        const std::size_t room = std::min(id.find('/', start), id.size()) - start;
        for (std::size_t j = 0; j < room; ++j) {
          const std::size_t size = last ? room - j : j + 1;
          if (::fnmatch(after.c_str(), id.c_str() + start + size, 0) == 0)
            return std::string_view(id).substr(start, size);
        }
      }
      return std::string_view();
    };
  }

 private:
  /// Other placeholders skip a part, as `*` does. Brackets and backslashes are plain text.
  static std::string glob(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t close = text[at] == '{' ? text.find('}', at) : std::string_view::npos;
      if (text[at] == '[' || text[at] == '\\') result += '\\';
      result += close == std::string_view::npos ? text[at] : '*';
      if (close != std::string_view::npos) at = close;
    }
    return result;
  }

  std::string before_, choice_, after_;
};

/// Refuses two readings of a pattern that do not put the same samples together.
void refuse_if_different(const Pairs& pairs, const SubjectPattern& pattern, const std::string& source) {
  const IdPart first = pattern.part(false);
  const IdPart last = pattern.part(true);
  Dictionary firsts;
  Dictionary lasts;
  for (const std::size_t side : {0, 1}) {
    for (const std::string& id : samples_of(pairs, side).ids) {
      const std::array<std::string, 2> parts{std::string(first(id)), std::string(last(id))};
      if (firsts.add(std::span(parts).first(1)) == lasts.add(std::span(parts).last(1))) continue;
      throw InputError(
          fmt::format("the pattern fits the ids in more than one way: the subject of {} may be {} or {}",
                      shown(id), shown(parts[0]), shown(parts[1])),
          {source},
          fmt::format("for the first, state {}; for the second, {}",
                      setting("subject_from", pattern.choosing(false)),
                      setting("subject_from", pattern.choosing(true))));
    }
  }
}

/// 0 if some id has none.
std::size_t count_subjects(std::span<const std::string> ids, const IdPart& part) {
  std::set<std::string_view> subjects;
  for (const std::string& id : ids) subjects.insert(part(id));
  return subjects.contains("") ? 0 : subjects.size();
}

/// The subject is a folder, or what stands before a separator, or the file's name up to the end of its first
/// number, as in `04201d12.jpg` and `S1001L01.jpg`.
std::vector<std::string> likely_patterns(const std::string& id) {
  std::vector<std::string> patterns{"{subject}/*", "*/{subject}/*", "{subject}_*", "*/{subject}_*",
                                    "{subject}-*", "*/{subject}-*", "{subject}.*"};
  const std::size_t name = id.rfind('/') + 1;
  const std::size_t end = id.find_first_not_of("0123456789", id.find_first_of("0123456789", name));
  if (end == std::string::npos || std::isalpha(static_cast<unsigned char>(id[end])) == 0) return patterns;
  const std::string start = name == 0 ? "{subject}" : "*/{subject}";
  patterns.insert(patterns.end(), {start + id[end] + '*', start + std::string(id.size() - end, '?')});
  return patterns;
}

}  // namespace

std::string pattern_advice(std::span<const std::string> ids) {
  constexpr std::size_t most_ids = 2000;
  constexpr std::size_t most_patterns = 3;
  if (ids.empty()) return "";
  ids = ids.first(std::min(ids.size(), most_ids));
  std::set<std::size_t> offered{0, 1, std::set(ids.begin(), ids.end()).size()};
  std::string advice;
  for (const std::string& text : likely_patterns(ids[0])) {
    const SubjectPattern pattern(text);
    const std::array counts{count_subjects(ids, pattern.part(false)),
                            count_subjects(ids, pattern.part(true))};
    for (const bool last : {false, true}) {
      if (offered.size() == 3 + most_patterns || !offered.insert(counts.at(last ? 1 : 0)).second) continue;
      const std::string subject = shown(pattern.part(last)(ids[0]));
      advice += advice.empty() ? fmt::format("if the subject of {} is {}, state ", shown(ids[0]), subject)
                               : fmt::format("; if it is {}, ", subject);
      advice += setting("subject_from", counts[0] == counts[1] ? text : pattern.choosing(last));
    }
  }
  return advice;
}

void take_subjects(Pairs& pairs, const std::string& pattern, const std::string& source, Notes& notes) {
  if (pattern.empty()) return;
  const SubjectPattern parsed(pattern);
  if (!pairs.has_sample_ids()) {
    throw InputError("`subject_from` takes subjects from sample ids, but these scores have none", {source},
                     "leave it out, or name the columns `probe_id` and `reference_id`, each as with " +
                         setting("names", "probe_id", "COLUMN"));
  }
  SideSubjects subjects = subjects_by(pairs, parsed.part(parsed.allows(true)));
  if (const std::string* id = id_without_subject(pairs, subjects)) {
    throw InputError(fmt::format("the id {} does not fit the pattern {}", shown(*id), shown(pattern)),
                     {source},
                     "`{subject}` stands for part of one name, `*` for any text and `?` for one character");
  }
  if (parsed.allows(true) && parsed.allows(false)) {
    const bool stated = !pairs.kinds.mated.empty();
    if (!stated) refuse_if_different(pairs, parsed, source);
    if (stated && !agree(pairs, subjects)) subjects = subjects_by(pairs, parsed.part(false));
  }
  add_once(notes.remarks,
           subjects_remark({&subjects, 1}, source, "the ids, by the pattern " + shown(pattern)));
  give_subjects(pairs, std::move(subjects));
}

void take_subjects(Samples& samples, const std::string& pattern, const std::string& source, Notes& notes) {
  if (pattern.empty()) return;
  const auto named = std::make_shared<Samples>(Samples{samples.count, samples.ids});
  Pairs pairs{named, named};
  take_subjects(pairs, pattern, source, notes);
  samples.subjects = pairs.probes->subjects;
}

}  // namespace matchbench
