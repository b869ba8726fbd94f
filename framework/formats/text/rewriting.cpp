#include "formats/text/rewriting.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "base/text.hpp"
#include "dataset/notes.hpp"

namespace matchbench {
namespace {

struct PrintedForm {
  std::string_view sign, purpose, filter;
};
constexpr std::string_view without_brackets =
    R"(sed -E 's/, *(device|dtype|grad_fn)=[^)]*//g; s/(tensor|array|np\.\w+)?\(|[][)]//g')";
constexpr std::string_view keys_as_header = R"(sed -E '1{h;s/(=|: )[^ ,;\t]*//g;p;g}; s/\w+(=|: )//g')";
constexpr auto printed_forms = std::to_array<PrintedForm>({
    {"(", "take off the brackets", without_brackets},
    {"[", "take off the brackets", without_brackets},
    {"=", "make a header of the keys", keys_as_header},
    {": ", "make a header of the keys", keys_as_header},
    {":", "turn the colons into commas", "tr : ,"},
});

std::string advice_by_form(const std::string& path, std::string_view text) {
  for (const auto& [sign, purpose, filter] : printed_forms) {
    if (text.find(sign) != std::string_view::npos)
      return fmt::format("{} with {}, and evaluate that file", purpose, rewriting(path, filter));
  }
  return "";
}

}  // namespace

std::string rewriting(const std::string& path, std::string_view filter) {
  const std::filesystem::path file(path);
  const std::string target = in_shell(file.filename().string() + ".csv");
  if (file.extension() != ".gz" && file.extension() != ".zst")
    return fmt::format("`{} < {} > {}`", filter, in_shell(path), target);
  return fmt::format("`{} < {} | {} > {}`", file.extension() == ".gz" ? "zcat" : "zstdcat", in_shell(path),
                     filter, target);
}

std::string printed_form_advice(const std::string& path, std::string_view cell) {
  // Accountants write negative numbers so, and would lose the sign.
  return cell.starts_with('(') && cell.ends_with(')') ? "" : advice_by_form(path, cell);
}

std::string printed_form_advice(const Sheet& sheet) {
  if (sheet.head.empty()) return "";
  return advice_by_form(sheet.file->path(), join(sheet.head.back(), std::string(1, sheet.delimiter)));
}

std::string transposing_advice(const Sheet& sheet) {
  constexpr std::size_t few_rows = 4;
  if (sheet.head.size() >= few_rows || sheet.names.size() <= 2 * few_rows) return "";
  constexpr std::string_view transpose =
      R"(awk -F '[ ,;\t\r]+' '{ for (i = 1; i <= NF; i++) r[i] = r[i] " " $i } END { for (i = 1; i in r; i++) print r[i] }')";
  return fmt::format("if each column is a pair, turn the table with {}, and evaluate that file",
                     rewriting(sheet.file->path(), transpose));
}

}  // namespace matchbench
