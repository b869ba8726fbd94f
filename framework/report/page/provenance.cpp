// What a report was made from.
#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {

Html file_table(const Results& results, const std::string& role) {
  HtmlTable files("File");
  for (const auto& file : results.files) {
    if (!role.empty() && file.role != role) continue;
    const std::filesystem::path path = file.path;
    const auto namesake = [&](const InputFile& other) {
      return other.path != file.path && std::filesystem::path(other.path).filename() == path.filename();
    };
    // Files of one name keep the folder that tells them apart.
    files.add_row((std::ranges::any_of(results.files, namesake)
                       ? path.parent_path().filename() / path.filename()
                       : path.filename())
                      .string());
    if (role.empty()) files.set("Role", file.role, true);
    files.set("Hash (XXH3-128)", html("<code>{}</code>", file.hash), true);
  }
  return around(files.markup(),
                "{}<p class=explain>A file's hash is the XXH3-128 of the XXH3-128s of its 64 KiB chunks. It "
                "shows an accidental change, not a forgery.</p>\n");
}

Html provenance_section(const Results& results) {
  Html remarks;
  for (const auto& remark : results.remarks) remarks += html("<li>{}", prose(remark));

  auto facts = around(results.date, "<dt>Date<dd>{} (UTC)");
  facts += html("<dt>Seed<dd>{}", std::to_string(results.seed));
  if (!results.systems.empty()) {
    facts +=
        html("<dt>Intervals<dd>{}", results.replicates == 0 ? "none"
                                                            : fmt::format("{}, from {} bootstrap replicates",
                                                                          short_percent(results.level),
                                                                          with_commas(results.replicates)));
  }
  for (const auto& [name, version] : results.versions) facts += html("<dt>{}<dd>{}", name, version);

  auto section = around(remarks, "<ul class=remarks>{}</ul>\n");
  section += html("<dl>{}</dl>\n", facts);
  section += folded("Inputs and plugins", file_table(results), results.files.size() <= 12);
  return section +=
         folded("The experiment, resolved", around(without_folders(results.experiment), "<pre>{}</pre>"));
}

}  // namespace matchbench
