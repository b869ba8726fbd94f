// Small tables, signature sets, file patterns, numbers and .npy headers.
#include <cmath>

#include "files.hpp"
#include "formats/inputs.hpp"
#include "formats/text/numbers.hpp"
#include "formats/text/table.hpp"
#include "matchbench/npy.hpp"

namespace {

using fuzz::require;
namespace host = matchbench;

void read_table(const std::string& path) {
  const host::Table table(path, {}, {"stratum", "share"});
  std::vector<std::string> warnings;
  for (std::size_t column = table.columns().size(); column-- > 0;) {
    require(table.labels(column, warnings).codes.size() == table.rows());
    for (std::size_t row = 0; row < table.rows(); ++row)
      require(table.where(row, column).line > table.header().line);
  }
  for (std::size_t row = 0; row < table.rows(); ++row) table.number(row, table.column("share"));
}

void read_samples(const host::SamplesRequest& request) {
  host::InputContext context{.request = request, .attributes = {"race"}};
  const host::Samples samples = host::read_samples(context);
  require(samples.ids.size() == samples.count && samples.subjects.codes.size() == samples.count);
}

/// The quick way to read a number must agree with the thorough one.
void read_number(std::string_view text) {
  const std::string padded = std::string(text) + "12345678";
  for (const auto mark : {host::DecimalMark::unknown, host::DecimalMark::point, host::DecimalMark::comma}) {
    const host::Number thorough = host::read_number(text, mark);
    double quick = 0;
    if (host::read_plain_number({padded.data(), text.size()}, mark, quick)) require(quick == thorough.value);
  }
}

void read_npy(std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());
  const mb::Matrix matrix = mb::parse_npy({exact.data(), exact.size()});
  if (matrix.rows == 0 || matrix.columns == 0) return;
  std::vector<double> row(matrix.columns);
  for (std::size_t i = 0; i < matrix.rows; ++i) matrix.read(i, 0, row.size(), row.data());
  require(row.back() == matrix.at(matrix.rows - 1, row.size() - 1) || std::isnan(row.back()));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size) {
  const fuzz::Input input(data, size);
  const std::string_view text = input.texts[0];
  try {
    switch (input.choice % 16 % 5) {
      case 0:
        read_table(input.paths[0]);
        break;
      case 1:
        read_samples({.table = input.paths[0], .subjects = input.paths[1]});
        break;
      case 2:
        read_number(text);
        break;
      case 3:
        read_npy(text);
        break;
      default:
        // The pattern stays inside the folder of faces that `run` makes.
        if (text.find("..") == std::string_view::npos)
          read_samples({.pattern = "faces/" + std::string(text)});
    }
  } catch (const host::InputError&) {
    return 0;
  } catch (const mb::Refusal&) {
    return 0;
  }
  return 0;
}
