// Formats that are recognised only so that the message can name them.
#include <fmt/core.h>

#include <array>

#include "formats/containers/containers.hpp"
#include "formats/text/rewriting.hpp"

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

constexpr std::string_view json_spaces = " \t\r\n";

/// A title such as `[2024] scores` is not.
bool is_json(std::string_view bytes) {
  const auto first = bytes.find_first_not_of(json_spaces);
  const auto second = bytes.find_first_not_of(json_spaces, first + 1);
  if (first == std::string_view::npos || second == std::string_view::npos) return false;
  if (bytes[first] == '{') return bytes[second] == '"';
  if (bytes[first] != '[') return false;
  return bytes[second] == '{' || bytes[bytes.find_last_not_of(json_spaces)] == ']';
}

/// Python for the rows of a table, from the JSON `d`: a list under each key, records under one, or a list of
/// records, of rows or of numbers.
std::string_view json_rows(std::string_view start, bool lines) {
  const char second = start[start.find_first_not_of(json_spaces, 1)];
  if (lines || second == '{') return "[d[0], *(map(r.get, d[0]) for r in d)]";
  const std::size_t list = std::min(start.find('['), start.size() - 1);
  if (start[0] == '{' &&
      start.substr(std::min(start.find_first_not_of(json_spaces, list + 1), start.size())).starts_with('{'))
    return "next([v[0], *(map(r.get, v[0]) for r in v)] for v in d.values() if type(v) is list)";
  if (start[0] == '{') return "[d, *itertools.zip_longest(*d.values())]";
  return second == '[' ? "d" : "zip(d)";
}

std::string json_remedy(std::string_view bytes, const std::string& path) {
  const std::string_view start = bytes.substr(bytes.find_first_not_of(json_spaces));
  const bool lines = start[0] == '{' && start.substr(0, 65'536).find("\n{") != std::string_view::npos;
  const std::string filter = fmt::format(
      "python3 -c 'import csv, itertools, json, sys; d = {}; csv.writer(sys.stdout).writerows({})'",
      lines ? "[json.loads(r) for r in sys.stdin if r.strip()]" : "json.load(sys.stdin)",
      json_rows(start, lines));
  return fmt::format(
      "if it is flat, make a table of it with {}, and evaluate that file; or else pass its lists to "
      "`matchbench.evaluate(scores=..., mated=...)` in Python",
      rewriting(path, filter));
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
  if (is_json(bytes)) throw InputError("the file is JSON", {path}, json_remedy(bytes, path));
}

}  // namespace matchbench
