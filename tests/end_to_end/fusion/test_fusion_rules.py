"""`formula`, `s_norm` and `borda`, against numpy, scipy and WeSpeaker's figures."""

import numpy as np
import pytest
from harness import real_data, write_csv
from scipy.stats import rankdata
from test_fusion import TWENTIETHS, assert_fused_scores, fused_experiment, normalised, table  # noqa: F401

FORMULAS = {
    "0.7 * a + max(b, 0) - c / 2": lambda a, b, c: 0.7 * a + np.maximum(b, 0) - c / 2,
    "a - b - -c / 2 / 4 - 2 ^ -a ^ 2 * 1e-1": lambda a, b, c: a - b + c / 8 - 2 ** -(a**2) * 0.1,
    'median(a, "b", c) + mean(a, b) * product(a, c)': lambda a, b, c: np.median([a, b, c], 0) + (a + b) / 2 * a * c,
    "if(a > 1, 9 + a, if_failed(b, c))": lambda a, b, c: np.where(a > 1, 9 + a, np.where(np.isnan(b), c, b)) + 0 * a,
    "log(1 + exp(a)) +\n sqrt(abs(b)) * tanh(min(c))": lambda a, b, c: np.log1p(np.exp(a)) + abs(b) ** 0.5 * np.tanh(c),
    "(a <= b) + (a >= c) + (b < c) + sum(a, b, .5)": lambda a, b, c: (
        0.5 + (a <= b) + (a >= c) + (b < c) + a + b + 0 * c
    ),
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_matches_numpy(bench, table, formula):  # noqa: F811
    inputs, scores, mated = table
    run = bench.run(fused_experiment(inputs, TWENTIETHS, fusion="formula", options={"formula": formula}))
    assert_fused_scores(run, FORMULAS[formula](*normalised(scores, "median_mad")), mated, 1e-9)


@pytest.mark.parametrize("function", ["min", "max", "sum", "product", "mean", "median"])
def test_a_formula_can_use_the_inputs_that_did_not_fail(bench, table, function):  # noqa: F811
    inputs, scores, mated = table
    options = {"formula": f"{function}(a, b, c)", "on_failure": "skip", "normalize": "z_score"}
    run = bench.run(fused_experiment(inputs, TWENTIETHS, fusion="formula", options=options))
    expected = getattr(np, "nan" + function.replace("product", "prod"))(normalised(scores, "z_score"), axis=0)
    assert not np.isnan(expected).any()
    assert_fused_scores(run, expected, mated, 1e-9)


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        ("a + * b", 4, "needs a number, a name or `(` here"),
        ("max(a, b", 8, "needs `)` here"),
        ("0.5 a", 4, "needs an operator here"),
        ("0,5 * a", 1, "needs an operator here"),
        ("a + bee", 4, "`bee` is none of the systems in `of`: write a, b, c"),
        ("2 * maks(a, b)", 4, "`maks` is none of the functions abs,"),
        ("a + sqrt(a, b)", 4, "`sqrt` takes 1 argument"),
        ("a + 1e999", 4, "needs a number"),
    ],
)
def test_a_mistake_in_a_formula_is_shown_at_its_place(bench, table, formula, place, cause):  # noqa: F811
    stderr = bench.run(fused_experiment(table[0], fusion="formula", options={"formula": formula}), status=2).stderr
    assert cause in stderr and f"\n    {formula}\n    {' ' * place}^" in stderr


def test_the_deepest_formula_is_read(bench, table):  # noqa: F811
    for depth, status in [(999, 0), (1000, 2)]:
        options = {"formula": "(" * depth + "a" + ")" * depth}
        bench.run(fused_experiment(table[0], fusion="formula", options=options), status=status)


def s_normalised(scores, background, top):
    rows, columns = (np.sort(side[:, background])[:, -top:] for side in (scores, scores.T))
    return ((scores - rows.mean(1)[:, None]) / rows.std(1)[:, None] + (scores - columns.mean(1)) / columns.std(1)) / 2


