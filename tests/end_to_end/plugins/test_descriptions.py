"""The host knows a plugin only by what it says of itself."""

import html
import re
import subprocess

import numpy as np
import pytest
from harness import BUILD, ORACLES, ROOT, read_csv, write_csv

METRICS = {
    "a_prime": {"threshold": 1},
    "actual_dcf": {},
    "auc": {},
    "cllr": {},
    "cmc": {"max_rank": 3},
    "d_prime": {"threshold": 1},
    "eer": {},
    "error_versus_discard": {"threshold": 1},
    "fairness": {"fmr": 0.05},
    "fnmr_at_fmr": {"fmr": 0.05},
    "fold_accuracy": {},
    "impostor_correlation": {},
    "mean_average_precision": {},
    "min_dcf": {},
    "open_set": {"fpir": 0.2},
    "rank": {"rank": 2},
    "rates_at_threshold": {"threshold": 1},
}
FUSIONS = {
    "borda": {},
    "formula": {"formula": "one * two"},
    "logistic": {},
    "max": {},
    "min": {},
    "sum": {},
    "weighted_sum": {"weights": [1, 2]},
}
DESIGNS = {
    "claim": {"at_least": 0.7},
    "multistage": {"bound": 0.05, "site_icc": 0.05, "site_cost": 20},
    "simple_random": {"bound": 0.01},
    "stratified": {"bound": 0.01},
    "systematic": {"bound": 0.01},
    "target_fmr": {"fmr": 1e-4},
}

# Offers the plugins of the LIBRARIES again, under other names.
COPIES = """
#include <dlfcn.h>
#include <matchbench/abi.h>

#include <cstring>
#include <string>
#include <vector>

const mb_library* matchbench_library() {
  static std::vector<const mb_plugin*> copies;
  if (copies.empty()) {
    for (const char* file : {LIBRARIES}) {
      const auto open = reinterpret_cast<decltype(&matchbench_library)>(dlsym(dlopen(file, RTLD_NOW), __func__));
      auto* copy = new mb_plugin(*open()->plugins[0]);
      copy->name = strdup(("copy_of_" + std::string(copy->name)).c_str());
      copies.push_back(copy);
    }
  }
  static const mb_library library{sizeof(mb_library), MB_ABI_VERSION, copies.data(), copies.size()};
  return &library;
}
"""

NOVEL = """
#include <matchbench/metric.hpp>

struct Novel {
  static constexpr auto name = "novel";
  static constexpr std::array outputs{mb::proportion_output("slips", MB_OUTPUT_OF_MATED, mb::Better::lower),
                                      mb::count_output("slipped")};
  static std::array<mb::Figure, 2> evaluate(const mb::Evidence& seen) {
    const mb::OperatingPoint point = seen.roc.at(1);
    seen.series("slope", std::array{1.0, 10.0}, std::array{0.5, 0.25});
    return {point.fnmr(), static_cast<double>(point.false_non_matches)};
  }
#ifdef MISTAKEN
  static constexpr double threshold = 1;
  static mb::Needs needs() { return {.thresholds = {&threshold, 1}}; }
  static std::array<mb::Figure, 2> from_rates(std::span<const mb::ErrorRates> rates) { return {rates[0].fmr}; }
#endif
#ifdef DESCRIBED
  static void describe(const mb::Describer& about) {
    about.heading("slipping", "on ice");
    about.output({.name = "slips", .label = "SR", .long_label = "slip rate", .role = mb::Role::error_rate,
                  .events = "slipped"});
    about.series({.name = "slope", .title = "Slope", .explanation = "Steeper is worse.",
                  .x = {"Height", mb::Scale::log}, .y = {.label = "Grip", .unit = mb::Unit::percent}});
  }
#endif
};
MATCHBENCH_PLUGINS(Novel)
"""


