// Excel's workbooks (ECMA-376). A cell gives its stored value, not the way it is displayed.
#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/containers/modules/zip.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_sheet_rows = 1'048'576;
constexpr std::size_t most_sheet_columns = 16'384;

/// Some writers put a prefix before every name.
bool is_called(const char* name, std::string_view local) {
  const std::string_view whole = name;
  return whole.substr(whole.find(':') + 1) == local;
}

pugi::xml_node child(const pugi::xml_node& parent, std::string_view name) {
  return parent.find_child([&](const pugi::xml_node& node) { return is_called(node.name(), name); });
}

/// Plain, or in runs of several styles. Phonetic guides are left out.
std::string rich_text(const pugi::xml_node& holder) {
  std::string text = child(holder, "t").child_value();
  for (const auto& run : holder) {
    if (is_called(run.name(), "r")) text += child(run, "t").child_value();
  }
  return text;
}

class Workbook {
 public:
  struct Sheet {
    std::string name, file;
    bool hidden;
  };

  Workbook(const ZipArchive& archive, std::string path) : archive_(archive), path_(std::move(path)) {
    const auto links = parsed("xl/_rels/workbook.xml.rels");
    const auto file_of = [](const pugi::xml_node& link) {
      const std::string target = link.attribute("Target").value();
      return target.starts_with('/') ? target.substr(1) : "xl/" + target;
    };
    for (const auto& link : links.document_element()) {
      if (!std::string_view(link.attribute("Type").value()).ends_with("/sharedStrings")) continue;
      const auto strings = parsed(file_of(link));
      for (const auto& item : strings.document_element()) strings_.push_back(rich_text(item));
    }
    const auto book = parsed("xl/workbook.xml");
    for (const auto& sheet : child(book.document_element(), "sheets")) {
      const auto id = sheet.find_attribute([](const auto& each) { return is_called(each.name(), "id"); });
      const std::string_view state = sheet.attribute("state").as_string("visible");
      sheets.push_back({sheet.attribute("name").value(),
                        file_of(links.document_element().find_child_by_attribute("Id", id.value())),
                        state != "visible"});
    }
  }

  /// Empty if no cell holds anything. Every row has as many cells as the widest.
  std::string text_of(const Sheet& sheet) const {
    const auto document = parsed(sheet.file);
    std::vector<std::pair<std::string, std::size_t>> lines;
    std::size_t widest = 0;
    for (const auto& row : child(document.document_element(), "sheetData")) {
      const std::size_t number = row.attribute("r").as_ullong(lines.size() + 1);
      if (number <= lines.size() || number > most_sheet_rows) refuse_damaged();
      lines.resize(number);
      lines.back() = line_of(row, {path_ + '#' + sheet.name, number});
      widest = std::max(widest, lines.back().second);
    }
    std::string text;
    for (const auto& [line, cells] : lines)
      text += line + std::string(cells == 0 ? 0 : widest - cells, ',') + '\n';
    return widest == 0 ? "" : text;
  }

  std::vector<Sheet> sheets;

 private:
  [[noreturn]] void refuse_damaged() const {
    throw InputError("the workbook is damaged", {path_}, "open it and save it again");
  }

  pugi::xml_document parsed(const std::string& file) const {
    const Mapping bytes = archive_.read(file);
    pugi::xml_document document;
    if (!document.load_buffer(bytes.bytes().data(), bytes.bytes().size(),
                              pugi::parse_default | pugi::parse_ws_pcdata_single))
      refuse_damaged();
    return document;
  }

  std::string value_of(const pugi::xml_node& cell, const Location& row) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const std::string_view value = child(cell, "v").child_value();
    if (type == "inlineStr") return rich_text(child(cell, "is"));
    if (value.empty() && type == "n" && !child(cell, "f").empty()) {
      throw InputError(
          fmt::format("the formula in cell {} was never calculated", cell.attribute("r").value()), row,
          "open the workbook in a spreadsheet program and save it");
    }
    if (value.empty()) return {};
    if (type == "b") return value == "1" ? "TRUE" : "FALSE";
    if (type == "s") {
      const auto index = mb::parse_number<std::size_t>(value);
      if (!index || *index >= strings_.size()) refuse_damaged();
      return strings_[*index];
    }
    // Excel stores 1.1 as 1.1000000000000001.
    const auto number = type == "n" && value.find('.') != std::string_view::npos
                            ? mb::parse_number<double>(value)
                            : std::nullopt;
    return number ? csv_number(*number) : std::string(value);
  }

  /// A row as CSV, and the number of its cells up to the last that holds anything.
  std::pair<std::string, std::size_t> line_of(const pugi::xml_node& row, const Location& where) const {
    std::string line;
    std::size_t written = 0;
    std::size_t column = 0;
    for (const auto& cell : row) {
      std::size_t named = 0;
      for (const char* letter = cell.attribute("r").value(); *letter >= 'A' && *letter <= 'Z'; ++letter)
        named = std::min(named * 26 + (*letter - 'A' + 1), most_sheet_columns + 1);
      column = named != 0 ? named : column + 1;
      if (column <= written || column > most_sheet_columns) refuse_damaged();
      const std::string value = value_of(cell, where);
      if (value.empty()) continue;
      line.append(column - std::max<std::size_t>(written, 1), ',');
      append_cell(line, value);
      written = column;
    }
    return {line, written};
  }

  const ZipArchive& archive_;
  std::string path_;
  std::vector<std::string> strings_;
};

}  // namespace

Mapping sheet_text(const ZipArchive& workbook, const InputPath& path) {
  const Workbook book(workbook, path.file);
  Mapping text;
  std::vector<std::string> names;
  std::vector<std::string> filled;
  for (const auto& sheet : book.sheets) {
    names.push_back(sheet.name);
    if (path.part.empty() ? sheet.hidden : folded(sheet.name) != folded(path.part)) continue;
    const std::string cells = book.text_of(sheet);
    if (cells.empty() && path.part.empty()) continue;
    if (filled.empty()) text.append(cells);
    filled.push_back(sheet.name);
  }
  if (filled.empty() && !path.part.empty())
    throw InputError("the workbook has no sheet " + shown(path.part), {path.file},
                     suggestion(path.part, names));
  if (filled.size() > 1) {
    throw InputError(
        fmt::format("the workbook has several sheets: `{}`", join(filled, "`, `")), {path.file},
        fmt::format("name one after a `#`, as in `{0}#{1}`, or two lists of scores, as in `{0}#{1} {0}#{2}`",
                    path.file, filled[0], filled[1]));
  }
  return text;
}

}  // namespace matchbench
