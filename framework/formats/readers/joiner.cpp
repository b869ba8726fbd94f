// Joins the sample and subject tables to the sides of pairs.
#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "dataset/listing.hpp"
#include "formats/context.hpp"
#include "formats/readers/sample_tables.hpp"
#include "protocol/grouping.hpp"

namespace matchbench {
namespace {

bool is_absent(std::uint32_t code) { return code == Dictionary::absent; }

std::vector<std::string> stems_of(std::span<const std::string> ids) {
  std::vector<std::string> stems;
  for (const auto& id : ids) stems.push_back(std::filesystem::path(id).stem().string());
  return stems;
}

/// Takes `theirs` where `ours` is lacking or empty, and refuses a difference.
void fill_labels(Labels& ours, const Labels& theirs, std::string_view what, const Samples& side,
                 const Locator& where, const std::string& table) {
  if (theirs.empty()) return;
  if (ours.empty()) {
    // So many are measurements, such as qualities, which nothing lists.
    const bool measured = what != "subject" && theirs.names.size() > most_cohorts;
    ours = measured ? theirs : theirs.compact();
    return;
  }
  for (std::size_t row = 0; row < side.count; ++row) {
    if (ours[row] == theirs[row] || ours[row].empty() || theirs[row].empty()) continue;
    const std::string owner =
        side.ids.empty() ? "subject " + shown(side.subjects[row]) : "sample " + shown(side.ids[row]);
    refuse_two_labels(owner, what, theirs[row], {table}, ours[row], where(row));
  }
  ours = labels_of(side.count, [&](std::size_t row) {
    return std::string_view(ours[row].empty() ? theirs[row] : ours[row]);
  });
}

/// Simulated samples have neither a table nor a pattern, so their key stands for them.
std::string samples_source(const InputContext& context) {
  if (!context.request.table.empty()) return context.request.table;
  return context.request.pattern.empty() ? "samples" : context.request.pattern;
}

}  // namespace

std::vector<std::uint32_t> Joiner::rows_of(std::span<const std::string> ids, bool loose) {
  const Samples& table = *context_.samples;
  if (!context_.sample_ids) context_.sample_ids = std::make_shared<Dictionary>(table.ids);
  auto rows = context_.sample_ids->find(ids);
  if (!loose || std::ranges::none_of(rows, is_absent)) return rows;
  const auto stems = stems_of(ids);
  if (auto by_stem = context_.sample_ids->find(stems); std::ranges::none_of(by_stem, is_absent))
    return by_stem;
  Dictionary table_stems(stems_of(table.ids));
  return table_stems.size() == table.count ? table_stems.find(stems) : rows;
}

void Joiner::complete(Samples& side, Ids ids, const Locator& where, std::span<const std::uint32_t> known) {
  if (!context_.samples) return add_subject_attributes(side, where);
  const auto rows =
      known.empty() ? rows_of(side.ids, ids == Ids::loose) : std::vector(known.begin(), known.end());
  const auto unknown = std::ranges::find_if(rows, is_absent);
  if (unknown != rows.end() && (ids != Ids::optional || side.subjects.empty())) {
    const std::size_t row = unknown - rows.begin();
    const std::span<const std::string> all = context_.samples->ids;
    throw InputError(
        fmt::format("sample {} is not in {}", shown(side.ids[row]), shown_file(samples_source(context_))),
        where(row),
        suggestion(side.ids[row], all.first(std::min<std::size_t>(all.size(), 100'000))) + "; " +
            setting("names", "id", "COLUMN") + " picks another column of ids");
  }
  if (rows.empty() || unknown != rows.end()) {
    add_from_samples_by_subject(side, where);
    return add_subject_attributes(side, where);
  }
  add_once(context_.remarks,
           fmt::format("{} is joined on the sample ids, and has all {} that were looked up.",
                       shown_file(samples_source(context_)), with_commas(rows.size())));
  Samples found =
      ids == Ids::loose ? context_.samples->subset(rows) : context_.samples->subset_without_ids(rows);
  if (ids == Ids::loose) {
    if (Dictionary(found.ids).size() != found.count)
      throw InputError("two ids name one sample of the sample table", {where(0).file},
                       "use the sample table's ids");
    side.ids = std::move(found.ids);
    // LFW's names and the table's subjects may be spelled differently.
    if (!found.subjects.empty()) side.subjects = {};
  }
  fill_labels(side.subjects, found.subjects, "subject", side, where, samples_source(context_));
  for (const auto& [name, labels] : found.attributes)
    fill_labels(side.attributes[name], labels, name, side, where, samples_source(context_));
  if (!found.paths.empty()) side.paths = std::move(found.paths);
  side.contents = std::move(found.contents);
  side.rows = std::move(found.rows);
  if (found.subjects.empty()) add_subject_attributes(side, where);
}

void Joiner::add_by_subject(Samples& side, const Samples& table,
                            std::span<const std::uint32_t> row_of_subject, const std::string& file,
                            const Locator& where) {
  const auto missing = static_cast<std::size_t>(std::ranges::count_if(row_of_subject, is_absent));
  if (missing != 0) {
    const std::string example =
        shown(side.subjects.names[std::ranges::find_if(row_of_subject, is_absent) - row_of_subject.begin()]);
    if (missing == row_of_subject.size()) {
      throw InputError(fmt::format("none of these subjects, such as {}, is in {}", example, shown_file(file)),
                       where(0),
                       "ids are text, so `007` is not `7`; " + setting("names", "subject", "COLUMN") +
                           " picks the column");
    }
    add_once(context_.warnings,
             fmt::format("{} lacks {} of the subjects in {}, such as {}; their labels are empty.",
                         shown_file(file), with_commas(missing), shown_file(where(0).file), example));
  }
  for (const auto& attribute : table.attributes) {
    const Labels theirs = labels_of(side.count, [&](std::size_t row) {
      const auto found = row_of_subject[side.subjects.codes[row]];
      return is_absent(found) ? std::string_view() : attribute.second[found];
    });
    fill_labels(side.attributes[attribute.first], theirs, attribute.first, side, where, file);
  }
}

void Joiner::add_subject_attributes(Samples& side, const Locator& where) {
  if (context_.request.subjects.empty() || side.subjects.empty()) return;
  if (!subjects_) subjects_ = read_subject_table(side.subjects, context_);
  const auto rows = Dictionary(subjects_->people.ids).find(side.subjects.names);
  add_by_subject(side, subjects_->people, rows, context_.request.subjects, where);
  add_once(context_.remarks, fmt::format("{} is joined on {}, and has {} of the {} subjects looked up.",
                                         shown_file(context_.request.subjects), subjects_->key,
                                         with_commas(rows.size() - std::ranges::count_if(rows, is_absent)),
                                         with_commas(rows.size())));
}

void Joiner::add_from_samples_by_subject(Samples& side, const Locator& where) {
  const Samples& table = *context_.samples;
  if (side.subjects.empty() || table.subjects.empty()) return;
  // Without sample ids, only what holds for all of a subject's samples can be told.
  const DistinctRows subjects({&table.subjects}, table.count);
  Samples people = table.subset(subjects.firsts);
  std::erase_if(people.attributes, [&](const auto& attribute) {
    const Labels& labels = table.attributes.at(attribute.first);
    for (std::size_t row = 0; row < table.count; ++row) {
      if (labels.codes[row] == attribute.second.codes[subjects.codes[row]]) continue;
      add_once(
          context_.warnings,
          fmt::format("{} varies within subject {}, so it cannot be joined to scores that name no samples.",
                      shown(attribute.first), shown(table.subjects[row])));
      return true;
    }
    return false;
  });
  if (people.attributes.empty()) return;
  const Labels names =
      labels_of(people.count, [&](std::size_t row) { return std::string_view(people.subjects[row]); });
  add_by_subject(side, people, Dictionary(names.names).find(side.subjects.names), samples_source(context_),
                 where);
}

bool Joiner::are_sample_ids(std::span<const std::string> labels) {
  if (!context_.samples) return false;
  const auto not_subjects =
      std::ranges::count_if(Dictionary(context_.samples->subjects.names).find(labels), is_absent);
  return std::ranges::count_if(rows_of(labels, false), is_absent) < not_subjects;
}

}  // namespace matchbench
