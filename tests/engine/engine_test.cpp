#include "engine/engine.hpp"

#include <tbb/global_control.h>

#include <catch2/catch.hpp>
#include <future>
#include <mutex>

namespace matchbench {
namespace {

template <class Number>
Array vector_of(std::string name, const std::vector<Number>& values) {
  const char kind = std::is_floating_point_v<Number> ? 'f' : 'i';
  return {std::move(name),
          {reinterpret_cast<const char*>(values.data()), values.size(), 1, true, kind, sizeof(Number)}};
}

/// An idle TBB worker holds on to its last observer's record, from memory where LeakSanitizer does not look.
/// Workers that have ended hold nothing, so any leak that is then reported is real.
const struct WorkersEndAtExit {
  ~WorkersEndAtExit() {
    tbb::task_scheduler_handle workers{tbb::attach{}};
    tbb::finalize(workers, std::nothrow);
  }
} workers_end_at_exit;

/// A table in memory, with a log of its own.
struct Client {
  explicit Client(std::vector<double> given) : scores(std::move(given)) {
    context.machine = {.threads = 2, .memory = std::uint64_t{8} << 30U, .report = false};
    context.inputs["<pairs>"] = {vector_of("probe_id", probes), vector_of("reference_id", references),
                                 vector_of("mated", mated), vector_of("score", scores)};
    context.log = [this](LogLevel /*level*/, std::string_view text) {
      const std::scoped_lock lock(mutex);
      said += text;
    };
  }

  double auc(const std::string& system) const {
    const auto experiment =
        parse_experiment("systems: {" + system + ": {scores: <pairs>}}", "study.yaml", context);
    const Results results = evaluate(experiment, context);
    return std::ranges::find(results.metrics, "auc", &MetricRow::metric)->estimate.value;
  }

  // The last row compares a sample with itself.
  std::vector<int> probes{11, 12, 11, 12, 11}, references{21, 22, 22, 21, 11}, mated{1, 1, 0, 0, 1};
  std::vector<double> scores;
  Context context;
  std::mutex mutex;
  std::string said;
};

TEST_CASE("scores in memory meet the rules for pairs") {
  const Client client({3.5, 1.5, 2.5, 0.5, -9.5});
  CHECK(client.auc("mine") == 0.75);
  CHECK_THAT(client.said, Catch::Contains("self-comparison"));
}

TEST_CASE("two evaluations run at once, each with its own inputs and log") {
  const Client first({3.5, 1.5, 2.5, 0.5, 9.5});
  const Client second({3.5, 2.5, 1.5, 0.5, 9.5});
  for (int round = 0; round < 5; ++round) {
    auto other = std::async(std::launch::async, [&] { return second.auc("second"); });
    CHECK(first.auc("first") == 0.75);
    CHECK(other.get() == 1);
  }
  CHECK_THAT(first.said, Catch::Contains("<pairs>") && !Catch::Contains("second"));
  CHECK_THAT(second.said, Catch::Contains("<pairs>") && !Catch::Contains("first"));
}

TEST_CASE("an evaluation can be cancelled") {
  Client client({3.5, 1.5, 2.5, 0.5, 9.5});
  client.context.cancelled = [] { return true; };
  CHECK_THROWS_AS(client.auc("mine"), Cancelled);
}

TEST_CASE("an error keeps its cause, place and remedy apart") {
  try {
    parse_experiment("systems: {a: {scores: <pairs>}}\ncohort: [race]\n", "study.yaml",
                     Client({1, 2, 3, 4, 5}).context);
    FAIL("the misspelt key was taken");
  } catch (const InputError& error) {
    CHECK(error.parts().cause == "unknown key `cohort`");
    CHECK(error.parts().where.line == 2);
    CHECK(error.parts().help == "did you mean `cohorts`?");
  }
}

}  // namespace
}  // namespace matchbench
