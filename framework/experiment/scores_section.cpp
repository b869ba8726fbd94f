// Systems whose scores or ratings are in files, and `pairs.list`.
#include "experiment/scores_section.hpp"

#include "experiment/sections.hpp"

namespace matchbench {
namespace {

shape::Key format_key() {
  return {"format", shape::choice(score_formats()), "The format, where the content does not tell"};
}

shape::Key repeats_key() {
  return {"repeats", shape::choice({"keep"}), "`keep` counts each row of a repeated pair as an attempt"};
}

shape::Key column_names_key() {
  return {"names", shape::named(shape::text()),
          "Our name for a column, then the file's: {probe_id: image_a}"};
}

std::vector<shape::Key> score_list_keys() {
  return {{"mated", shape::path(), "A plain list of mated scores", shape::required},
          {"non_mated", shape::path(), "A plain list of non-mated scores", shape::required}};
}

Shape recorded_shape(std::vector<shape::Key> keys) {
  using namespace shape;
  keys.insert(keys.end(), {{"column", text(), "The column to read, where there are several"},
                           {"distance", flag(), "Whether lower scores mean more alike"},
                           {"failure", list(text()), "Values that mark a failed comparison"},
                           subject_from_key(),
                           repeats_key(),
                           format_key(),
                           column_names_key()});
  return record(std::move(keys));
}

/// The keys that a system and a pair list share.
ScoresRequest read_file_keys(const Node& node, const Node& file) {
  ScoresRequest request;
  request.file = file.text;
  request.format = node["format"].text;
  request.names = node["names"].texts_by_key();
  request.subject_from = node["subject_from"].text;
  request.keep_repeats = static_cast<bool>(node["repeats"]);
  request.where = node.key_where();
  return request;
}

}  // namespace

shape::Key subject_from_key() {
  return {"subject_from", shape::text(), "Where the subject is in each sample's id: '{subject}/*'"};
}

std::vector<Shape> recorded_system_shapes() {
  using namespace shape;
  return {
      recorded_shape(
          {{"scores", one_of({path(), record(score_list_keys())}), "A table or a matrix of scores", required},
           {"probes", path(), "The samples of a matrix's rows, in order"},
           {"references", path(), "The samples of a matrix's columns, in order"},
           {"truth", path(), "The trials, mask or true pairs that go with the scores"},
           {"templates", path(), "IJB's list of each image's template and medium; `scores` holds embeddings"},
           {"labels", choice({"samples", "subjects"}), "What a matrix's labels, or a table's ids, name"}}),
      recorded_shape(score_list_keys()),
      recorded_shape(
          {{"ratings", path(), "A table of people's ratings of pairs", required},
           {"scale", list(text(), 2), "The ratings, from surely different to surely same", required},
           {"same", list(text()), "The ratings that mean \"same\""}}),
  };
}

ScoresRequest read_recorded_system(const Node& system) {
  ScoresRequest request = read_file_keys(system, system[system["ratings"] ? "ratings" : "scores"]);
  const Node& lists = system["scores"] ? system["scores"] : system;
  request.mated = lists["mated"].text;
  request.non_mated = lists["non_mated"].text;
  request.column = system["column"].text;
  request.probes = system["probes"].text;
  request.references = system["references"].text;
  request.truth = system["truth"].text;
  request.templates = system["templates"].text;
  request.labels = system["labels"].text;
  request.failure = system["failure"].texts();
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
  const auto given = [&](const char* key, const auto& value) {
    if (!value.empty()) node.set(key, Node::of(value));
  };
  path(request.scale.empty() ? "scores" : "ratings", request.file);
  path("mated", request.mated);
  path("non_mated", request.non_mated);
  path("truth", request.truth);
  path("probes", request.probes);
  path("references", request.references);
  path("templates", request.templates);
  given("format", request.format);
  given("names", request.names);
  given("column", request.column);
  given("labels", request.labels);
  given("subject_from", request.subject_from);
  given("failure", request.failure);
  given("scale", request.scale);
  given("same", request.same);
  if (request.distance) node.set("distance", Node::of(*request.distance ? "true" : "false"));
  if (request.keep_repeats) node.set("repeats", Node::of("keep"));
  return node;
}

Shape pair_list_shape() {
  using namespace shape;
  return one_of({path(), record({{"file", path(), "A list of pairs", required},
                                 subject_from_key(),
                                 repeats_key(),
                                 format_key(),
                                 column_names_key()})});
}

ScoresRequest read_pair_list_request(const Node& node) {
  return read_file_keys(node, node.is_map() ? node["file"] : node);
}

}  // namespace matchbench
