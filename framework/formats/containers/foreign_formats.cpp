// Formats that are recognised only so that the message can name them.
#include <fmt/core.h>

#include <array>

#include "formats/containers/containers.hpp"

namespace matchbench {
namespace {

struct ForeignFormat {
  std::size_t offset;
  std::string_view magic, what;
  std::string_view remedy;  ///< `{0}` is the file.
};

constexpr std::string_view unpickle =
    "load it in Python and pass it to `matchbench.evaluate`, or write it with `DataFrame.to_csv` or "
    "`numpy.save`; pickles can run code, so they are never opened";
constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {0, "\xD0\xCF\x11\xE0", "an Excel 97 workbook, or one with a password",
     "save it as .xlsx with no password, or as CSV UTF-8"},
    {0, "\x80\x02", "a Python pickle", unpickle},
    {0, "\x80\x03", "a Python pickle", unpickle},
    {0, "\x80\x04", "a Python pickle", unpickle},
    {0, "\x80\x05", "a Python pickle", unpickle},
    {0, "\x89HDF", "an HDF5 file",
     "the Python package reads it through h5py: `matchbench.evaluate(table='{0}')`, or `'{0}#dataset'` for "
     "one array"},
    {0, "PAR1\x15", "a Parquet file",
     "the Python package reads it through pyarrow: `matchbench.evaluate(table='{0}')`; or convert it with "
     "`pandas.read_parquet('{0}').to_csv('table.csv', index=False)`"},
    {0, "ARROW1", "an Arrow or Feather file",
     "convert it with `pandas.read_feather('{0}').to_csv('table.csv', index=False)`"},
    {0, "SQLite format 3", "an SQLite database", "export a table with `sqlite3 -header -csv`"},
    {0, "RDX3\n", "R's data file", "write its table with `write.csv`"},
    {0, "BZh91AY", "compressed with bzip2", "unpack it with `bunzip2`, or compress it with gzip or zstd"},
    {0, "\3757zXZ", "compressed with xz", "unpack it with `unxz`, or compress it with gzip or zstd"},
    {257, std::string_view("ustar\0", 6), "a tar archive",
     "unpack it with `tar -xf`, and name the file inside"},
    {257, std::string_view("ustar  \0", 8), "a tar archive",
     "unpack it with `tar -xf`, and name the file inside"},
});

/// A title such as `[2024] scores` is not.
bool is_json(std::string_view bytes) {
  constexpr std::string_view spaces = " \t\r\n";
  const auto first = bytes.find_first_not_of(spaces);
  const auto second = bytes.find_first_not_of(spaces, first + 1);
  if (first == std::string_view::npos || second == std::string_view::npos) return false;
  if (bytes[first] == '{') return bytes[second] == '"';
  if (bytes[first] != '[') return false;
  return bytes[second] == '{' || bytes[bytes.find_last_not_of(spaces)] == ']';
}

}  // namespace

void refuse_foreign_format(std::string_view bytes, const std::string& path) {
  const auto refuse = [&](std::string_view what, std::string_view remedy) {
    throw InputError(fmt::format("the file is {}", what), {path}, fmt::format(fmt::runtime(remedy), path));
  };
  for (const auto& format : foreign_formats) {
    if (bytes.size() > format.offset && bytes.substr(format.offset).starts_with(format.magic))
      refuse(format.what, format.remedy);
  }
  if (is_json(bytes)) {
    refuse(
        "JSON",
        "load it with Python's `json`, and pass its lists to `matchbench.evaluate(scores=..., mated=...)`; "
        "or write it as CSV, with a row for each pair");
  }
}

}  // namespace matchbench
