"""The output folder, the report and its figures."""

import base64
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from harness import ROOT, read_csv, write_csv
from reports import findings, open_quietly, page, study, write_scores
from selenium.webdriver.common.by import By

AWKWARD = ["<b id=made>x</b>", "`touch made`", 'it\'s "so"', "=1+1", "a_b^{c}\\", "Zoë 5%s", "]]>&#x", "-->@a;$d0"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_awkward_labels_stay_text_in_the_page_the_figures_and_the_tables(bench, browser):
    write_scores(bench.folder, AWKWARD, people=25)
    name = "=</title><i id=made>'`"
    run = bench.run(study(title=name, systems={name: {"scores": "scores.csv", "column": "one"}}), report=True)
    open_quietly(browser, run, width=390)
    assert browser.title == name
    assert browser.find_elements(By.ID, "made") == []
    assert set(AWKWARD) <= {cell.text for cell in browser.find_elements(By.CSS_SELECTOR, "tbody th")}
    drawings = {
        path.stem: {text.strip() for text in ElementTree.parse(path).getroot().itertext()}
        for path in run.out.glob("figures/*.svg")
    }
    for start in ("det-", "roc-", "thresholds-", "auc-"):  # In keys, and along an axis.
        assert any(set(AWKWARD) <= texts for stem, texts in drawings.items() if stem.startswith(start)), start
    cells = {cell for path in run.out.rglob("*.csv") for row in read_csv(path) for cell in row.values()}
    assert {"'=1+1", "'" + name, "region=%3D1+1"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell) and cell != "-inf"]


def test_figures_come_in_three_forms_and_hold_exact_points(bench):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    stems = {path.stem for path in run.out.glob("figures/*")}
    assert {
        "det-one-region",
        "roc-systems-all",
        "density-two-region",
        "thresholds-one-region",
        "tight-fnmr-one",
    } <= stems
    assert page(run).count("<svg") == len(stems)
    for stem in stems:
        assert (run.out / "figures" / f"{stem}.pdf").read_bytes().startswith(b"%PDF")
    dots = {row["group"]: list(row.values()) for row in read_csv(run.out / "figures/tight-fnmr-one.csv")}
    south = run.metrics["one", "region=south", "tight", "fnmr"]
    assert [float(dots["south"][column]) for column in (1, 3, 4)] == [south["value"], south["low"], south["high"]]
    assert str(bench.folder) not in page(run)


def test_the_report_is_drawn_again_from_the_results_alone(bench):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    whole = page(run)
    (run.out / "report.html").unlink()
    (bench.folder / "scores.csv").unlink()
    bench.command("report", "out")
    assert page(run) == whole
    assert (run.out / "metrics.csv").exists()


def test_results_of_format_1_always_open(bench):
    (bench.folder / "out").mkdir()
    shutil.copy(ROOT / "tests/data/results-format-1.json", bench.folder / "out/results.json")
    run = bench.command("report", "out")
    assert any("comparison effect" in item for item in findings(run))
    stems = {path.stem for path in run.out.glob("figures/*.pdf")}
    assert {
        "humans-steady",
        "cmc-one-race",
        "allocation-plan",
        "size-plan",
        "saving-plan",
        "label-errors-plan",
    } <= stems
    assert any(stem.startswith("fmr-matrix-one") for stem in stems)
    assert "Simulated data" in (run.out / "figures/interaction-effect.svg").read_text()
    assert "no results.json" in bench.command("report", ".", status=2).stderr


