#include "engine/eval_systems.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/input_path.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "dataset/notes.hpp"
#include "dataset/words.hpp"
#include "experiment/sections/scores_section.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/first_look.hpp"

namespace matchbench {
namespace {

struct EvalSystem {
  std::vector<std::string> names;  ///< The shortest first, for when two systems would share one.
  Node keys;
};

/// The names of one part of a file.
std::vector<std::string> names_with(std::vector<std::string> names, const std::string& part) {
  for (auto& name : names) name += '/' + part;
  if (!part.empty()) names.insert(names.begin(), part);
  return names;
}

/// By the name of its sheet or array, or else by its own.
std::optional<bool> class_of(const EvalFile& file) {
  const std::string part = InputPath(file.path).part;
  return class_in_name(part.empty() ? file.name : part);
}

class SystemFinder {
 public:
  SystemFinder(const EvalRequest& request, const std::vector<std::string>& attributes)
      : request_(request), attributes_(attributes), shared_(request.system) {
    shared_.mated = shared_.non_mated = "";
    if (!request.samples.empty())
      std::erase_if(shared_.names, [](const auto& entry) { return is_sample_role(entry.first); });
  }

  std::vector<EvalSystem> find() {
    std::vector<EvalFile> files = request_.files;
    // As advised, these flags may say what files that are also listed are.
    std::erase_if(files, [&](const EvalFile& file) {
      return file.path == request_.system.mated || file.path == request_.system.non_mated;
    });
    std::vector<FirstLook> looks;
    for (const auto& file : files) looks.push_back(look_at(file, files.size() > 1 && shared_.truth.empty()));
    if (std::ranges::count(looks, FirstLook::truth, &FirstLook::holds) > 1) {
      std::ranges::transform(files, looks.begin(), [&](const auto& file) { return look_at(file, false); });
    }
    if (const auto found = std::ranges::find(looks, FirstLook::truth, &FirstLook::holds);
        found != looks.end()) {
      const auto file = files.begin() + (found - looks.begin());
      shared_.truth = file->path;
      files.erase(file);
      looks.erase(found);
    }
    if (shared_.truth.empty() && are_two_lists(files, looks)) {
      add_by_their_names(files);
    } else {
      for (std::size_t i = 0; i < files.size(); ++i) add(files[i], looks[i]);
    }
    if (const std::string& mated = request_.system.mated; !mated.empty())
      add_two_lists({mated, stem_of(mated)}, request_.system.non_mated);
    return std::move(systems_);
  }

 private:
  FirstLook look_at(const EvalFile& file, bool company) const {
    ScoresRequest request = shared_;
    request.file = file.path;
    if (!request_.columns.empty()) request.column = request_.columns[0];
    return first_look(request, {attributes_, request_.systems_from, !request_.samples.empty(), company});
  }

  /// Scores of named pairs are two lists only if the files' names say so, and nothing else gives their truth.
  static bool are_two_lists(const std::vector<EvalFile>& files, const std::vector<FirstLook>& looks) {
    if (files.size() < 2 || std::ranges::count(looks, FirstLook::scores, &FirstLook::holds) != 0)
      return false;
    if (std::ranges::count(looks, FirstLook::values, &FirstLook::holds) == std::ssize(files)) return true;
    if (files.size() > 2) return false;
    const auto first = class_of(files[0]);
    const auto second = class_of(files[1]);
    return first && second && first != second;
  }

  void add_two_lists(const EvalFile& mated, const std::string& non_mated) {
    const ScoresRequest lists{.mated = mated.path,
                              .non_mated = non_mated,
                              .format = shared_.format,
                              .column = request_.columns.empty() ? "" : request_.columns[0],
                              .failure = shared_.failure,
                              .no_failures = shared_.no_failures,
                              .distance = shared_.distance};
    systems_.push_back({{mated.name}, recorded_system_node(lists)});
  }