def compile_plugin(bench, source, *flags):
    (bench.folder / "plugins").mkdir()
    include = f"-I{ROOT / 'sdk/include'}"
    command = ["c++", "-std=c++20", "-shared", "-fPIC", include, *flags, "-xc++", "-", "-o", "plugins/copies.so"]
    subprocess.run(command, input=source, text=True, cwd=bench.folder, check=True)
    return "--plugin-dir", "plugins"


def study(bench, metrics):
    """Thirty people in a gallery, and ten more probes who are not. The second system is weaker on one cohort."""
    random = np.random.default_rng(3)
    rows = [
        [f"p{a}", f"r{b}", a, b, "xy"[a % 2], "xy"[b % 2], a % 7, b % 5]
        + [*random.normal([3 * (a == b), (1 + a % 2) * (a == b)])]
        for a in range(40)
        for b in range(30)
    ]
    header = [f"{side}_{name}" for name in ("id", "subject", "group", "quality") for side in ("probe", "reference")]
    write_csv(bench.folder / "scores.csv", [*header, "one", "two"], rows)
    return {
        "systems": {name: {"scores": "scores.csv", "column": name} for name in ("one", "two")},
        "cohorts": ["group"],
        "metrics": metrics,
        "intervals": {"replicates": 50},
    }


def shown(run):
    """All that a reader sees, short of the provenance, which names the plugins' files."""
    page = re.sub(r"[0-9.,]+ [µm]s<", "a moment<", (run.out / "report.html").read_text())
    charts = {path.name: path.read_text() for path in run.out.glob("figures/*") if path.suffix != ".pdf"}
    return run.stdout, page[: page.index("<h2>Provenance")], charts


def shown_alike(bench, names, experiment):
    """What `experiment(prefix)` shows, which must be the same with the shipped plugins and with their copies."""
    files = ", ".join(f'"{BUILD / "lib/matchbench" / name}.so"' for name in names)
    flags = compile_plugin(bench, COPIES.replace("LIBRARIES", files))
    original, copy = (
        shown(bench.run(experiment(prefix), *flags, report=True, out=prefix + "out")) for prefix in ("", "copy_of_")
    )
    # The page says which rule or matcher gave a system's scores.
    assert (copy[0], re.sub(r"(fusion \(|matcher )copy_of_", r"\1", copy[1]), copy[2]) == original
    return copy


def test_a_renamed_copy_of_a_shipped_metric_gets_the_same_words_charts_and_findings(bench):
    def experiment(prefix):
        metrics = {f"m{n}": {"metric": prefix + name, "options": METRICS[name]} for n, name in enumerate(METRICS)}
        metrics[f"m{list(METRICS).index('error_versus_discard')}"]["quality"] = "quality"
        return study(bench, metrics)

    _, page, charts = shown_alike(bench, METRICS, experiment)
    assert {"cmc-one-group.csv", "correlation_raw-two-group.csv"} <= charts.keys()
    assert all(words in page for words in ("Rank-2 rate", "minDCF", "at FPIR 20%", "GARBE", "A′", "minCllr", "mINP"))


def test_a_renamed_copy_of_a_shipped_fusion_rule_gets_the_same_words_charts_and_findings(bench):
    def experiment(prefix):
        fused = study(bench, {"auc": {"metric": "auc"}})
        for n, (name, options) in enumerate(FUSIONS.items()):
            fused["systems"][f"f{n}"] = {"fusion": prefix + name, "of": ["one", "two"], "options": options}
        return fused

    assert "f6" in shown_alike(bench, FUSIONS, experiment)[1]


def test_a_renamed_copy_of_a_shipped_design_gets_the_same_words_and_charts(bench):
    def experiment(prefix):
        strata = ORACLES / "sample_size" / "strata.csv"
        designs = {name: {"design": prefix + name, "options": own, "strata": strata} for name, own in DESIGNS.items()}
        del designs["target_fmr"]["strata"]
        return {"designs": designs}

    _, page, charts = shown_alike(bench, DESIGNS, experiment)
    assert {"size-stratified.csv", "saving-stratified.csv", "power-claim.csv"} <= charts.keys()
    assert all(words in page for words in ("know the overall rate within 1 point", "hance that all strata pass"))


