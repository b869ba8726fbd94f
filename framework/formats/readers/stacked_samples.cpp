// One sample table made of two: the probes' and the references'.
#include "formats/context.hpp"
#include "formats/readers/sample_tables.hpp"

namespace matchbench {
namespace {

void append_rows(Samples& all, const Samples& more, std::span<const std::uint32_t> added) {
  const bool has_paths = !all.paths.empty() || !more.paths.empty();
  if (has_paths) all.paths.resize(all.count);
  for (const std::uint32_t row : added) {
    all.ids.push_back(more.ids[row]);
    if (has_paths) all.paths.push_back(more.paths.empty() ? "" : more.paths[row]);
  }
  if (!all.subjects.empty()) all.subjects.append(more.subjects, added);
  // An attribute that one table lacks is empty there.
  for (const auto& [name, labels] : more.attributes)
    all.attributes.try_emplace(name, Labels::of(std::vector<std::string>(all.count)));
  for (auto& [name, labels] : all.attributes)
    labels.append(more.attributes.contains(name) ? more.attributes.at(name) : Labels(), added);
  all.count += added.size();
}

}  // namespace

SampleFile stacked(SampleFile probes, const SampleFile& references, InputContext& context) {
  Samples& all = probes.samples;
  const Samples& more = references.samples;
  if (all.subjects.empty() != more.subjects.empty()) {
    throw InputError("only one of the two sample tables has subjects",
                     (all.subjects.empty() ? probes : references).where(0), "give both a column `subject`");
  }
  const std::size_t probe_count = all.count;
  const auto twins = twins_of(all, probes.where, more, references.where);
  std::vector<std::string> is_reference(probe_count, "no");
  std::vector<std::uint32_t> added;
  for (std::uint32_t row = 0; row < more.count; ++row) {
    const bool twin = !twins.empty() && twins[row] != Dictionary::absent;
    (twin ? is_reference[twins[row]] : is_reference.emplace_back()) = "yes";
    if (!twin) added.push_back(row);
  }

  all.stacked.tables = {probe_count, more.count};
  for (std::uint32_t row = 0; row < probe_count; ++row) all.stacked.rows.push_back(row);
  for (const std::uint32_t row : added) all.stacked.rows.push_back(probe_count + row);
  append_rows(all, more, added);
  all.unnamed = all.unnamed || more.unnamed;

  std::vector<std::string> is_probe(probe_count, "yes");
  is_probe.resize(all.count, "no");
  all.attributes[probe_attribute] = Labels::of(is_probe);
  all.attributes[reference_attribute] = Labels::of(is_reference);
  context.found.insert({probe_attribute, reference_attribute});
  Locator where = [probe_count, added, first = probes.where, second = references.where](std::size_t row) {
    return row < probe_count ? first(row) : second(added[row - probe_count]);
  };
  return {std::move(all), std::move(where), nullptr, std::move(probes.subject_advice)};
}

}  // namespace matchbench
