#include "experiment/tree.hpp"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "base/lists.hpp"
#include "experiment/default_metrics.hpp"
#include "experiment/shape.hpp"
#include "experiment/values.hpp"

namespace matchbench {
namespace {

using Texts = std::vector<std::string>;

/// The message of the InputError that `body` throws; empty if it throws none.
template <class Body>
std::string refusal(const Body& body) {
  try {
    body();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

bool says(const std::string& message, const char* words) { return message.find(words) != std::string::npos; }

TEST_CASE("every scalar stays the text that was typed, also through writing and reading again") {
  const Texts typed{"NO", "007", "1e6", "null", "a: b", "", "x #y"};
  const Node root = parse_yaml("labels: [NO, 007, 1e6, 'null', 'a: b', '', \"x #y\"]", "file");
  CHECK(root["labels"].texts() == typed);
  CHECK(parse_yaml(emit_yaml(root), "again")["labels"].texts() == typed);
  CHECK(parse_yaml(emit_yaml(Node::map().set("labels", Node::of(typed))), "built")["labels"].texts() ==
        typed);
}

TEST_CASE("a map's own keys stand over those that it merges") {
  const Node root = parse_yaml("base: &base {a: 1, b: 2}\nown: {<<: *base, b: 3}", "file");
  CHECK(root["own"].texts_by_key() == Properties{{"a", "1"}, {"b", "3"}});
}

TEST_CASE("a mistake in the text is named with its line") {
  const auto [text, cause, place] = GENERATE(table<const char*, const char*, const char*>({
      {"a: 1\nb: 2\na: 3", "already set on line 1", "file:3"},
      {"a: 1\n---\nb: 2", "a second document", "file:2"},
      {"a: &x [*x]", "refers to itself", "file:1"},
      {"a:\n  b: 'open\nc: 'shut'", "never closed", "file:2"},
      {"a:\n  b: 1\n\tc: [", "indented with a tab", "file:3"},
  }));
  const std::string message = refusal([yaml = text] { parse_yaml(yaml, "file"); });
  INFO(message);
  CHECK((says(message, cause) && says(message, place)));
}

TEST_CASE("an override replaces, adds or removes, and finds names that hold dots") {
  Node root = parse_yaml("systems: {v1.2: {column: a}}\ncohorts: [race, sex]\nseed: 1", "file");
  for (const char* setting :
       {"systems.v1.2.column=b", "cohorts.1=[age, sex]", "seed=null", "intervals.level=0.9"})
    apply_override(root, setting);
  CHECK(root["systems"]["v1.2"]["column"].text == "b");
  CHECK(root["cohorts"].items.at(1).texts() == Texts{"age", "sex"});
  CHECK(!root["seed"]);
  CHECK(root["intervals"]["level"].text == "0.9");
  CHECK(says(refusal([&] { apply_override(root, "cohorts.2=age"); }), "no item `2`"));
  CHECK(says(refusal([&] { apply_override(root, "seed=null"); }), "no `seed` to remove"));
}

TEST_CASE("times and sizes have their units") {
  CHECK(parse_duration("500ms") == 0.5);
  CHECK(parse_duration("2 min") == 120);
  CHECK(parse_size("4G") == 4294967296.0);
  CHECK(parse_size("4GB") == 4e9);
  CHECK((!parse_size("4096") && !parse_size("-1G") && !parse_duration("2 fortnights")));
}

TEST_CASE("a shape gives plain spellings, and reports several mistakes at once") {
  const Shape form = shape::record({{"count", shape::integer(1, 1e7), "", shape::required},
                                    {"on", shape::flag()},
                                    {"rates", shape::list(shape::rate())}});
  Registry registry({});
  const auto checked = [&](const char* text) {
    Node root = parse_yaml(text, "file");
    check_shape(root, form, ".", registry);
    return root;
  };
  const Node root = checked("{count: 1e6, on: Yes, rates: 0.25}");
  CHECK(root["count"].integer() == 1'000'000U);
  CHECK(root["on"].flag() == true);
  CHECK(root["rates"].numbers() == std::vector{0.25});
  CHECK(checked("count: 010")["count"].integer() == 10U);
  CHECK(says(refusal([&] { checked("on: true"); }), "needs `count`"));
  const std::string message = refusal([&] { checked("{count: 1.5, rate: 1, on: }"); });
  for (const char* words : {"`1.5` is not a whole number", "did you mean `rates`", "`on` has no value"})
    CHECK(says(message, words));
}

TEST_CASE("the default FMRs go as far as the pairs allow a false match") {
  CHECK(default_fmrs(9).empty());
  CHECK(default_fmrs(999).size() == 2);
  CHECK(default_fmrs(1000).back().denominator == 1000);
  CHECK(default_fmrs(UINT64_MAX).size() == 19);
  Registry registry({});
  const std::vector<mb_rate> fmrs{{25, 1000}, {0, 1}, {25, 1000}};
  CHECK(names_of(default_metrics(registry, fmrs, true)) == Texts{"auc", "eer", "fnmr_at_2.5e-2",
                                                                 "fnmr_at_2.5e-2_per_cohort", "fnmr_at_0",
                                                                 "fnmr_at_0_per_cohort"});
}

}  // namespace
}  // namespace matchbench
