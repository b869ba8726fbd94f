// `samples`, `subjects` and `bands`.
#include "experiment/sections/scores_section.hpp"
#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

Banding read_banding(const Node& node) {
  const auto edges = node["edges"].list();
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i].value <= edges[i - 1].value) throw InputError("`edges` must rise", edges[i].where());
  }
  return {node.key, read_attribute(node["of"]), node["edges"].numbers()};
}

}  // namespace

Shape samples_shape() {
  using namespace shape;
  const Key names{"names", named(text()),
                  "Our name for a column, then the file's, in `samples` or `subjects`"};
  return one_of({
      path(),
      record(
          {{"table", path(), "A table with `id`, `subject`, an optional `path` and any attributes", required},
           subject_from_key(),
           names}),
      record({{"files", pattern(),
               "Files whose names give the columns: `'faces/{subject}/{shot}.jpg'`\n"
               "Each `{name}`, of up to 16, takes part of a file's or folder's name as that column, and `*` "
               "skips a part. A name that is used twice must match alike. The id is `{id}`, or else the path "
               "from the first folder with a placeholder. Hidden files are skipped. Samples are in byte "
               "order of their paths, so `10.jpg` comes before `2.jpg`.",
               required},
              names}),
      record({{"probes", path(), "A table of the probes, which are compared with the references", required},
              {"references", path(), "A table of the references", required},
              subject_from_key(),
              names}),
      record({{"simulate", population_shape(),
               "A simulated population\n"
               "A face is 64 features of variance 1, and a sample is its subject's face plus noise. An "
               "observer, whether matcher or person, adds noise of their own. On faces that lack the "
               "observer's `familiar` label there is further noise, the same for all observers of that "
               "background, so that fusion does not average it away. Noise is given as a standard deviation. "
               "There may be 10 million samples.",
               required}}),
  });
}

Shape subjects_shape() {
  using namespace shape;
  return one_of({path(), record({{"table", path(), "A table with `subject` and any attributes", required},
                                 {"names", named(text()), "Our name for a column, then the file's"}})});
}

Shape bands_shape() {
  using namespace shape;
  return named(record({{"of", text(), "A numeric attribute", required},
                       {"edges", list(number(), 1, 1000),
                        "Where bands start, rising; a band holds its lower edge", required}}),
               100);
}

void read_samples_section(const Node& root, Experiment& experiment) {
  const Node& samples = root["samples"];
  experiment.samples.table =
      samples.is_scalar() ? samples.text : samples[samples["probes"] ? "probes" : "table"].text;
  experiment.samples.references = samples["references"].text;
  experiment.samples.pattern = samples["files"].text;
  experiment.samples.subjects =
      (root["subjects"].is_map() ? root["subjects"]["table"] : root["subjects"]).text;
  experiment.samples.subject_from = samples["subject_from"].text;
  experiment.samples.names = samples["names"].texts_by_key();
  experiment.samples.names.merge(root["subjects"]["names"].texts_by_key());
  const auto distinct = [&](const char* key) {
    return root[key] ? std::optional(root[key].text == "distinct") : std::nullopt;
  };
  experiment.samples.identities = {distinct("placeholders"), distinct("instances")};
  experiment.samples.allow_chance = root["allow_chance"].flag().value_or(false);
  experiment.samples.where = (samples ? samples : root["subjects"]).key_where();
  if (samples["simulate"]) experiment.population = read_population(samples["simulate"]);
  for (const Node& band : root["bands"].items) experiment.bands.push_back(read_banding(band));
}

}  // namespace matchbench
