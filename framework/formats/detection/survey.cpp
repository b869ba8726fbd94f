#include "formats/detection/survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/detection/recognise.hpp"
#include "formats/limits.hpp"

namespace matchbench {
namespace {

std::optional<Recognised> recognised_as(Content content, const SharedFile& file, const ScoresRequest& request,
                                        InputContext& context) {
  try {
    return recognise(file, request, content, context);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool holds_truth(const SharedFile& file, const ScoresRequest& request, InputContext& context) {
  if (is_openbr(file->bytes())) return file->bytes().find("\nMB ") < file->bytes().find("\nMF ");
  const auto pairs = recognised_as(Content::pairs, file, {.file = request.file}, context);
  if (!pairs) return false;
  if (pairs->shape == Recognised::lfw && pairs->sheet.names.size() == 2) return true;
  if (pairs->sheet.headed) return pairs->roles.scores.empty() && request.column.empty();
  return pairs->roles.mated == 2U || !recognised_as(Content::scores, file, request, context);
}

void list_columns(const Recognised& file, Survey& found) {
  const Sheet& sheet = file.sheet;
  const auto& scores = file.roles.scores;
  if (scores.size() > most_score_columns) {
    throw InputError(
        fmt::format("more than the limit of {} columns may hold scores", with_commas(most_score_columns)),
        sheet.locate_header(), "choose some with `--column`");
  }
  const auto& [probe, reference] = file.roles.sides;
  const std::array used{probe.id,         probe.subject,      reference.id,     reference.subject,
                        file.roles.mated, file.roles.pair_id, file.roles.status};
  for (const auto column : scores) found.columns.push_back(sheet.names[column]);
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    const bool spoken_for =
        std::ranges::count(scores, column) != 0 || std::ranges::count(used, std::optional(column)) != 0;
    if (!spoken_for && !sheet.names[column].empty() &&
        share_meeting(sheet, column, is_number_or_missing) == 1) {
      found.passed_over.push_back(sheet.names[column]);
    }
  }
}

}  // namespace

Survey survey(const ScoresRequest& request, const std::vector<std::string>& attributes, bool company) {
  InputContext context{.attributes = attributes};
  const auto file = std::make_shared<const FileBytes>(request.file, Location(), true);
  if (company && holds_truth(file, request, context)) return {Survey::truth};
  const Recognised read = recognise(file, request, Content::scores, context);
  Survey found{read.shape == Recognised::values ? Survey::values : Survey::scores, read.title};
  if (read.shape != Recognised::rows) return found;
  if (const auto roles = describe_roles(read.sheet, read.roles); !roles.empty())
    found.description += ": " + roles;
  if (read.sheet.headed) list_columns(read, found);
  return found;
}

}  // namespace matchbench
