#include "report/wording/wording.hpp"

#include <catch2/catch.hpp>

#include "report/privacy/redaction.hpp"
#include "report/terminal/layout.hpp"
#include "report/wording/phrase.hpp"

namespace matchbench {
namespace {

TEST_CASE("a term is spelt out once for each reader, and braces in a name stay text") {
  const Phrase eer = term("EER", "equal error rate");
  const Phrase sentence = phrase("the {} of {} is below that {}", eer, strong("a{}b"), eer).as_sentence();
  CHECK(Reader().plain(sentence) == "The EER (equal error rate) of a{}b is below that EER.");
  CHECK(Reader().plain(phrase("{} leads", strong("ir50")).as_sentence()) == "ir50 leads.");
  CHECK(capitalised("minDCF at best") == "minDCF at best");
}

TEST_CASE("a figure that flatters is given as its bound") {
  const Estimate flattering{0.5, 0.25, 1, "", Sided::at_least};
  CHECK(figure_text(flattering) == "at least 0.25");
  CHECK(interval_text(flattering).empty());
}

TEST_CASE("a paragraph keeps its margin and the terminal's width") {
  const std::string word(44, 'x');
  CHECK(paragraph(word + ' ' + word + "\n" + word, "Tag", 11) ==
        "Tag        " + word + ' ' + word + "\n           " + word + '\n');
}

TEST_CASE("quoted text stays in a message only if it is known to be no id") {
  const Results results{
      .experiment =
          "seed: 7\nsystems: {ours: {scores: /data/ann/a.csv}}\npairs: {probe: {subject: [ann]}}\n"};
  const Redactor redactor(results, {"subject"});
  CHECK(redactor.message("`ours` in `a.csv` lacks `ann` and `7`; try `--by seed` or `seed: 3`") ==
        "`ours` in `a.csv` lacks [withheld] and [withheld]; try `--by seed` or `seed: 3`");
  CHECK(redactor.message("cannot open /data/Ann Lee/1.jpg: it is 1/2 empty") ==
        "cannot open [withheld]: it is 1/2 empty");
  CHECK(redactor.message("first `o`neil`: blurred") == "first [withheld]");
  CHECK_THAT(redactor.experiment(), Catch::Contains("ours") && !Catch::Contains("[ann]"));
}

}  // namespace
}  // namespace matchbench