def test_thumbnails_appear_only_when_asked_for(bench, browser):
    samples = [(f"{person}-{shot}", person) for person in range(4) for shot in range(2)]
    for name, person in samples:
        (bench.folder / f"{name}.pgm").write_bytes(b"P5 300 150 255\n" + bytes([60 * person]) * 45000)
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path"], [[*row, f"{row[0]}.pgm"] for row in samples])
    np.save(bench.folder / "faces.npy", np.eye(4).repeat(2, axis=0) + np.random.default_rng(1).normal(0, 0.4, (8, 4)))
    experiment = {
        "samples": "samples.csv",
        "systems": {"a": {"matcher": "embeddings", "options": {"file": "faces.npy"}}},
    }
    plain = bench.run(experiment, report=True)
    assert "<img" not in page(plain) and "_thumbnail" not in json.dumps(plain.results["datasets"])
    run = bench.run(experiment | {"report": {"thumbnails": True}}, report=True)
    assert ".pgm" not in json.dumps(run.datasets("worst"))
    assert base64.b64decode(run.datasets("worst")[0]["texts"]["probe_thumbnail"][0], validate=True)[:2] == b"\xff\xd8"
    for path in bench.folder.glob("*.pgm"):
        path.unlink()
    bench.command("report", "out")
    open_quietly(browser, run)
    sizes = browser.execute_script("return [...document.images].map(one => [one.naturalWidth, one.naturalHeight])")
    assert {tuple(size) for size in sizes} == {(112, 56)}


def test_a_run_beside_the_users_own_files_leaves_them_alone(bench):
    write_scores(bench.folder)
    own = bench.write(study(), "experiment.yaml")
    (bench.folder / "figures").mkdir()
    (bench.folder / "figures/det-one-region.svg").write_text("mine")
    before = contents(bench.folder)
    bench.run(own, out=".", report=True)
    assert (bench.folder / "figures/det-one-region.new.svg").exists()
    bench.run(own, out=".")
    after = contents(bench.folder)
    assert before.items() <= after.items()
    assert {str(path) for path in after.keys() - before.keys()} == {
        "results.json",
        "metrics.csv",
        "comparisons.csv",
        "designs.csv",
        "findings.csv",
        "experiment.resolved.yaml",
        "matchbench-files.txt",
    }


def test_a_run_from_its_own_output_folder_keeps_its_inputs(bench):
    write_scores(bench.folder)
    fused = study()
    fused["systems"]["both"] = {"fusion": "sum", "of": ["one", "two"], "fit": "all"}
    first = bench.run(fused)
    auc = first.metrics.value("both", "all", "auc", "auc")
    (model,) = (first.out / "models").iterdir()
    inputs = {path: path.read_bytes() for path in (model, first.out / "experiment.yaml")}
    again = bench.run(first.out / "experiment.yaml", "--set", "seed=5", "--set", f"systems.both.fit={{model: {model}}}")
    assert again.results["seed"] == 5
    assert again.metrics.value("both", "all", "auc", "auc") == auc
    assert {path: path.read_bytes() for path in inputs} == inputs


def test_a_failed_run_leaves_earlier_results_whole(bench):
    write_scores(bench.folder)
    run = bench.run(study(), report=True)
    before = contents(run.out)
    with open(bench.folder / "scores.csv", "a") as file:
        file.write("a,b,a,b,north,oops,1\n")
    bench.run(study(), report=True, status=2)
    assert contents(run.out) == before


def test_many_cohorts_have_their_own_colours_and_their_figures_in_the_terminal(bench):
    write_scores(bench.folder, [f"r{number:02}" for number in range(30)], people=21)
    run = bench.run(study(intervals="none", metrics={"eer": {"metric": "eer"}}), "--details", report=True)
    colours = dict(re.findall(r"<i style=background:#(\w+)></i>(r\d\d)<", page(run)))
    assert len(set(colours.values())) == len(colours) == 30
    shown = re.findall(r"region=r29 +84 +420 +([\d.]+)%", run.stdout)
    exact = [100 * run.metrics.value(system, "region=r29", "eer", "eer") for system in ("one", "two")]
    assert list(map(float, shown)) == pytest.approx(exact, rel=0.005)


def test_redrawing_results_without_curves_says_so(bench):
    write_scores(bench.folder)
    assert "hold no curves" in bench.command("report", bench.run(study()).out).stderr
