// The columns that describe a pair, one of its sides or its rater.
#include <fmt/core.h>

#include <algorithm>

#include "dataset/subjects/identity.hpp"
#include "dataset/words.hpp"
#include "formats/context.hpp"
#include "formats/detection/roles.hpp"

namespace matchbench {
namespace {

class AttributeFinder {
 public:
  AttributeFinder(Reading& table, bool ratings, InputContext& context)
      : table_(table), ratings_(ratings), context_(context) {}

  void offer_as_attribute(Column& column) {
    const std::string& word = column.word;
    const std::size_t cut = std::min(word.find('_'), word.size());
    const bool of_rater = as_rater(word.substr(0, cut)).has_value();
    // Ratings may serve as the list of the pairs that were rated, of which the raters are no part.
    if (of_rater && !ratings_ && std::ranges::count(table_.columns, "rating", &Column::word) != 0) return;
    const bool has_role = column.role != ColumnRole::none;
    const bool was_offered = context_.offered.contains(word);
    bool used = offer(word, column, table_.attributes);
    if ((has_role || column.sided) && !was_offered) context_.offered.erase(word);
    if (has_role && word != snake_case(column.name)) offer(column.name, column, table_.attributes);
    if (column.sided) used = offer_to_its_side(column) || used;
    if (ratings_ && of_rater && cut < word.size() && !has_role)
      offer("rater" + word.substr(cut), column, table_.attributes);
    if (used && !has_role) column.role = ColumnRole::attribute;
  }

 private:
  /// Whether the experiment uses an attribute of this name, or it is wanted `always`.
  bool offer(std::string_view name, const Column& column, ColumnsByName& attributes, bool always = false) {
    const auto spellings = wanted_as(name, context_, always);
    for (const auto& spelling : spellings) {
      const auto [entry, added] = attributes.emplace(spelling, column.index);
      if (added || entry->second == column.index) continue;
      throw InputError(fmt::format("columns {} and {} both give {}", shown(table_.sheet.names[entry->second]),
                                   shown(column.name), shown(spelling)),
                       table_.sheet.locate_header(), "rename or remove one of them");
    }
    return !spellings.empty();
  }

  /// Eyes and fingers are kept whether the experiment uses them or not, since they bear on the truth.
  bool offer_to_its_side(const Column& column) {
    const SidedName& name = *column.sided;
    if (column.role != ColumnRole::none && (name.rest.empty() || is_label_name(name.rest))) return false;
    // `left_eye` and `right_eye` are not two sides.
    const bool instances = column.is_few_valued() && !column.ignored && name.partner != "left" &&
                           name.partner != "right" &&
                           names_instances(name.rest, {column.values.begin(), column.values.end()});
    return offer(name.rest, column, table_.side_attributes.at(name.side), instances);
  }

  Reading& table_;
  bool ratings_;
  InputContext& context_;
};

}  // namespace

void assign_attributes(Reading& table, bool ratings, InputContext& context) {
  AttributeFinder finder(table, ratings, context);
  for (Column& column : table.columns) finder.offer_as_attribute(column);
}

}  // namespace matchbench
