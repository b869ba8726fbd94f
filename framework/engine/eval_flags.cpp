#include "engine/eval_flags.hpp"

#include <fmt/core.h>

#include <map>
#include <string>

#include "base/text.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

/// Each `NAME=VALUE` of a flag.
RowKeys::Values values_by_name(const Arguments& typed, const std::string& flag) {
  RowKeys::Values values;
  for (const auto& text : typed.all(flag)) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("`{}` takes NAME=VALUE, not {}", flag, shown(text)));
    values[text.substr(0, equals)].push_back(text.substr(equals + 1));
  }
  return values;
}

std::map<std::string, std::string> value_by_name(const Arguments& typed, const std::string& flag) {
  std::map<std::string, std::string> values;
  for (const auto& [name, all] : values_by_name(typed, flag)) values[name] = all.back();
  return values;
}

std::vector<std::string> comma_list(const Arguments& typed, const std::string& flag) {
  return typed.has(flag) ? split_at_commas(typed.text(flag)) : std::vector<std::string>();
}

/// Whether a flag that takes only `word` is given.
bool has_word(const Arguments& typed, const std::string& flag, const std::string& word) {
  if (typed.text(flag, word) != word) throw InputError(fmt::format("`{}` takes only `{}`", flag, word));
  return typed.has(flag);
}

void apply_reading_flags(const Arguments& typed, EvalRequest& request) {
  if (typed.has("--distance") && typed.has("--similarity"))
    throw InputError("`--distance` and `--similarity` contradict each other");
  request.columns = typed.all("--column");
  request.systems_from = typed.all("--systems-from");
  ScoresRequest& system = request.system;
  if (typed.has("--distance") || typed.has("--similarity")) system.distance = typed.has("--distance");
  system.failure = typed.all("--failure");
  system.no_failures = typed.has("--no-failure");
  system.subject_from = typed.text("--subject-from");
  system.names = value_by_name(typed, "--names");
  system.header = comma_list(typed, "--header");
  system.truth_names = value_by_name(typed, "--truth-names");
  system.truth_header = comma_list(typed, "--truth-header");
  system.mated_if = values_by_name(typed, "--mated-if");
  system.ignore = typed.all("--ignore");
  system.only = values_by_name(typed, "--only");
  system.omit = values_by_name(typed, "--omit");
  system.omit_conflicts = has_word(typed, "--conflicts", "omit");
  system.attacks_non_mated = has_word(typed, "--attacks", "non_mated");
  system.keep_repeats = has_word(typed, "--repeats", "keep");
  system.labels = typed.text("--labels");
  system.format = typed.text("--format");
  for (const std::string key : {"placeholders", "instances"}) {
    if (typed.has("--" + key)) request.keys.set(key, Node::of(typed.text("--" + key)));
  }
  if (typed.has("--allow-chance")) request.keys.set("allow_chance", Node::of("true"));
}

}  // namespace

std::vector<Parameter> with_reading_flags(std::vector<Parameter> own) {
  constexpr auto many = Parameter::any_number;
  own.insert(
      own.end(),
      {
          {"--distance", "", "Lower scores mean more alike; embeddings are compared by Euclidean distance"},
          {"--similarity", "", "Higher scores mean more alike, whatever their column is called"},
          {"--column", "NAME", "A column of scores (default: all that look like scores)", many},
          {"--systems-from", "COLUMN", "Make a system of each value of this column", many},
          {"--failure", "VALUE", "A score that marks a failed comparison", many},
          {"--no-failure", "", "No score marks a failed comparison, not even -1 or 9999"},
          {"--subject-from", "PATTERN", "Where the subject is in each sample's id, such as '{subject}/*'"},
          {"--names", "OURS=THEIRS", "What the file calls a column, such as probe_id=left or subject=code",
           many},
          {"--header", "NAMES",
           "The columns of a file with no header, such as probe_id,reference_id,-,score"},
          {"--truth-names", "OURS=THEIRS", "As --names, for the file of truth", many},
          {"--truth-header", "NAMES", "As --header, for the file of truth"},
          {"--mated-if", "COLUMN=VALUE", "The column of truth, and a value that it has for mated pairs",
           many},
          {"--ignore", "COLUMN", "Give this column no role, whatever it is called", many},
          {"--only", "COLUMN=VALUE", "Read only such rows", many},
          {"--omit", "COLUMN=VALUE", "Leave out such rows", many},
          {"--conflicts", "omit", "Leave out the rows on which two sources of truth disagree"},
          {"--attacks", "non_mated", "Count attacks as non-mated pairs, and do not leave them out"},
          {"--repeats", "keep", "Count each row of a repeated pair as an attempt"},
          {"--labels", "samples|subjects|per_side|loose",
           "What ids and labels name; `per_side` tells probes' ids from references', and `loose` takes "
           "subject 007 for 7"},
          {"--placeholders", "distinct|same", "Whether the samples of -1 or `unknown` are of one person"},
          {"--instances", "distinct|same", "Whether a person's eyes or fingers are one subject"},
          {"--allow-chance", "", "Go on if files that are joined by position give figures at chance"},
          {"--format", "NAME", "One of " + join(score_formats(), ", ") + " (default: by content)"},
      });
  return own;
}

EvalRequest eval_request(const Arguments& typed,
                         const std::function<std::string(const std::string&)>& readable) {
  if (typed.has("--mated") != typed.has("--non-mated"))
    throw InputError("`--mated` and `--non-mated` go together");
  if (!typed.has("FILE") && !typed.has("--mated") && !typed.has("--probes")) {
    throw InputError("there is no file to evaluate", {}, "name a file of scores, or `-` for standard input");
  }
  const auto file = [&](const char* flag) { return typed.has(flag) ? readable(typed.text(flag)) : ""; };
  EvalRequest request{.samples = file("--samples"),
                      .by = typed.all("--by"),
                      .fmrs = typed.all("--fmr"),
                      .requirements = typed.all("--require")};
  for (const auto& path : typed.all("FILE"))
    request.files.push_back({readable(path), path == "-" ? "stdin" : stem_of(path)});
  request.embeddings = typed.has("--embeddings");
  ScoresRequest& system = request.system;
  system.mated = file("--mated");
  system.non_mated = file("--non-mated");
  system.truth = file("--truth");
  system.probes = file("--probes");
  system.references = file("--references");
  system.templates = file("--templates");
  system.detector_scores = file("--detector-scores");
  if (typed.has("--flipped") || typed.has("--not-flipped")) system.flipped = typed.has("--flipped");
  apply_reading_flags(typed, request);
  return request;
}

}  // namespace matchbench
