#include "engine/eval_embeddings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/log.hpp"
#include "base/text.hpp"
#include "experiment/sections/scores_section.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/containers/containers.hpp"
#include "formats/context.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/embeddings/embedding_file.hpp"
#include "formats/embeddings/outline.hpp"
#include "formats/embeddings/vector_columns.hpp"

namespace matchbench {
namespace {

/// The first of `words` that is in the name of one of the arrays.
std::string word_in(const Arrays& arrays, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find_if(words, [&](std::string_view word) {
    return std::ranges::any_of(arrays, [&](const Array& array) { return is_in_part(array.name, word); });
  });
  return std::string(found == words.end() ? "" : *found);
}

/// The only array that is named for this class, or null. Among many, it might be a mask, unless its name
/// speaks of scores or it is no column of a table.
const Array* list_of_class(const FileBytes& file, bool mated) {
  const Arrays& arrays = file.arrays();
  const auto fits = [&](const Array& array) {
    const bool is_no_mask = array.values.kind == 'f' && file.bytes().empty();
    const bool is_list =
        length_of(array) > 1 && (is_called_scores(array.name) || (is_class_word(array.name) && is_no_mask));
    return class_in_name(array.name) == mated && (arrays.size() == 2 || is_list);
  };
  return std::ranges::count_if(arrays, fits) == 1 ? &*std::ranges::find_if(arrays, fits) : nullptr;
}

/// The files of one system: one, or the probes' and the references'.
using Files = std::vector<EvalFile>;

bool is_probes_and_references(const EvalRequest& request, const std::vector<Outline>& outlines) {
  if (outlines.size() != 2 || request.system.probes.empty() || outlines[0].columns != outlines[1].columns)
    return false;
  // Two systems' scores would both have a column for each reference.
  return request.embeddings || outlines[0].rows != outlines[1].rows ||
         (outlines[0].may_be_embeddings() && outlines[0].columns != samples_in(request.system.references));
}

bool is_one_set(const EvalRequest& request, const Outline& outline) {
  if (request.embeddings) return true;
  if (!request.system.probes.empty() || !request.system.format.empty() || !request.columns.empty())
    return false;
  return holds_embeddings(outline, request.samples);
}

Node matcher_of(const Files& files, const EvalRequest& request) {
  Node options = Node::map().set("file", Node::path(files[0].path));
  if (files.size() > 1) options.set("references", Node::path(files[1].path));
  if (request.system.distance.value_or(false)) options.set("measure", Node::of("euclidean"));
  log(LogLevel::info, fmt::format("{}{} read as embeddings, and compared by {}.", shown_file(files[0].path),
                                  files.size() > 1 ? " and " + shown_file(files[1].path) + " are" : " is",
                                  request.system.distance.value_or(false) ? "Euclidean distance" : "cosine"));
  return Node::map().set("matcher", Node::of("embeddings")).set("options", options);
}

/// Sets `samples`, and `subjects` if the request's table only adds to the labels that `first` has itself.
void set_samples(Node& root, const EvalRequest& request, const EvalFile& first, bool sides) {
  const ScoresRequest& system = request.system;
  const bool own = !sides && (request.samples.empty() || adds_to_subjects(request.samples, first.path));
  Node samples = Node::map();
  if (sides) {
    samples.set("probes", Node::path(system.probes)).set("references", Node::path(system.references));
  } else {
    samples.set("table", Node::path(own ? first.path : request.samples));
  }
  if (!system.subject_from.empty()) samples.set("subject_from", Node::of(system.subject_from));
  root.set("samples", samples);
  if ((own || sides) && !request.samples.empty()) root.set("subjects", Node::path(request.samples));
}

/// As in `eval X.npy y.npy`.
bool is_matrix_with_labels(const EvalRequest& request) {
  if (request.files.size() != 2 || !request.samples.empty() || !is_unlabelled_matrix(request)) return false;
  const Outline first = outline_of(request.files[0].path);
  return first.file->is_array() && !is_narrow_table(first.file->arrays()[0]) &&
         matrices_in(FileBytes(request.files[1].path, {}, true)).empty() &&
         samples_in(request.files[1].path) == first.rows;
}

}  // namespace

EvalRequest with_arrays_apart(EvalRequest request) {
  if (is_matrix_with_labels(request)) {
    request.samples = request.files[1].path;
    request.files.pop_back();
  }
  if (request.files.size() != 1) return request;
  const std::string path = request.files[0].path;
  if (!InputPath(path).part.empty()) return request;
  const FileBytes file(path, {}, true);
  const Arrays& arrays = file.arrays();
  if (arrays.size() < 2) return request;
  const auto part = [&](const std::string& name) { return path + '#' + name; };
  const auto matrices = matrices_in(file);
  ScoresRequest& system = request.system;
  const std::string probes = word_in(arrays, {"probe", "probes", "query", "queries", "q"});
  const std::string references =
      word_in(arrays, {"reference", "references", "ref", "gallery", "enrol", "enroll", "g"});

  if (matrices.empty()) {
    const Array* mated = list_of_class(file, true);
    const Array* non_mated = list_of_class(file, false);
    if (mated == nullptr || non_mated == nullptr) return request;
    system.mated = part(mated->name);
    system.non_mated = part(non_mated->name);
    request.files.clear();
  } else if (!probes.empty() && !references.empty() && system.probes.empty()) {
    system.probes = part(probes);
    system.references = part(references);
    if (matrices.size() == 1) request.files[0].path = part(matrices[0]->name);
    if (matrices.size() > 1) request.files = {{system.probes, request.files[0].name}, {system.references}};
    request.embeddings = matrices.size() > 1;
  } else if (matrices.size() == 1 && !request.embeddings && is_called_scores(matrices[0]->name)) {
    request.files[0].path = part(matrices[0]->name);
    if (request.samples.empty()) request.samples = path;
  } else if (request.samples.empty()) {
    refuse_embeddings_of_pairs(file);
  }
  return request;
}

std::optional<Node> embeddings_experiment(const EvalRequest& request) {
  const ScoresRequest& system = request.system;
  if (!system.templates.empty() || !system.mated.empty()) return std::nullopt;
  if (system.probes.empty() != system.references.empty())
    throw InputError("`--probes` and `--references` go together", {}, "name both, even if they are one file");
  std::vector<Outline> outlines;
  for (const auto& file : request.files) outlines.push_back(outline_of(file.path));
  std::vector<Files> systems;
  if (request.files.empty()) {
    systems = {{{system.probes, stem_of(system.probes)}, {system.references}}};
  } else if (is_probes_and_references(request, outlines)) {
    systems = {request.files};
  } else if (std::ranges::all_of(outlines, [&](const Outline& each) { return is_one_set(request, each); })) {
    for (const auto& file : request.files) systems.push_back({file});
  } else {
    return std::nullopt;
  }

  Node root = Node::map();
  set_samples(root, request, systems[0][0], !system.probes.empty());
  if (!system.truth.empty())
    root.set("pairs", Node::map().set("list", pair_list_node(truth_request(system))));
  Node matchers = Node::map();
  for (const Files& files : systems) {
    const bool shared = std::ranges::count(request.files, files[0].name, &EvalFile::name) > 1;
    matchers.set(shared ? files[0].path : files[0].name, matcher_of(files, request));
  }
  return root.set("systems", matchers);
}

bool is_unlabelled_matrix(const EvalRequest& request) {
  if (request.files.empty() || !request.system.probes.empty() || !request.system.templates.empty())
    return false;
  return !matrices_in(FileBytes(request.files[0].path, {}, true)).empty();
}

}  // namespace matchbench
