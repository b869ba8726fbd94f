#include "cli/eval_experiment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "dataset/words.hpp"
#include "experiment/yaml.hpp"
#include "formats/detection/survey.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

struct EvalSystem {
  std::vector<std::string> names;  ///< The shortest first, for when two systems would share one.
  std::string comment;
  std::vector<std::string> keys;
  bool beside_distances = false;  ///< Other columns of its table are called distances, and it is not.
};

std::string path_key(std::string_view key, const std::string& path) {
  return fmt::format("{}: {}", key, yaml_path(std::filesystem::absolute(path).string()));
}

std::string flow_list(std::vector<std::string> texts) {
  for (auto& text : texts) text = yaml_text(text);
  return '[' + join(texts, ", ") + ']';
}

/// Users' text must not end the comment or upset the parser.
std::string comment_text(std::string text) {
  const bool valid = is_utf8(text);
  std::ranges::replace_if(
      text, [&](unsigned char byte) { return byte < ' ' || byte == 0x7F || (byte > 0x7F && !valid); }, '?');
  return text;
}

/// Each `--by` as the attributes that it crosses.
std::vector<std::vector<std::string>> groupings_by(const Arguments& arguments) {
  std::vector<std::vector<std::string>> groupings;
  for (const auto& typed : arguments.all("--by")) {
    std::vector<std::string> grouping;
    for (std::size_t start = 0; start <= typed.size();) {
      const std::size_t end = std::min(typed.find(',', start), typed.size());
      grouping.emplace_back(trimmed(std::string_view(typed).substr(start, end - start)));
      start = end + 1;
    }
    if (std::ranges::count(groupings, grouping) == 0) groupings.push_back(std::move(grouping));
  }
  return groupings;
}

/// One spelling for each rate: `1e-3`, `2.5e-1`, `0`.
std::string rate_name(const std::string& typed) {
  const auto rate = mb::parse_rate(typed);
  if (!rate)
    throw InputError(fmt::format("`--fmr` takes a rate from 0 to 1, not {}", shown(typed)), {},
                     "write it like 0.001 or 1e-3");
  std::string digits = std::to_string(rate->numerator);
  const std::size_t power = std::to_string(rate->denominator).size() - digits.size();
  if (power == 0) return digits;
  if (digits.size() > 1) digits.insert(1, ".");
  return fmt::format("{}e-{}", digits, power);
}

std::string metrics_text(const Arguments& arguments) {
  if (!arguments.has("--fmr")) {
    return "# The metrics are the defaults: AUC, EER, and FNMR at each power of ten of FMR that the pairs "
           "resolve.\n"
           "# To choose your own:\n"
           "# metrics:\n"
           "#   fnmr_at_1e-3: {metric: fnmr_at_fmr, options: {fmr: 1e-3}}\n";
  }
  std::string text = "metrics:\n  auc: {metric: auc}\n  eer: {metric: eer}\n";
  if (arguments.has("--by"))
    text += "  # One threshold for everyone, as deployed; `_per_cohort` gives each cohort its own.\n";
  std::set<std::string> seen;
  for (const auto& typed : arguments.all("--fmr")) {
    const std::string rate = rate_name(typed);
    if (!seen.insert(rate).second) continue;
    text += fmt::format("  fnmr_at_{0}: {{metric: fnmr_at_fmr, options: {{fmr: {0}}}}}\n", rate);
    if (!arguments.has("--by")) continue;
    text += fmt::format(
        "  fnmr_at_{0}_per_cohort: {{metric: fnmr_at_fmr, options: {{fmr: {0}}}, threshold_from: cohort}}\n",
        rate);
  }
  return text;
}

/// Whether a file's name says that its scores are mated, as `genuine.txt` and `exp1_false.txt` do.
std::optional<bool> class_in_name(const std::string& name) {
  std::optional<bool> mated;
  const std::string words = snake_case(name) + '_';
  for (std::size_t start = 0, end = 0; (end = words.find('_', start)) != std::string::npos; start = end + 1) {
    std::string word = words.substr(start, end - start);
    if (word.ends_with('s')) word.pop_back();
    const auto said = word == "non" || word == "not" ? false
                      : word.size() > 2              ? parse_truth(word)
                                                     : std::nullopt;
    if (said) mated = *said && mated.value_or(true);
  }
  return mated;
}

bool is_called_distance(const std::string& column) {
  const std::string words = '_' + snake_case(column) + '_';
  return words.find("_distance") != std::string::npos || words.find("_dist_") != std::string::npos;
}

EvalSystem two_lists(const EvalFile& mated, const EvalFile& non_mated) {
  return {{mated.name},
          "two lists of scores",
          {path_key("mated", mated.path), path_key("non_mated", non_mated.path)}};
}

class SystemFinder {
 public:
  explicit SystemFinder(const Arguments& arguments)
      : arguments_(arguments), truth_(arguments.text("--truth")) {
    for (const auto& grouping : groupings_by(arguments)) {
      for (const auto& name : grouping)
        attributes_.push_back(name.starts_with("probe.") || name.starts_with("reference.")
                                  ? name.substr(name.find('.') + 1)
                                  : name);
    }
  }

  std::vector<EvalSystem> find(std::vector<EvalFile> files) {
    std::vector<Survey> surveys;
    for (const auto& file : files) surveys.push_back(look_at(file, files.size() > 1 && truth_.empty()));
    if (std::ranges::count(surveys, Survey::truth, &Survey::holds) > 1) {
      std::ranges::transform(files, surveys.begin(), [&](const auto& file) { return look_at(file, false); });
    }
    if (const auto found = std::ranges::find(surveys, Survey::truth, &Survey::holds);
        found != surveys.end()) {
      const auto file = files.begin() + (found - surveys.begin());
      truth_ = file->path;
      files.erase(file);
      surveys.erase(found);
    }
    if (truth_.empty() && files.size() == 2 &&
        std::ranges::count(surveys, Survey::values, &Survey::holds) == 2)
      return {by_their_names(files)};
    std::vector<EvalSystem> systems;
    for (std::size_t i = 0; i < files.size(); ++i) add(files[i], surveys[i], systems);
    return systems;
  }

