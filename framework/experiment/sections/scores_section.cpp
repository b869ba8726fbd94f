// Systems whose scores or ratings are in files, and `pairs.list`.
#include "experiment/sections/scores_section.hpp"

#include <algorithm>

#include "experiment/sections/sections.hpp"
#include "experiment/tree.hpp"

namespace matchbench {
namespace {

/// `own`, and the keys that say how to read any file with a row for each pair.
Shape table_shape(std::vector<shape::Key> own) {
  using namespace shape;
  own.insert(
      own.end(),
      {{"format", choice(score_formats()), "The format, where the content does not tell"},
       {"names", named(text()),
        "Our name for a column, then the file's name or its number from 1: `{probe_id: image_a}`"},
       {"header", list(text()), "Names for the columns of a file that has none; `-` passes one over"},
       {"mated_if", named(list(text()), 1),
        "The column of truth, and its values for mated pairs: `{label: 0}`"},
       {"ignore", list(text()), "Columns that have no role, whatever they are called"},
       {"only", named(list(text())), "Reads only the rows with these values: `{model: alpha}`"},
       {"omit", named(list(text())), "Leaves out the rows with these values: `{label: -1}`"},
       {"conflicts", choice({"omit"}), "`omit` leaves out rows on which two sources of truth disagree"},
       {"attacks", choice({"non_mated"}),
        "`non_mated` counts attacks as non-mated pairs; by default they are left out\n"
        "An attack is a row whose truth is `spoof`, `attack` or `forgery`, whose real subject is bob's "
        "`attack`, or that has a value in a column such as `attack_type` or `is_spoof`. In a sample table, "
        "such a column leaves out all of that sample's pairs, unless the experiment itself uses the column."},
       {"repeats", choice({"keep"}), "`keep` counts each row of a repeated pair as an attempt"},
       {"labels", choice({"samples", "subjects", "per_side", "loose"}),
        "What a matrix's labels, or a table's ids, name\n"
        "With `per_side`, one id on both sides names two samples. With `loose`, a table's subjects "
        "`007`, `7.0` and `7` are one, as are `S1` and `s1`."},
       subject_from_key()});
  return record(std::move(own));
}

std::vector<shape::Key> score_list_keys() {
  return {{"mated", shape::path(), "A plain list of mated scores", shape::required},
          {"non_mated", shape::path(), "A plain list of non-mated scores", shape::required}};
}

Shape recorded_shape(std::vector<shape::Key> keys) {
  using namespace shape;
  keys.insert(keys.end(), {{"column", text(), "The column to read, where there are several"},
                           {"distance", flag(),
                            "Whether lower scores mean more alike\n"
                            "By default they do if the column's name has `distance`, `dist`, "
                            "`dissimilarity`, `euclidean` or `hamming` in it. Unless this is stated, an AUC "
                            "under 0.25, or under 0.45 by two standard errors, stops the run."},
                           {"failure", list(text(), 0),
                            "Values that mark a failed comparison\n"
                            "An empty cell, `NaN`, `NA`, `N/A`, `None` and `null` always do. `[]` says that "
                            "no number does, not even -1 or 9999."}});
  return table_shape(std::move(keys));
}

RowKeys::Values values_by_column(const Node& node) {
  RowKeys::Values values;
  for (const Node& item : node.items) values[item.key] = item.texts();
  return values;
}

ScoresRequest read_table_keys(const Node& node, const Node& file) {
  ScoresRequest request;
  request.file = file.text;
  request.format = node["format"].text;
  request.names = node["names"].texts_by_key();
  request.header = node["header"].texts();
  request.mated_if = values_by_column(node["mated_if"]);
  request.ignore = node["ignore"].texts();
  request.only = values_by_column(node["only"]);
  request.omit = values_by_column(node["omit"]);
  request.omit_conflicts = static_cast<bool>(node["conflicts"]);
  request.attacks_non_mated = static_cast<bool>(node["attacks"]);
  request.keep_repeats = static_cast<bool>(node["repeats"]);
  request.labels = node["labels"].text;
  request.subject_from = node["subject_from"].text;
  request.where = node.key_where();
  return request;
}

template <class Value>
void set_if_given(Node& node, const char* key, const Value& value) {
  if (!value.empty()) node.set(key, Node::of(value));
}

void set_if_given(Node& node, const char* key, const RowKeys::Values& values_by_column) {
  Node columns = Node::map();
  for (const auto& [column, values] : values_by_column)
    columns.set(column, values.size() == 1 ? Node::of(values[0]) : Node::of(values));
  if (!values_by_column.empty()) node.set(key, columns);
}

/// The keys that detection may fill in.
void set_reading_keys(Node& node, const ScoresRequest& request) {
  set_if_given(node, "format", request.format);
  set_if_given(node, "header", request.header);
  set_if_given(node, "names", request.names);
  set_if_given(node, "truth_header", request.truth_header);
  set_if_given(node, "truth_names", request.truth_names);
  set_if_given(node, "mated_if", request.mated_if);
  set_if_given(node, "column", request.column);
  if (request.distance) node.set("distance", Node::of(*request.distance ? "true" : "false"));
}

}  // namespace

shape::Key subject_from_key() {
  return {"subject_from", shape::text(),
          "Where the subject is in each sample's id: `'{subject}/*'`\n"
          "`{subject}` stands for part of one name, `*` for any text and `?` for one character. If the "
          "pattern fits in several ways, as `{subject}_*` fits `12_1_3.jpg`, the labels decide. Without "
          "labels, write `{subject:first}` for `12` or `{subject:last}` for `12_1`."};
}

std::vector<Shape> recorded_system_shapes() {
  using namespace shape;
  return {
      recorded_shape(
          {{"scores", one_of({path(), record(score_list_keys())}), "A table or a matrix of scores", required},
           {"probes", path(), "The samples of a matrix's rows, in order"},
           {"references", path(), "The samples of a matrix's columns, in order"},
           {"truth", path(), "The trials, labels, mask or true pairs that go with the scores"},
           {"truth_names", named(text()), "As `names`, for the file of truth"},
           {"truth_header", list(text()), "As `header`, for the file of truth"},
           {"templates", path(),
            "IJB's list of each image's template and medium; `scores` holds embeddings\n"
            "A template is the sum over its media of each medium's mean embedding, and a score is the cosine "
            "of two templates. Embeddings are not scaled to unit length before they are pooled."},
           {"detector_scores", path(),
            "With `templates`: each image's weight, as the last field of its line"},
           {"flipped", flag(),
            "With `templates`: each row goes on with the features of the mirrored image\n"
            "The two halves are then added. Unless this is stated, halves that are nearly the same stop the "
            "run."}}),
      recorded_shape(score_list_keys()),
      recorded_shape(
          {{"ratings", path(),
            "A table of people's ratings of pairs\n"
            "It is a score table with `rater` (or `participant`) and `rating` in place of `score`, and "
            "raters' attributes as `rater_X`. Pairs are named by their two ids or by `pair_id`, and take "
            "their truth and attributes from `pairs.list` or another system's table. An empty rating is a "
            "failure. A repeat needs the same rater, and mirrored pairs always count twice.",
            required},
           {"scale", list(text(), 2),
            "The ratings, from surely different to surely same\n"
            "Thresholds are ratings if the scale is numeric and in order, and otherwise positions from 1.",
            required},
           {"same", list(text()), "The last few ratings of the scale, which mean \"same\""}}),
  };
}

ScoresRequest read_recorded_system(const Node& system) {
  ScoresRequest request = read_table_keys(system, system[system["ratings"] ? "ratings" : "scores"]);
  const Node& lists = system["scores"] ? system["scores"] : system;
  request.mated = lists["mated"].text;
  request.non_mated = lists["non_mated"].text;
  request.column = system["column"].text;
  request.probes = system["probes"].text;
  request.references = system["references"].text;
  request.truth = system["truth"].text;
  request.truth_names = system["truth_names"].texts_by_key();
  request.truth_header = system["truth_header"].texts();
  request.templates = system["templates"].text;
  request.detector_scores = system["detector_scores"].text;
  request.flipped = system["flipped"].flag();
  if (request.templates.empty() && (request.flipped || !request.detector_scores.empty())) {
    throw InputError("`flipped` and `detector_scores` apply only to IJB's templates", system.where(),
                     "add `templates` (--templates for eval)");
  }
  request.failure = system["failure"].texts();
  request.no_failures = system["failure"] && request.failure.empty();
  request.distance = system["distance"].flag();
  request.scale = system["scale"].texts();
  request.same = system["same"].texts();
  return request;
}

Node recorded_system_node(const ScoresRequest& request) {
  Node node = Node::map();
  const auto path = [&](const char* key, const std::string& file) {
    if (!file.empty()) node.set(key, Node::path(file));
  };
  path(request.scale.empty() ? "scores" : "ratings", request.file);
  path("mated", request.mated);
  path("non_mated", request.non_mated);
  path("truth", request.truth);
  path("probes", request.probes);
  path("references", request.references);
  path("templates", request.templates);
  path("detector_scores", request.detector_scores);
  if (request.flipped) node.set("flipped", Node::of(*request.flipped ? "true" : "false"));
  set_reading_keys(node, request);
  set_if_given(node, "ignore", request.ignore);
  set_if_given(node, "only", request.only);
  set_if_given(node, "omit", request.omit);
  set_if_given(node, "labels", request.labels);
  set_if_given(node, "subject_from", request.subject_from);
  set_if_given(node, "scale", request.scale);
  set_if_given(node, "same", request.same);
  if (request.no_failures || !request.failure.empty()) node.set("failure", Node::of(request.failure));
  if (request.omit_conflicts) node.set("conflicts", Node::of("omit"));
  if (request.attacks_non_mated) node.set("attacks", Node::of("non_mated"));
  if (request.keep_repeats) node.set("repeats", Node::of("keep"));
  return node;
}

Node pair_list_node(const ScoresRequest& request) {
  Node node = recorded_system_node(request);
  node.items[0].key = "file";
  return node;
}

Shape pair_list_shape() {
  using namespace shape;
  return one_of({path(), table_shape({{"file", path(), "A list of pairs", required}})});
}

ScoresRequest read_pair_list_request(const Node& node) {
  return read_table_keys(node, node.is_map() ? node["file"] : node);
}

std::string resolved_as_read(Node root, const InputContext& inputs) {
  const auto item = [](Node& map, std::string_view key) -> Node& {
    return *std::ranges::find(map.items, key, &Node::key);
  };
  for (const auto& [name, request] : inputs.systems_as_read)
    set_reading_keys(item(item(root, "systems"), name), request);
  if (const Node& typed = root["pairs"]["list"]) {
    Node list = typed.is_map() ? typed : Node::map().set("file", typed);
    set_reading_keys(list, inputs.list_as_read);
    if (list.items.size() > 1) item(root, "pairs").set("list", list);
  }
  return emit_yaml(root);
}

}  // namespace matchbench
