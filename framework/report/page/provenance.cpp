// What a report was made from.
#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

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
    const std::filesystem::path path = file.path;
    const auto namesake = [&](const InputFile& other) {
      return other.path != file.path && std::filesystem::path(other.path).filename() == path.filename();
    };
    // Files of one name keep the folder that tells them apart.
    files.add_row((std::ranges::any_of(results.files, namesake)
                       ? path.parent_path().filename() / path.filename()
                       : path.filename())
                      .string());
    files.set("Role", file.role, true);
    files.set("Hash", html("<code>{}</code>", file.hash), true);
  }
  auto section = around(remarks, "<ul class=remarks>{}</ul>\n");
  section += html("<dl>{}</dl>\n", facts);
  section += folded("Inputs and plugins", files.markup(), results.files.size() <= 12);
  return section +=
         folded("The experiment, resolved", around(without_folders(results.experiment), "<pre>{}</pre>"));
}

}  // namespace matchbench
