#include "dataset/dictionary.hpp"

#include <catch2/catch.hpp>
#include <map>
#include <string>
#include <vector>

#include "matchbench/random.hpp"

namespace matchbench {

TEST_CASE("texts of any length are numbered in order of first appearance") {
  mb::Random random(3);
  Dictionary dictionary;
  std::map<std::string, std::uint32_t> expected;
  // Short texts come both in batches of their own and among long ones.
  for (const std::size_t longest : {3, 7, 8, 40, 7, 3}) {
    std::vector<std::string> texts(3000);
    for (std::string& text : texts) {
      for (auto left = random.below(longest + 1); left > 0; --left)
        text += random.below(2) == 0 ? 'a' : '\xC3';
    }
    std::vector<std::uint32_t> known;
    std::vector<std::uint32_t> codes;
    for (const auto& text : texts)
      known.push_back(expected.contains(text) ? expected[text] : Dictionary::absent);
    for (const auto& text : texts) codes.push_back(expected.try_emplace(text, expected.size()).first->second);
    CHECK(dictionary.find(texts) == known);
    CHECK(dictionary.add(texts) == codes);
    CHECK(dictionary.texts(codes) == texts);
  }
}

}  // namespace matchbench