def test_renamed_copies_of_a_matcher_of_embeddings_and_of_s_norm_get_the_same_words_charts_and_findings(bench):
    random = np.random.default_rng(4)
    np.save(bench.folder / "e.npy", random.normal(size=(40, 8)).repeat(2, axis=0) + random.normal(size=(80, 8)))
    write_csv(bench.folder / "t.csv", ["id", "subject", "set"], [(i, i // 2, "ab"[i < 20]) for i in range(80)])

    def experiment(prefix):
        # Only a shipped matcher is trusted by default, and in a worker this one rounds its sums otherwise.
        raw = {"matcher": prefix + "embeddings", "options": {"file": "e.npy"}, "isolation": "none"}
        normalised = {"fusion": prefix + "s_norm", "of": ["raw"], "background": {"set": "b"}}
        return {"samples": "t.csv", "systems": {"raw": raw, "normalised": normalised}, "intervals": {"replicates": 50}}

    page = shown_alike(bench, ["embeddings", "s_norm"], experiment)[1]
    assert all(words in page for words in ("matcher copy_of_embeddings", "fusion (copy_of_s_norm"))


def test_renamed_copies_of_a_cached_matcher_and_of_the_design_for_trials_get_the_same_words_and_trials(bench):
    def experiment(prefix):
        return {
            "samples": {"simulate": {"cohorts": [{"subjects": 80, "noise": 1}]}},
            "systems": {f"s{n}": {"matcher": prefix + "simulated", "options": {"noise": n / 4}} for n in (1, 2)},
            "pairs": {"trials": {"design": prefix + "medium_difficulty", "options": {"pairs": 12, "tolerance": 1}}},
            "intervals": {"replicates": 50},
        }

    assert "Simulated data" in shown_alike(bench, ["simulated", "medium_difficulty"], experiment)[1]
    original, copy = (read_csv(bench.folder / out / "trials/key.csv") for out in ("out", "copy_of_out"))
    assert original == copy and len(copy) == 12


@pytest.mark.parametrize("name", METRICS)
def test_a_shipped_metric_passes_every_check_of_plugins(bench, name):
    options = [f"--option={key}={value}" for key, value in METRICS[name].items()]
    said = bench.command("check-plugin", BUILD / "lib/matchbench" / f"{name}.so", *options).stdout
    assert "0 failed, 0 skipped" in said
    assert ("from the rates" in said) == (name in ("actual_dcf", "fairness"))


def test_a_metric_whose_figures_do_not_follow_from_the_rates_that_it_takes_fails_its_check(bench):
    compile_plugin(bench, NOVEL, "-DMISTAKEN")
    said = bench.command("check-plugin", "plugins/copies.so", status=1).stdout
    assert "FAILED   gives the same figures from the rates: `slips` is 1, and not 0" in said


def test_a_new_metric_gets_its_words_and_its_chart_from_its_description(bench):
    flags = compile_plugin(bench, NOVEL, "-DDESCRIBED")
    run = bench.run(study(bench, {"m": {"metric": "novel"}}), *flags, report=True)
    page = html.unescape(shown(run)[1])
    slipped = run.metrics.value("two", "all", "m", "slipped")
    assert all(words in page for words in ("Slipping on ice", "SR on ice", f"{slipped:.0f} of 30", "Steeper is worse."))
    assert list(read_csv(run.out / "figures/slope-one-group.csv")[0])[1:3] == ["Height", "Grip"]


def test_a_metric_that_describes_nothing_is_called_by_its_names(bench):
    run = bench.run(study(bench, {"m": {"metric": "novel"}}), *compile_plugin(bench, NOVEL), report=True)
    (output, _) = run.results["metric_infos"][0]["outputs"]
    assert (output["label"], output["role"], output["percent"]) == ("slips", "error_rate", True)
    assert list(read_csv(run.out / "figures/slope-one-group.csv")[0])[1:3] == ["x", "y"]
