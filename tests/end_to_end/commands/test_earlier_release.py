"""Plugins, results and fitted models of release 0.1.0 work with this one."""

import gzip
import json
import re
import shutil
import subprocess
import tarfile

import pytest
from harness import ROOT, LongTable

RELEASED = ROOT / "tests" / "data" / "release-0.1.0"
PLUGINS = ["matchers/simulated", "fusion/weighted_sum", "metrics/fnmr_at_fmr", "metrics/rank", "sampling/stratified"]

# A gap between cohorts, as a user of that release may have written one.
GAP = """
#include <matchbench/metric.hpp>

struct Gap {
  static constexpr auto name = "gap";
  static constexpr std::array outputs{mb::number_output("fnmr_gap", mb::Better::lower, 0, 1)};
  static constexpr mb::Rate fmr{1, 100};
  static mb::Needs needs() { return {.flags = MB_NEEDS_SIBLINGS, .fmrs = {&fmr, 1}}; }
  static mb::Figure evaluate(const mb::Evidence& seen) {
    if (seen.roc.mated() > 1000) throw mb::Refusal("these are not the study's pairs");
    const auto fnmr = [&](mb::Roc cohort) { return cohort.at_fmr(fmr, seen.threshold_source).fnmr().value; };
    return std::abs(fnmr(seen.siblings[0]) - fnmr(seen.siblings[1]));
  }
};
MATCHBENCH_PLUGINS(Gap)
"""


@pytest.fixture(scope="module")
def old_plugins(tmp_path_factory):
    """Built against the released SDK, each under another name than the shipped one has."""
    folder = tmp_path_factory.mktemp("old")
    with tarfile.open(RELEASED / "sources.tar.gz") as sources:
        sources.extractall(folder)
    (folder / "plugins/gap.cpp").write_text(GAP)
    for plugin in [*PLUGINS, "gap"]:
        source = folder / "plugins" / f"{plugin}.cpp"
        source.write_text(re.sub(r'auto name = "', 'auto name = "old_', source.read_text()))
        subprocess.run(
            [
                "g++",
                "-std=c++20",
                "-shared",
                "-fPIC",
                "-fvisibility=hidden",
                "-ffp-contract=off",
                "-Isdk/include",
                source,
                "-o",
                f"old_{source.stem}.so",
            ],
            cwd=folder,
            check=True,
        )
    return folder


def study(bench, prefix):
    shutil.copy(RELEASED / "strata.csv", bench.folder)
    return (RELEASED / "study.yaml").read_text().replace("OLD", prefix)


def assert_released_values(table, name):
    for key, row in LongTable(RELEASED / name).items():
        # 0.1.0 counted probes under `enrolment` too; they are now under `acquisition`.
        if key[2:] == ("enrolment", "samples"):
            assert table.value(*key) + table.value(*key[:2], "acquisition", "samples") == row["value"]
            continue
        assert table.value(*key) == pytest.approx(row["value"], rel=1e-12), key


def test_its_plugins_give_its_figures(bench, old_plugins):
    run = bench.run(study(bench, "old_"), "--plugin-dir", old_plugins, report=True)
    assert_released_values(run.metrics, "metrics.csv")
    assert_released_values(run.designs, "designs.csv")
    assert run.metrics["one", "all", "low", "fnmr"]["high"] > run.metrics.value("one", "all", "low", "fnmr")


def test_its_gap_between_cohorts_has_an_interval_that_never_denies_equal_cohorts(bench, old_plugins):
    metrics = ["metrics.old={metric: old_gap}", "metrics.new={metric: fairness, options: {fmr: 0.01}}"]
    run = bench.run(study(bench, ""), "--plugin-dir", old_plugins, *(f"--set={one}" for one in metrics))
    old, new = (run.metrics["two", "race=*", metric, "fnmr_gap"] for metric in ("old", "new"))
    assert old["value"] == new["value"]
    assert old["low"] == 0 < old["value"] < old["high"] < 1
    assert "one-sided" in old["note"] and "one-sided" not in new["note"]


def test_its_study_and_its_model_give_its_figures(bench):
    run = bench.run(study(bench, ""), "--set", f"systems.both.fit={{model: {RELEASED / 'model.json'}}}")
    assert_released_values(run.metrics, "metrics.csv")


def test_its_results_open(bench):
    text = gzip.decompress((RELEASED / "results.json.gz").read_bytes())
    (bench.folder / "out").mkdir()
    (bench.folder / "out" / "results.json").write_bytes(text)
    bench.command("report", "out")
    page = (bench.folder / "out" / "report.html").read_text()
    [size] = [row["value"] for row in json.loads(text)["designs"] if (row["stratum"], row["output"]) == ("all", "size")]
    fnmr = LongTable(RELEASED / "metrics.csv").value("both", "all", "low", "fnmr")
    assert f"{size:,}" in page and f"{100 * fnmr:.3g}" in page
    assert list((bench.folder / "out" / "figures").glob("*det*.svg"))
