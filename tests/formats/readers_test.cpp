#include <catch2/catch.hpp>
#include <cstdlib>
#include <map>
#include <random>
#include <set>

#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"
#include "formats/text/numbers.hpp"
#include "formats/text/row_scanner.hpp"

namespace matchbench {
namespace {

std::string random_text(std::mt19937& random, std::string_view letters, std::size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& letter : text) letter = letters[random() % letters.size()];
  return text;
}

TEST_CASE("numbers are read as strtod reads them") {
  std::mt19937 random(GENERATE(1U));
  for (int i = 0; i < 20'000; ++i) {
    std::string text = (i % 2 == 0 ? "-1" : "0") + random_text(random, "0123456789", 9);
    const std::size_t point = text.size();
    text += ".5" + random_text(random, "0123456789", 11);
    const double right = std::strtod(text.c_str(), nullptr);
    const auto mark = i % 3 == 0 ? DecimalMark::comma : DecimalMark::point;
    if (mark == DecimalMark::comma) text[point] = ',';
    const std::string padded = text + "99999999";
    double value = read_number(text, mark).value;
    REQUIRE(value == right);
    if (read_plain_number({padded.data(), text.size()}, mark, value)) REQUIRE(value == right);
  }
}

TEST_CASE("separators of thousands are taken only where they are certain") {
  CHECK(read_number("1,234.5", DecimalMark::unknown).value == 1234.5);
  CHECK(read_number("1.234,5", DecimalMark::unknown).value == 1234.5);
  CHECK(read_number("1 234 567", DecimalMark::unknown).value == 1234567);
  CHECK(read_number("0,125", DecimalMark::point).value == 0.125);
  CHECK(read_number("12,5 %", DecimalMark::unknown).value == 0.125);
  CHECK(read_number("2,500", DecimalMark::point).value == 2500);
  CHECK(read_number("2,500", DecimalMark::comma).value == 2.5);
  CHECK(read_number("2,500", DecimalMark::unknown).status == Number::ambiguous);
  CHECK(read_number("2.500", DecimalMark::comma).status == Number::ambiguous);
  for (const char* text : {"1,2,3", "1 2", "12.34,5", "0x10", "+-1", "%", "1e"}) {
    CHECK(read_number(text, DecimalMark::unknown).status == Number::not_a_number);
  }
}

TEST_CASE("the scanner gives back what was written, across its windows") {
  std::mt19937 random(GENERATE(range(0U, 6U)));
  const std::string_view letters = GENERATE("ab", "ab,\"\n\r ");
  std::vector<std::vector<std::string>> written(1500);
  std::string text;
  for (auto& row : written) {
    for (std::size_t count = 1 + random() % 5; count-- > 0;) {
      const auto& cell =
          row.emplace_back('<' + random_text(random, letters, random() % 900 == 0 ? 40'000 : 20) + '>');
      std::string quoted = "\"";
      for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
      text += (cell.find_first_of(",\"\n\r") == std::string::npos ? cell : quoted + '"') +
              (count == 0 ? "" : ",");
    }
    text += std::array{"\n", "\r\n", "\r", "\n,,\n"}.at(random() % 4);
  }
  const std::size_t size = text.size();
  text.resize(size + 128);
  RowScanner scanner({text.data(), size}, 0, size, ',');
  std::vector<std::vector<std::string>> read;
  for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
    for (const Row& row : rows) read.emplace_back(row.cells, row.cells + row.size);
  }
  REQUIRE(read == written);
}

TEST_CASE("a dictionary numbers tuples as a map does") {
  const std::size_t fields = GENERATE(1, 2, 3);
  std::mt19937 random(fields);
  std::vector<std::vector<std::string>> keys(5000);
  std::map<std::vector<std::string>, std::uint32_t> seen;
  std::vector<std::uint32_t> right;
  for (auto& key : keys) {
    for (std::size_t field = 0; field < fields; ++field)
      key.push_back(random_text(random, "a", 34) + random_text(random, "ab", 1));
    if (!right.empty() && random() % 3 == 0) key = keys[right.size() - 1];
    right.push_back(seen.try_emplace(key, seen.size()).first->second);
  }
  Dictionary dictionary(fields);
  std::vector<std::uint32_t> codes(keys.size());
  dictionary.add(
      keys.size(), [&](std::size_t key, std::size_t field) { return std::string_view(keys[key][field]); },
      codes.data());
  REQUIRE(codes == right);
  for (const auto& [key, code] : seen) REQUIRE(dictionary.text(code, fields - 1) == key.back());
}

TEST_CASE("repeats are found in any order of rows") {
  const int sorted_side = GENERATE(-1, 0, 1);
  std::mt19937 random(sorted_side + 1);
  constexpr std::uint32_t count = 150'000;
  std::array<std::vector<std::uint32_t>, 2> sides;
  for (auto& side : sides) std::generate_n(std::back_inserter(side), count, [&] { return random() % 900; });
  if (sorted_side >= 0) std::ranges::sort(sides.at(sorted_side));
  std::vector<std::uint32_t> first(std::size_t{900} * 900, count);
  std::set<std::pair<std::uint32_t, std::uint32_t>> right;
  for (std::uint32_t row = 0; row < count; ++row) {
    auto& earliest = first[sides[0][row] * 900 + sides[1][row]];
    if (earliest < row) right.emplace(earliest, row);
    earliest = std::min(earliest, row);
  }
  std::set<std::pair<std::uint32_t, std::uint32_t>> found;
  for (const auto repeat : find_repeats(sides[0], 900, sides[1], 900))
    found.emplace(repeat.first, repeat.later);
  REQUIRE(found == right);
}

}  // namespace
}  // namespace matchbench
