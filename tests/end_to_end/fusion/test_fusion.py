"""Fusion rules and normalisers, against the oracle, the cases and numpy."""

import json

import numpy as np
import pytest
from harness import CASES, ORACLES, ROOT, expected, read_csv, write_csv
from scipy.optimize import minimize

AUC = {"auc": {"metric": "auc"}}


def fused_experiment(inputs, metrics=AUC, **fusion):
    systems = inputs | {"fused": {"fusion": "sum", "of": list(inputs), "fit": "all"} | fusion}
    return {"systems": systems, "metrics": metrics, "intervals": "none"}


def at_fmrs(rates):
    return {f"m{i}": {"metric": "fnmr_at_fmr", "options": {"fmr": rate}} for i, rate in enumerate(rates)}


TWENTIETHS = at_fmrs([f"{k / 20:.2f}" for k in range(1, 20)])


def assert_fused_scores(run, scores, mated, tolerance=1e-12):
    """Compares thresholds and counts at every twentieth of FMR with those of `scores`."""
    metrics = run.metrics
    others = np.sort(np.nan_to_num(scores[~mated], nan=-np.inf))[::-1]
    for i in range(19):
        accepted = scores > others[(i + 1) * len(others) // 20]
        lowest = scores[accepted].min()
        assert metrics.value("fused", "all", f"m{i}", "threshold") == pytest.approx(lowest, abs=tolerance)
        assert metrics.value("fused", "all", f"m{i}", "false_non_matches") == np.sum(mated & ~accepted)
    assert metrics.value("fused", "all", "counts", "failed_mated") == np.isnan(scores[mated]).sum()
    assert metrics.value("fused", "all", "counts", "failed_non_mated") == np.isnan(scores[~mated]).sum()


@pytest.fixture
def table(bench):
    """Three systems on different scales, each with its own failures; `c` is a distance."""
    random = np.random.default_rng(5)
    mated = np.arange(1500) % 3 == 0
    scores = (random.normal(size=(3, 1500)) + np.outer([2, 1, 1.5], mated)) * [[1], [40], [0.01]] + [[0], [500], [-3]]
    for row, columns in enumerate(([0, 1], [3, 700], [1499])):
        scores[row, columns] = np.nan
    rows = [
        [f"p{i}", f"r{i}", f"s{i}", f"s{i}" if mated[i] else f"t{i}", "dev" if i < 600 else "test", a, b, -c]
        for i, (a, b, c) in enumerate(scores.T)
    ]
    header = ["probe_id", "reference_id", "probe_subject", "reference_subject", "split", "a", "b", "c"]
    write_csv(bench.folder / "wide.csv", header, rows)
    inputs = {name: {"scores": "wide.csv", "column": name, "distance": name == "c"} for name in "abc"}
    return inputs, scores, mated


def normalised(scores, method):
    each = {"axis": 1, "keepdims": True}
    z = (scores - np.nanmean(scores, **each)) / np.nanstd(scores, ddof=1, **each)
    deviations = scores - np.nanmedian(scores, **each)
    lowest = np.nanmin(scores, **each)
    return {
        "median_mad": deviations / np.nanmedian(abs(deviations), **each),
        "z_score": z,
        "min_max": (scores - lowest) / (np.nanmax(scores, **each) - lowest),
        "tanh": (np.tanh(z / 100) + 1) / 2,
        "none": scores,
    }[method]


RULES = {
    "sum": lambda scores: scores.sum(axis=0),
    "weighted_sum": lambda scores: np.array([2, 0.25, 1]) @ scores,
    "min": lambda scores: scores.min(axis=0),
    "max": lambda scores: scores.max(axis=0),
}


@pytest.mark.parametrize("method", ["median_mad", "z_score", "min_max", "tanh", "none"])
@pytest.mark.parametrize("rule", RULES)
def test_rules_and_normalisers_match_numpy(bench, table, rule, method):
    inputs, scores, mated = table
    options = {"normalize": method} | ({"weights": [2, 0.25, 1]} if rule == "weighted_sum" else {})
    run = bench.run(fused_experiment(inputs, TWENTIETHS, fusion=rule, options=options))
    assert_fused_scores(run, RULES[rule](normalised(scores, method)), mated)


def test_logistic_regression_learns_on_development_pairs_only(bench, table):
    inputs, scores, mated = table
    experiment = fused_experiment(inputs, TWENTIETHS, fusion="logistic", options={"ridge": 1e-9})
    run = bench.run(experiment | {"development": {"where": {"split": "dev"}}})

    features = np.vstack([normalised(scores, "z_score"), np.ones(1500)])
    usable = (np.arange(1500) < 600) & ~np.isnan(features).any(axis=0)
    x, y = features[:, usable], mated[usable]

    def loss(weights):
        return np.logaddexp(0, -weights @ x[:, y]).mean() + np.logaddexp(0, weights @ x[:, ~y]).mean()

    fit = minimize(loss, np.zeros(4), jac="3-point", tol=1e-12)
    assert_fused_scores(run, (fit.x @ features)[600:], mated[600:], tolerance=1e-5)


def test_logistic_regression_is_never_evaluated_on_the_subjects_it_learned_from(bench, table):
    metrics = bench.run(fused_experiment(table[0], fusion="logistic")).metrics
    assert 0 < metrics.value("fused", "all", "counts", "mated") < 450
    assert metrics.value("fused", "all", "auc", "auc") > metrics.value("a", "all", "auc", "auc")


def test_a_fusion_feeds_a_fusion(bench, table):
    inputs, scores, mated = table
    experiment = fused_experiment(inputs, TWENTIETHS, fusion="max", of=["inner", "c"])
    experiment["systems"]["inner"] = {"fusion": "sum", "of": ["a", "b"], "fit": "all"}
    inner = normalised(scores[:2], "median_mad").sum(axis=0)
    assert_fused_scores(
        bench.run(experiment), normalised(np.vstack([inner, scores[2]]), "median_mad").max(axis=0), mated
    )


ORACLE = ORACLES / "fusion_median_mad"


def oracle_inputs(bench, rows, names=("a", "b", "distance")):
    columns = ["a", "b", "distance", "floored"]
    table = [[row["pair"], row["match"], *(row[name] for name in columns)] for row in rows]
    write_csv(bench.folder / "oracle.csv", ["pair_id", "mated", *columns], table)
    return {name: {"scores": "oracle.csv", "column": name, "distance": name == "distance"} for name in names}


@pytest.mark.parametrize(("key", "step"), [("fit_split", 1), ("every_second_fit_row", 2)])
def test_a_model_fitted_in_one_experiment_gives_the_oracle_scores_in_another(bench, key, step):
    rows = read_csv(ORACLE / "scores.csv")
    fit, test = ([row for row in rows if row["split"] == split] for split in ("fit", "test"))
    at_zero = {"at": {"metric": "rates_at_threshold", "options": {"threshold": 0}}}
    first = bench.run(fused_experiment(oracle_inputs(bench, fit[::step]), at_zero), out="first")
    reuse = {"model": first.out / "models" / "fused.json"}
    run = bench.run(fused_experiment(oracle_inputs(bench, test), AUC | TWENTIETHS, fit=reuse))
    oracle = expected(ORACLE)[key]
    assert run.metrics.value("fused", "all", "auc", "auc") == pytest.approx(oracle["auc_test"], rel=1e-9)
    assert_fused_scores(run, np.array(oracle["fused_test"]), np.array([row["match"] == "1" for row in test]))


def test_a_zero_mad_names_the_system(bench):
    inputs = oracle_inputs(bench, read_csv(ORACLE / "scores.csv"), ("a", "floored"))
    assert "the MAD of `floored` is zero" in bench.run(fused_experiment(inputs), status=2).stderr


@pytest.mark.parametrize("method", ["median_mad", "z_score", "min_max", "tanh"])
def test_a_constant_input_is_refused(bench, method):
    folder = CASES / "fusion-constant-input"
    inputs = {"good": {"scores": folder / "scores.csv"}, "flat": {"scores": folder / "scores-b.csv"}}
    assert "`flat` is constant" in bench.run(fused_experiment(inputs, options={"normalize": method}), status=2).stderr


def test_inputs_are_joined_by_pair_and_an_absent_pair_fails(bench):
    folder = CASES / "fusion-join"
    inputs = {"a": {"scores": folder / "scores.csv"}, "b": {"scores": folder / "scores-b.csv", "distance": True}}
    options = {"normalize": "min_max", "weights": [0.5, 0.5]}
    metrics = bench.run(
        fused_experiment(inputs, AUC | at_fmrs([0, 0.25]), fusion="weighted_sum", options=options)
    ).metrics
    assert [metrics.value("fused", "all", "counts", name) for name in ("mated", "failed_mated", "non_mated")] == [
        3,
        1,
        4,
    ]
    assert metrics.value("fused", "all", "auc", "auc") == 0.5
    for metric, point in (("m0", [0.7, 0, 2]), ("m1", [0.625, 1, 2])):
        outputs = ("threshold", "false_matches", "false_non_matches")
        assert [metrics.value("fused", "all", metric, output) for output in outputs] == pytest.approx(point)


def test_weights_must_match_the_inputs(bench, table):
    run = bench.run(fused_experiment(table[0], fusion="weighted_sum", options={"weights": [1, 2]}), status=2)
    assert "2 `weights` for 3 systems" in run.stderr


def test_a_damaged_model_is_refused(bench, table):
    model = bench.run(fused_experiment(table[0]), out="first").out / "models" / "fused.json"
    content = json.loads(model.read_text())
    content["model"] = content["model"].replace("scale ", "scale -")
    (bench.folder / "damaged.json").write_text(json.dumps(content))
    assert "positive scale" in bench.run(fused_experiment(table[0], fit={"model": "damaged.json"}), status=2).stderr


def test_a_model_of_format_1_still_opens(bench):
    """The fixture centres its two inputs on 1 and 10, and scales them by 2 and 5."""
    scores = write_csv(bench.folder / "s.csv", ["mated", "a", "b"], [(1, 5, 25), (0, 3, 10), (0, 1, 5)])
    inputs = {name: {"scores": scores, "column": name} for name in "ab"}
    model = ROOT / "tests" / "data" / "model-format-1.json"
    run = bench.run(fused_experiment(inputs, at_fmrs([0]), fit={"model": model}))
    assert run.metrics.value("fused", "all", "m0", "threshold") == (5 - 1) / 2 + (25 - 10) / 5
