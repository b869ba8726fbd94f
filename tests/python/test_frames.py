"""pandas, h5py and matplotlib, and the notebook that uses them."""

import json

import h5py
import matchbench as mb
import matplotlib
import numpy as np
import pandas as pd
import pytest
from harness import ROOT

matplotlib.use("agg")


@pytest.mark.parametrize("kind", [object, "category", "string"])
def test_a_frame_gives_the_tables_of_its_csv(bench, people, kind):
    frame = pd.DataFrame(people.pairs).astype({"probe_subject": kind, "probe_race": kind, "score": "Float64"})
    frame["indoors"] = np.arange(len(frame)) % 3 == 0
    frame.loc[5, "score"] = pd.NA
    frame = frame.sample(frac=1, random_state=1)
    results = mb.evaluate(table=frame, by=["race", "indoors"])
    frame.to_csv("table.csv", index=False)
    written = bench.eval("table.csv", "--by", "race", "--by", "indoors").out
    for table in ("metrics", "findings"):
        saved = pd.read_csv(written / f"{table}.csv", float_precision="round_trip")
        assert list(results.frame(table).columns) == list(saved.columns)
        assert results.frame(table).fillna("").values.tolist() == saved.fillna("").values.tolist()


def test_embeddings_in_a_frame(people):
    wide = pd.DataFrame(people.vectors)
    listed = pd.DataFrame({"person": people.subjects, "vector": list(people.vectors)})
    for arguments in [
        {"embeddings": wide, "subjects": listed["person"]},
        {"embeddings": listed["vector"], "samples": listed[["person"]]},
        {"embeddings": listed},
        {"embeddings": wide.assign(person=people.subjects)},
    ]:
        assert mb.evaluate(**arguments).value("auc.auc") == people.auc()


def test_hdf5(people):
    with h5py.File("data.h5", "w") as file:
        file["features"], file["labels"] = people.vectors, people.subjects.astype("S")
        file["trials/score"], file["trials/mated"] = people.scores, people.mated
    assert mb.evaluate(embeddings="data.h5").value("auc.auc") == people.auc()
    assert mb.evaluate(embeddings="data.h5#features", subjects="data.h5#labels").value("auc.auc") == people.auc()
    assert mb.evaluate(table="data.h5#trials").value("auc.auc") == people.auc()


def test_a_plot_goes_on_the_callers_axes(people):
    from matplotlib.figure import Figure

    results = mb.evaluate(
        embeddings=people.vectors, subjects=people.subjects, by={"race": np.char.add("$\\x$", people.race)}
    )
    figure = Figure()
    ax = figure.subplots()
    assert results.plot("det", ax=ax) is ax
    assert "FMR" in ax.get_xlabel() and len(ax.lines) >= 2
    [line] = [line for line in ax.lines if line.get_label().endswith("$b")]
    within = (people.race[people.first] == "b") & (people.race[people.second] == "b")
    mated, non_mated = people.scores[within & people.mated], people.scores[within & ~people.mated]
    counted = {(np.sum(non_mated >= score), np.sum(mated < score)) for score in people.scores[within]}
    drawn = {(round(x * non_mated.size), round(y * mated.size)) for x, y in line.get_xydata()}
    assert len(drawn) > 10 and drawn <= counted | {(0, mated.size)}
    for kind in ("roc", "density", "thresholds", "dots", "fmr_matrix"):
        results.plot(kind, ax=figure.add_subplot())
    figure.savefig("figure.pdf")
    with pytest.raises(mb.InputError, match="`det`"):
        results.plot("dte")


def test_the_summary_in_a_notebook_is_text(people):
    results = mb.evaluate(
        embeddings=people.vectors, subjects=people.subjects, by={"race": np.char.add("<b>", people.race)}
    )
    assert "&lt;b&gt;a" in results._repr_html_() and "<b>" not in results._repr_html_()


def test_the_notebook_runs(tmp_path):
    names = {}
    for cell in json.loads((ROOT / "examples" / "bias_in_embeddings.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    gaps = names["results"].findings.query("kind == 'gap' and output == 'fmr' and verdict == 'supported'")
    assert set(gaps["second"]) == {"group=b"}
    assert (tmp_path / "det.pdf").read_bytes().startswith(b"%PDF")