 private:
  Survey look_at(const EvalFile& file, bool company) const {
    const ScoresRequest request{.file = file.path,
                                .format = arguments_.text("--format"),
                                .column = arguments_.has("--column") ? arguments_.all("--column")[0] : "",
                                .probes = arguments_.text("--probes"),
                                .truth = truth_,
                                .failure = arguments_.all("--failure")};
    return survey(request, attributes_, company);
  }

  static EvalSystem by_their_names(const std::vector<EvalFile>& files) {
    const auto first = class_in_name(files[0].name);
    const auto second = class_in_name(files[1].name);
    if (first && second && first != second)
      return *first ? two_lists(files[0], files[1]) : two_lists(files[1], files[0]);
    throw InputError("these are two lists of scores, but their names do not say which is mated", {},
                     "name them with `--mated FILE --non-mated FILE`");
  }

  void add(const EvalFile& file, const Survey& found, std::vector<EvalSystem>& systems) const {
    const std::string folder =
        std::filesystem::absolute(file.path).lexically_normal().parent_path().filename().string();
    const std::string whole = std::filesystem::path(file.path).filename().string();
    EvalSystem system{{file.name, folder + '/' + file.name, whole, file.path},
                      found.description,
                      {path_key("scores", file.path)}};
    if (!truth_.empty()) system.keys.push_back(path_key("truth", truth_));
    for (const std::string key : {"probes", "references", "templates"}) {
      if (arguments_.has("--" + key)) system.keys.push_back(path_key(key, arguments_.text("--" + key)));
    }
    const auto columns = arguments_.has("--column") ? arguments_.all("--column") : found.columns;
    if (!found.passed_over.empty() && !arguments_.has("--column")) {
      log(LogLevel::info, fmt::format("not taken as scores in `{}`: {} (`--column` chooses)", whole,
                                      join(found.passed_over, ", ")));
    }
    if (columns.empty()) systems.push_back(system);
    const bool some_are_distances = std::ranges::any_of(columns, is_called_distance);
    for (const auto& column : columns) {
      EvalSystem& each = systems.emplace_back(system);
      each.keys.push_back("column: " + yaml_text(column));
      each.beside_distances = some_are_distances && !is_called_distance(column);
      if (&column != columns.data()) each.comment.clear();
      if (columns.size() == 1) continue;
      for (auto& name : each.names) name += '/' + column;
      each.names.insert(each.names.begin(), column);
    }
  }

  const Arguments& arguments_;
  std::string truth_;
  std::vector<std::string> attributes_;
};

/// The shortest of a system's names that no other system may have.
const std::string& own_name(const EvalSystem& system, const std::vector<EvalSystem>& all) {
  for (const auto& name : system.names) {
    const auto shares = [&](const EvalSystem& other) { return std::ranges::count(other.names, name) != 0; };
    if (std::ranges::count_if(all, shares) == 1) return name;
  }
  throw InputError(fmt::format("{} is given twice", shown(system.names.back())));
}

std::string systems_text(const std::vector<EvalFile>& files, const Arguments& arguments) {
  std::vector<EvalSystem> systems = SystemFinder(arguments).find(files);
  if (arguments.has("--mated")) {
    systems.push_back(two_lists({arguments.text("--mated"), stem_of(arguments.text("--mated"))},
                                {arguments.text("--non-mated")}));
  }
  std::string text = "systems:\n";
  for (auto& system : systems) {
    for (const std::string key : {"format", "labels", "repeats"}) {
      if (arguments.has("--" + key) && system.keys[0].starts_with("scores"))
        system.keys.push_back(key + ": " + yaml_text(arguments.text("--" + key)));
    }
    if (arguments.has("--distance") && !system.beside_distances) system.keys.emplace_back("distance: true");
    if (arguments.has("--failure"))
      system.keys.push_back("failure: " + flow_list(arguments.all("--failure")));
    if (!system.comment.empty()) text += fmt::format("  # Read as {}.\n", comment_text(system.comment));
    text += fmt::format("  {}:\n    {}\n", yaml_text(own_name(system, systems)), join(system.keys, "\n    "));
  }
  return text;
}

}  // namespace

std::string stem_of(const std::string& path) {
  std::filesystem::path name = path;
  if (name.extension() == ".gz" || name.extension() == ".zst") name = name.stem();
  return name.stem().string();
}

std::string eval_experiment(const std::vector<EvalFile>& files, const Arguments& arguments) {
  std::vector<std::string> sections{
      "# Written by `matchbench eval`. `matchbench run` on this file gives the same figures.\n"};
  if (const std::string table = arguments.text("--samples"); !table.empty()) {
    sections.push_back(path_key(names_samples(table) ? "samples" : "subjects", table) + '\n');
  }
  sections.push_back(systems_text(files, arguments));
  std::vector<std::string> groupings;
  for (const auto& grouping : groupings_by(arguments))
    groupings.push_back(grouping.size() == 1 ? yaml_text(grouping[0]) : flow_list(grouping));
  sections.push_back(
      groupings.empty()
          ? "# To compare groups of people, name attributes:\n# cohorts: [race, [race, sex]]\n"
          : fmt::format("# `all` is always reported too.\ncohorts: [{}]\n", join(groupings, ", ")));
  sections.push_back(metrics_text(arguments));
  return join(sections, "\n");
}

}  // namespace matchbench
