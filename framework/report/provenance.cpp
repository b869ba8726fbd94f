// What a report was made from.
#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace matchbench {

Html provenance_section(const Results& results) {
  Html remarks;
  for (const auto& remark : results.remarks) remarks += html("<li>{}", prose(remark));

  auto facts = html("<dt>Seed<dd>{}", std::to_string(results.seed));
  if (!results.systems.empty()) {
    facts +=
        html("<dt>Intervals<dd>{}", results.replicates == 0 ? "none"
                                                            : fmt::format("{}, from {} bootstrap replicates",
                                                                          short_percent(results.level),
                                                                          with_commas(results.replicates)));
  }
  for (const auto& [name, version] : results.versions) facts += html("<dt>{}<dd>{}", name, version);

  HtmlTable files("File");
  for (const auto& file : results.files) {
    files.add_row(file.path);
    files.set("Role", file.role, true);
    files.set("Hash", html("<code>{}</code>", file.hash), true);
  }
  auto section = around(remarks, "<ul class=remarks>{}</ul>\n");
  section += html("<dl>{}</dl>\n", facts);
  section += folded("Inputs and plugins", files.markup(), results.files.size() <= 12);
  return section += folded("The experiment, resolved", around(results.experiment, "<pre>{}</pre>"));
}

std::string without_folders(std::string markup, const Results& results) {
  std::vector<std::string> folders;
  for (const auto& file : results.files) {
    const std::filesystem::path path = file.path;
    const auto namesake = [&](const InputFile& other) {
      return other.path != file.path && std::filesystem::path(other.path).filename() == path.filename();
    };
    // Files of one name keep the folder that tells them apart.
    const auto folder =
        std::ranges::any_of(results.files, namesake) ? path.parent_path().parent_path() : path.parent_path();
    if (folder.is_absolute() && folder.has_relative_path()) add_distinct(folders, folder.string() + '/');
  }
  std::ranges::sort(folders, std::greater{});  // A folder before its parents.
  for (const auto& folder : folders) markup = replaced(markup, Html(folder).markup(), "…/");
  return markup;
}

}  // namespace matchbench
