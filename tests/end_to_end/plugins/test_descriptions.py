"""The report knows a metric only by what it says of itself."""

import html
import re
import subprocess

import numpy as np
from harness import ROOT, read_csv, write_csv

SHIPPED = {
    "a_prime": {"threshold": 1},
    "auc": {},
    "cmc": {"max_rank": 3},
    "d_prime": {"threshold": 1},
    "eer": {},
    "fairness": {"fmr": 0.05},
    "fnmr_at_fmr": {"fmr": 0.05},
    "fold_accuracy": {},
    "impostor_correlation": {},
    "min_dcf": {},
    "open_set": {"fpir": 0.2},
    "rank": {"rank": 2},
    "rates_at_threshold": {"threshold": 1},
}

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
    includes = [f"-I{ROOT / 'sdk/include'}", f"-I{ROOT / 'plugins/metrics'}"]
    command = ["c++", "-std=c++20", "-shared", "-fPIC", *includes, *flags, "-xc++", "-", "-o", "plugins/copies.so"]
    subprocess.run(command, input=source, text=True, cwd=bench.folder, check=True)
    return "--plugin-dir", "plugins"


def study(bench, metrics):
    """Thirty people in a gallery, and ten more probes who are not. The second system is weaker on one cohort."""
    random = np.random.default_rng(3)
    rows = [
        [f"p{a}", f"r{b}", a, b, "xy"[a % 2], "xy"[b % 2], *random.normal([3 * (a == b), (1 + a % 2) * (a == b)])]
        for a in range(40)
        for b in range(30)
    ]
    header = [f"{side}_{name}" for name in ("id", "subject", "group") for side in ("probe", "reference")]
    write_csv(bench.folder / "scores.csv", [*header, "one", "two"], rows)
    return {
        "systems": {name: {"scores": "scores.csv", "column": name} for name in ("one", "two")},
        "cohorts": ["group"],
        "metrics": metrics,
        "intervals": {"replicates": 50},
    }


def shown(run):
    """All that a reader sees, short of the provenance, which names the plugins' files."""
    page = (run.out / "report.html").read_text()
    charts = {path.name: path.read_text() for path in run.out.glob("figures/*") if path.suffix != ".pdf"}
    return run.stdout, page[: page.index("<h2>Provenance")], charts


def test_a_renamed_copy_of_a_shipped_metric_gets_the_same_words_charts_and_findings(bench):
    sources = "".join((ROOT / f"plugins/metrics/{name}.cpp").read_text() for name in SHIPPED)
    exports = re.compile(r"MATCHBENCH_PLUGINS\((.*)\)")
    renamed, count = re.subn(r'(constexpr auto name = ")', r"\1copy_of_", exports.sub("", sources))
    assert count == len(SHIPPED)
    flags = compile_plugin(bench, f"{renamed}MATCHBENCH_PLUGINS({', '.join(exports.findall(sources))})")

    def run(prefix):
        metrics = {f"m{n}": {"metric": prefix + name, "options": SHIPPED[name]} for n, name in enumerate(SHIPPED)}
        return bench.run(study(bench, metrics), *flags, report=True, out=prefix + "out")

    original, copy = shown(run("")), shown(run("copy_of_"))
    assert copy == original
    assert {"cmc-one-group.csv", "correlation_raw-two-group.csv"} <= copy[2].keys()
    assert all(words in copy[1] for words in ("Rank-2 rate", "minDCF", "at FPIR 20%", "GARBE", "A′"))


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
