// OpenBR's signature sets.
#include <fmt/core.h>

#include <filesystem>
#include <pugixml.hpp>

#include "formats/readers/sample_tables.hpp"
#include "formats/text/scan_kernels.hpp"

namespace matchbench {

SampleFile read_signature_set(const FileBytes& file) {
  const std::string_view text = file.bytes();
  std::size_t counted = 0;
  std::size_t line = 1;
  const auto line_at = [&](std::ptrdiff_t offset) {
    const std::size_t end = std::clamp<std::size_t>(offset, counted, text.size());
    line += count_line_ends(text.substr(counted, end - counted));
    counted = end;
    return line;
  };
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    throw InputError(fmt::format("the XML is damaged: {}", parsed.description()),
                     {file.path(), line_at(parsed.offset)});
  }
  Samples samples;
  std::vector<std::string> subjects;
  std::vector<std::size_t> lines;
  for (const auto signature : document.document_element().children("biometric-signature")) {
    for (const auto presentation : signature.children("presentation")) {
      subjects.emplace_back(signature.attribute("name").value());
      samples.ids.emplace_back(presentation.attribute("file-name").value());
      samples.paths.push_back(std::filesystem::path(file.path()).parent_path() / samples.ids.back());
      lines.push_back(line_at(presentation.offset_debug()));
    }
  }
  if (subjects.empty()) throw InputError("the signature set has no `presentation`", {file.path()});
  samples.count = subjects.size();
  samples.subjects = Labels::of(subjects);
  const Locator where = [path = file.path(), lines](std::size_t row) { return Location{path, lines[row]}; };
  check_encoding(samples.subjects, where);
  check_encoding(Labels::of(samples.ids), where);
  return {std::move(samples), where};
}

}  // namespace matchbench