@pytest.mark.parametrize(
    "layout", ["embeddings", "probes and references", "symmetric", "distances", "rectangle", "list"]
)
def test_s_norm_matches_numpy(bench, layout):
    rng = np.random.default_rng(6)
    subjects = rng.permutation(np.arange(300) // 4)
    background = subjects >= 25
    vectors = rng.normal(size=(75, 16))[subjects] + rng.normal(0, 1, (300, 16)) + 0.5
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = vectors @ vectors.T
    roles = np.where(background, "background", np.where(np.arange(300) % 2, "probe", "reference"))
    people = [(f"i{i}", subjects[i], roles[i]) for i in range(300)]
    counted = np.triu(np.outer(~background, ~background), 1)
    experiment = {"samples": write_csv(bench.folder / "samples.csv", ["id", "subject", "role"], people)}
    if layout in ("probes and references", "rectangle", "list"):
        counted = np.outer(roles == "probe", roles == "reference")
    rows, columns = np.flatnonzero(roles != "reference"), np.flatnonzero(roles != "probe")
    if layout in ("embeddings", "probes and references"):
        np.save(bench.folder / "e.npy", vectors)
        system = {"matcher": "embeddings", "options": {"file": "e.npy"}}
        if layout != "embeddings":
            experiment["pairs"] = {"probe": {"role": "probe"}, "reference": {"role": "reference"}}
    elif layout == "list":
        pairs = [(f"i{i}", f"i{j}", scores[i, j]) for i in rows for j in columns if not background[i] & background[j]]
        system = {"scores": write_csv(bench.folder / "s.csv", ["probe_id", "reference_id", "score"], pairs)}
    else:
        if layout == "rectangle":
            scores = scores + rng.normal(0, 0.1, scores.shape)
        else:
            rows = columns = np.arange(300)
        shown = 1 - scores if layout == "distances" else scores
        lines = [(f"i{i}", *shown[i, columns]) for i in rows]
        system = {"scores": write_csv(bench.folder / "s.csv", ["", *(f"i{j}" for j in columns)], lines)}
        system["distance"] = layout == "distances"
    fusion = {"fusion": "s_norm", "options": {"top": 20}, "background": {"role": "background"}}
    run = bench.run(experiment | fused_experiment({"raw": system}, TWENTIETHS, **fusion))
    mated = (subjects[:, None] == subjects)[counted]
    assert_fused_scores(run, s_normalised(scores, background, 20)[counted], mated, 1e-9)
    assert run.metrics.value("raw", "all", "counts", "non_mated") == np.sum(~mated)


def orl(**fusion):
    folder = real_data("orl-eigenfaces")
    return {
        "samples": folder / "samples.csv",
        "pairs": {"probe": {"role": "probe"}, "reference": {"role": "reference"}},
        "systems": {
            "net": {"matcher": "embeddings", "options": {"file": folder / "embeddings.npy"}},
            "normed": {"fusion": "s_norm", "of": ["net"], "options": {"top": 20}} | fusion,
        },
        "metrics": {"auc": {"metric": "auc"}},
    }


def test_s_norm_agrees_with_wespeaker(bench):
    found = bench.run(orl(background={"role": "background"})).metrics
    assert found.value("normed", "all", "auc", "auc") == pytest.approx(0.9557314, abs=1e-7)
    assert "needs background samples" in bench.run(orl(), status=2).stderr
    assert "`role` is never `backgroud`" in bench.run(orl(background={"role": "backgroud"}), status=2).stderr
    assert (
        "uses no background" in bench.run(orl(background={"role": "probe"}, fusion="sum", options={}), status=2).stderr
    )


def searches(bench, layout):
    """Twelve probes against ten references, with ties and a failure. `b` is a distance, and r9 is left out."""
    scores = np.round(np.random.default_rng(7).normal(2.5 * np.eye(12, 10), 1, (2, 12, 10)), 1)
    scores[0, 3, 4] = np.nan
    write_csv(bench.folder / "p.csv", ["id", "subject"], [(f"p{i}", i) for i in range(12)])
    write_csv(bench.folder / "r.csv", ["id", "subject", "used"], [(f"r{j}", j, "ny"[j < 9]) for j in range(10)])
    systems = {}
    for name, shown in zip("ab", (scores[0], -scores[1])):
        if layout == "matrix":
            np.save(bench.folder / f"{name}.npy", shown)
            systems[name] = {"scores": f"{name}.npy", "probes": "p.csv", "references": "r.csv"}
        else:
            rows = [(f"p{i}", f"r{j}", i, j, "ny"[j < 9], shown[i, j]) for j in range(10) for i in range(12)]
            header = ["probe_id", "reference_id", "probe_subject", "reference_subject", "reference_used", "score"]
            systems[name] = {"scores": write_csv(bench.folder / f"{name}.csv", header, rows)}
        systems[name]["distance"] = name == "b"
    ranks = rankdata(-np.nan_to_num(scores[..., :9], nan=-np.inf), axis=2) + 0 * scores[..., :9]
    return {"systems": systems, "pairs": {"reference": {"used": "y"}}, "metrics": TWENTIETHS}, ranks


@pytest.mark.parametrize("layout", ["matrix", "list"])
def test_the_borda_count_matches_scipy(bench, layout):
    experiment, ranks = searches(bench, layout)
    experiment["systems"]["fused"] = {"fusion": "borda", "of": ["a", "b"]}
    assert_fused_scores(bench.run(experiment), -ranks.sum(0), np.eye(12, 9, dtype=bool))


def test_other_rank_rules_follow_from_the_ranks_of_single_systems(bench):
    experiment, ranks = searches(bench, "matrix")
    experiment["systems"] |= {f"rank_{name}": {"fusion": "borda", "of": [name]} for name in "ab"}
    options = {"formula": "2 * rank_a + max(rank_a, rank_b)", "normalize": "none"}
    experiment["systems"]["fused"] = {"fusion": "formula", "of": ["rank_a", "rank_b"], "options": options}
    assert_fused_scores(bench.run(experiment), -2 * ranks[0] - ranks.min(0), np.eye(12, 9, dtype=bool))


def test_ranks_need_searches(bench, table):  # noqa: F811
    assert "no probe is known to have several" in bench.run(fused_experiment(table[0], fusion="borda"), status=2).stderr


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ({"fusion": "sum"}, 0),
        ({"fusion": "max", "options": {"normalize": "none"}}, 0),
        ({"fusion": "borda"}, 0),
        ({"fusion": "sum", "options": {"normalize": "z_score"}}, 2),
        ({"fusion": "logistic", "options": {"normalize": "median_mad"}}, 2),
    ],
)
def test_a_marker_of_failure_stops_only_the_fits_that_it_would_distort(bench, rule, status):
    scores = np.random.default_rng(8).normal(5 + 0.3 * np.eye(40), 0.1)
    scores[:, ::10] = -1
    rows = [(f"s{i}", *row) for i, row in enumerate(scores)]
    recorded = {"scores": write_csv(bench.folder / "s.csv", ["", *(f"s{j}" for j in range(40))], rows)}
    run = bench.run(fused_experiment({"a": recorded}, **rule), status=status)
    assert ("would distort the fit of `fused`" in run.stderr) == (status == 2)