  void add_by_their_names(const std::vector<EvalFile>& files) {
    const auto of_class = [&](bool mated) {
      const auto found =
          std::ranges::find_if(files, [&](const EvalFile& file) { return class_of(file) == mated; });
      return found == files.end() ? nullptr : &*found;
    };
    const EvalFile* mated = of_class(true);
    const EvalFile* others = of_class(false);
    if (files.size() == 2 && mated != nullptr && others != nullptr)
      return add_two_lists(*mated, others->path);
    const auto flags = [](const EvalFile& first, const EvalFile& second) {
      return fmt::format("(`{} {}`)", as_flag("mated", first.path), as_flag("non_mated", second.path));
    };
    if (files.size() == 2) {
      throw InputError("these are two lists of scores, but their names do not say which is mated", {},
                       fmt::format("say that it is the first {} or the second {}", flags(files[0], files[1]),
                                   flags(files[1], files[0])));
    }
    throw InputError(
        fmt::format("these are {} lists of scores, and nothing says which pairs are mated", files.size()), {},
        mated != nullptr && others != nullptr
            ? fmt::format("evaluate two at a time, as with `matchbench eval {} {}`", in_shell(mated->path),
                          in_shell(others->path))
            : "name their pairs or labels (`--truth FILE`), or evaluate one mated and one non-mated list at "
              "a time");
  }

  void add(const EvalFile& file, const FirstLook& found) {
    const std::string folder =
        std::filesystem::path(absolute_input(file.path)).lexically_normal().parent_path().filename().string();
    const std::string whole = std::filesystem::path(file.path).filename().string();
    const std::vector<std::string> names{file.name, folder + '/' + file.name, whole, file.path};
    ScoresRequest system = shared_;
    system.file = file.path;
    const auto& columns = request_.columns.empty() ? found.columns : request_.columns;
    if (!found.passed_over.empty() && request_.columns.empty()) {
      log(LogLevel::info, fmt::format("not taken as scores in `{}`: {} (`--column` chooses)", whole,
                                      join(found.passed_over, ", ")));
    }
    if (found.stacked.empty()) add_columns(system, columns, names);
    for (const auto& values : found.stacked) {
      std::vector<std::string> parts;
      for (const auto& [column, value] : values) system.only[column] = {parts.emplace_back(value)};
      add_columns(system, columns, names_with(names, join(parts, "/")));
    }
  }

  void add_columns(ScoresRequest system, const std::vector<std::string>& columns,
                   const std::vector<std::string>& names) {
    if (columns.empty()) systems_.push_back({names, recorded_system_node(system)});
    // Beside a column that is called a distance, `--distance` is not meant for the others.
    const bool mixed =
        shared_.distance == true && std::ranges::any_of(columns, [](const auto& column) {
          return is_distance_name(column) && name_key(column).find("dist") != std::string::npos;
        });
    for (const auto& column : columns) {
      system.column = column;
      system.distance = mixed && !is_distance_name(column) ? std::nullopt : shared_.distance;
      systems_.push_back(
          {columns.size() == 1 ? names : names_with(names, column), recorded_system_node(system)});
    }
  }

  const EvalRequest& request_;
  const std::vector<std::string>& attributes_;
  ScoresRequest shared_;
  std::vector<EvalSystem> systems_;
};

/// The shortest of a system's names that no other system may have.
const std::string& own_name(const EvalSystem& system, const std::vector<EvalSystem>& all) {
  for (const auto& name : system.names) {
    const auto shares = [&](const EvalSystem& other) { return std::ranges::count(other.names, name) != 0; };
    if (std::ranges::count_if(all, shares) == 1) return name;
  }
  throw InputError(fmt::format("{} is given twice", shown(system.names.back())));
}

}  // namespace

bool is_sample_role(std::string_view name) { return name == "id" || name == "subject" || name == "path"; }

Node eval_systems(const EvalRequest& request, const std::vector<std::string>& attributes) {
  const auto systems = SystemFinder(request, attributes).find();
  Node node = Node::map();
  for (const auto& system : systems) node.set(own_name(system, systems), system.keys);
  return node;
}

}  // namespace matchbench
