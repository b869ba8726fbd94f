// The roles that columns get by their contents alone, once the names have had their say.
#include <algorithm>
#include <array>

#include "dataset/words.hpp"
#include "formats/detection/roles.hpp"

namespace matchbench {
namespace {

class RoleGuesser {
 public:
  RoleGuesser(Roles& roles, const Sheet& sheet, const TableContents& contents, const ScoresRequest& request,
              const Expected& expected)
      : roles_(roles), sheet_(sheet), contents_(contents), request_(request), expected_(expected) {}

  void guess() {
    const auto& [probe, reference] = roles_.sides;
    const auto files = unused([&](std::size_t column) { return contents_[column].is_all(is_file_name); });
    if (files.size() == 2 && ids_are_subjects(files)) {
      for (auto& side : roles_.sides) std::swap(side.subject, side.id);
    }
    if (files.size() == 2 && !probe.id && !reference.id) take_ids(files);
    if (!probe.named() && !reference.named() && needs_names()) take_names();
    if (!probe.subject && !reference.subject && !expected_.truth_elsewhere && roles_.truths.empty())
      take_classes();
    if (expected_.content == Expected::scores)
      roles_.partitions = unused([&](std::size_t column) { return may_partition(column); });
    constexpr std::size_t most_partitions = 12;
    roles_.partitions.resize(std::min(roles_.partitions.size(), most_partitions));
  }

 private:
  using Columns = std::vector<std::size_t>;

  /// Those that the user has not asked to ignore.
  template <class Test>
  Columns unused(const Test& test) const {
    Columns found;
    for (const auto column : roles_.unused) {
      const auto names_it = [&](const std::string& name) { return sheet_.find(name) == column; };
      if (std::ranges::none_of(request_.ignore, names_it) && test(column)) found.push_back(column);
    }
    return found;
  }

  std::size_t take(std::size_t column) {
    std::erase(roles_.unused, column);
    return column;
  }

  void take_ids(const Columns& columns) {
    const std::size_t first = expected_.reference_first.value_or(false) ? 1 : 0;
    roles_.sides.at(first).id = take(columns[0]);
    roles_.sides.at(1 - first).id = take(columns[1]);
  }

  /// Beside two columns of files, `id1` and `id2` are people if each has several files.
  bool ids_are_subjects(const Columns& files) const {
    const auto has_several_files = [&](const SideRoles& side) {
      return side.id && !side.subject && !contents_[*side.id].has(is_file_name) &&
             3 * contents_[*side.id].values.size() <= 2 * contents_[files[1]].values.size();
    };
    const auto& [probe, reference] = roles_.sides;
    return !request_.names.contains("probe_id") && !roles_.truths.empty() && has_several_files(probe) &&
           has_several_files(reference);
  }

  /// Whether the rows must be joined to another file, or to the subjects in their own ids.
  bool needs_names() const {
    return !roles_.pair_id &&
           (expected_.content != Expected::scores || (roles_.truths.empty() && expected_.truth_elsewhere));
  }

  /// Two columns of texts name the samples. One in which nothing repeats names the pairs.
  void take_names() {
    const auto is_text = [&](std::size_t column) { return contents_[column].kind == ColumnContents::text; };
    const auto texts =
        unused([&](std::size_t column) { return is_text(column) && contents_[column].values.size() > 2; });
    if (texts.size() == 2) return take_ids(texts);
    constexpr auto numbering = std::to_array<std::string_view>({"index", "idx", "trial", "trialid"});
    const auto pairs = unused([&](std::size_t column) {
      const std::string& name = sheet_.names[column];
      const bool is_id = !name.empty() && (as_sample_id(name) || among(name_key(name), numbering));
      const ColumnContents& contents = contents_[column];
      return is_text(column) ? !contents.is_few_valued() && (is_id || contents.is_distinct())
                             : is_id && contents.is_distinct();
    });
    if (!pairs.empty()) roles_.pair_id = take(pairs[0]);
  }

  /// `label_a` and `label_b` are the subjects.
  void take_classes() {
    const auto sided = [&](std::size_t column) { return split_side(sheet_.names[column]); };
    const auto classes = unused([&](std::size_t column) {
      return sided(column) && as_class(sided(column)->rest) && contents_[column].values.size() > 2;
    });
    if (classes.size() != 2 || sided(classes[0])->side == sided(classes[1])->side) return;
    for (const auto column : classes) roles_.sides.at(sided(column)->side).subject = take(column);
  }

  /// Stacked systems show as repeats where there are ids, and a stated truth already says which pairs are
  /// mated.
  bool may_partition(std::size_t column) const {
    constexpr std::size_t most_values = 40;
    const ColumnContents& contents = contents_[column];
    const std::string& name = sheet_.names[column];
    if (contents.kind == ColumnContents::fractions || contents.values.size() > most_values) return false;
    // Failures may be too few to have been seen yet.
    if (is_status_name(name) || contents.kind == ColumnContents::truths) return true;
    return (!roles_.has_ids() || (roles_.has_subjects() && roles_.truths.empty())) && !contents.counts_rows &&
           !name.empty() && !mentions_bookkeeping(name);
  }

  Roles& roles_;
  const Sheet& sheet_;
  const TableContents& contents_;
  const ScoresRequest& request_;
  const Expected& expected_;
};

}  // namespace

void guess_unnamed_roles(Roles& roles, const Sheet& sheet, const TableContents& contents,
                         const ScoresRequest& request, const Expected& expected) {
  RoleGuesser(roles, sheet, contents, request, expected).guess();
}

}  // namespace matchbench
