"""`transactions`, `over`, and failures to enrol and to acquire, against brute force."""

import collections
import math
import random

import numpy as np
import pytest
from harness import read_csv, write_csv
from matchers import THRESHOLD, Study
from scipy import stats

Row = collections.namedtuple("Row", "subject transaction attempt reference score")
SUBJECTS = 24


def at(over, threshold=1.0):
    return {"metric": "rates_at_threshold", "options": {"threshold": threshold}, "over": over}


def attempts(seed, scattered=True):
    """Two transactions of four attempts for each subject, against one reference for each."""
    draw = random.Random(seed)
    rows = []
    for s, t, a in np.ndindex(SUBJECTS, 2, 4):
        lost = draw.random() < 0.25
        for r in range(SUBJECTS):
            failed = lost or r == 5 or (scattered and draw.random() < 0.03)
            rows.append(Row(s, t + 1, a + 1, r, math.nan if failed else round(draw.gauss(1.5 * (s == r), 0.6), 3)))
    return rows


def decisions(rows, over, allowed=3):
    """(probe's subject, reference's subject, score) of each trial."""
    if over != "transactions":
        return [(r.subject, r.reference, r.score) for r in rows if over == "comparisons" or not math.isnan(r.score)]
    best = {}
    for row in rows:
        if row.attempt <= allowed:
            key = row.subject, row.transaction, row.reference
            best[key] = np.fmax(best.get(key, math.nan), row.score)
    return [(subject, reference, score) for (subject, _, reference), score in best.items()]


def check(metrics, rows, over, threshold=1.0, system="s"):
    for cohort, races in {"all": (0, 1), "race=0": (0,), "race=1": (1,)}.items():
        own = [trial for trial in decisions(rows, over) if trial[0] % 2 in races and trial[1] % 2 in races]
        mated = np.array([score for p, r, score in own if p == r])
        others = np.array([score for p, r, score in own if p != r])
        counts = "counts" if over == "comparisons" else f"counts_{over}"
        assert metrics.value(system, cohort, counts, "mated") == len(mated)
        assert metrics.value(system, cohort, counts, "non_mated") == len(others)
        for output, rate in (("fnmr", 1 - np.mean(mated >= threshold)), ("fmr", np.mean(others >= threshold))):
            row = metrics[system, cohort, over, output]
            assert row["value"] == pytest.approx(rate, abs=1e-15) and row["low"] <= row["value"] < row["high"]


def experiment(system, **keys):
    return {"systems": {"s": system}, "cohorts": ["race"], "transactions": {"id": "transaction", "attempts": 3},
            "metrics": {over: at(over) for over in ("comparisons", "completed", "transactions")},
            "intervals": {"replicates": 64}} | keys


def as_table(bench, rows, ids=True, numbered=True, sign=1):
    columns = {
        "probe_subject": lambda r: f"s{r.subject}", "reference_subject": lambda r: f"s{r.reference}",
        "probe_race": lambda r: r.subject % 2, "reference_race": lambda r: r.reference % 2,
        "transaction": lambda r: r.transaction, "score": lambda r: "" if math.isnan(r.score) else sign * r.score}
    if ids:
        columns |= {"probe_id": lambda r: "p{}_{}_{}".format(*r), "reference_id": lambda r: f"r{r.reference}"}
    if numbered:
        columns["attempt"] = lambda r: r.attempt
    write_csv(bench.folder / "scores.csv", columns, [[cell(row) for cell in columns.values()] for row in rows])
    return {"scores": "scores.csv"}


def as_matrix(bench, rows, numbered):
    """The rows of one transaction lie far apart, and with `attempt` in reverse."""
    probes = sorted({row[:3] for row in rows}, key=lambda probe: probe[2], reverse=numbered)
    scores = {row[:4]: row.score for row in rows}
    np.save(bench.folder / "scores.npy", [[scores[(*probe, r)] for r in range(SUBJECTS)] for probe in probes])
    write_csv(bench.folder / "p.csv", ["id", "subject", "race", "transaction", "attempt" if numbered else "other"],
              [(f"p{s}_{t}_{a}", f"s{s}", s % 2, t, a) for s, t, a in probes])
    write_csv(bench.folder / "r.csv", ["id", "subject", "race"], [(f"r{s}", f"s{s}", s % 2) for s in range(SUBJECTS)])
    return {"scores": "scores.npy", "probes": "p.csv", "references": "r.csv"}


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("numbered", [True, False])
def test_a_table_of_attempts(bench, ids, numbered):
    rows = attempts(1)
    if numbered:
        rows = random.Random(2).sample(rows, len(rows) - 40)
    metrics = bench.run(experiment(as_table(bench, rows, ids, numbered))).metrics
    for over in ("comparisons", "completed", "transactions"):
        check(metrics, rows, over)


@pytest.mark.parametrize("scattered", [True, False])
@pytest.mark.parametrize("numbered", [True, False])
def test_a_matrix_of_attempts(bench, scattered, numbered):
    rows = attempts(3, scattered)
    study = experiment(as_matrix(bench, rows, numbered))
    metrics = bench.run(study).metrics
    for over in ("comparisons", "completed", "transactions"):
        check(metrics, rows, over)
    for shard in ("0/2", "1/2"):
        bench.run(study, "--shard", shard, "--tile", 7)
    assert bench.run(study, "--tile", 7, "--threads", 3).metrics == metrics


def test_the_best_attempt_of_distances_is_the_lowest_and_a_target_counts_transactions(bench):
    rows = attempts(4)
    target = {"metric": "fnmr_at_fmr", "options": {"fmr": 0.05}, "over": "transactions"}
    study = experiment(as_table(bench, rows, sign=-1) | {"distance": True},
                       metrics={"transactions": at("transactions", -1.0), "target": target})
    run = bench.run(study, report=True)
    check(run.metrics, rows, "transactions")
    others = np.sort(np.nan_to_num([score for p, r, score in decisions(rows, "transactions") if p != r], nan=-9))[::-1]
    assert run.metrics.value("s", "all", "target", "false_matches") == np.sum(others > others[len(others) // 20])
    assert "FRR" in run.stdout and "FRR" in (run.out / "report.html").read_text()


def test_one_transaction_a_subject_has_an_exact_bound(bench):
    rows = [row for row in attempts(5) if row.transaction == 1]
    study = experiment(as_table(bench, rows), requirements={"claim": {"value": "transactions.fnmr", "at_most": 0.9}})
    run = bench.run(study)
    errors = int(run.metrics.value("s", "all", "transactions", "false_non_matches"))
    (verdict,) = read_csv(run.out / "requirements.csv")
    assert float(verdict["bound"]) == pytest.approx(stats.beta.ppf(0.95, errors + 1, SUBJECTS - errors))


def test_without_failures_completed_comparisons_give_the_same_figures_and_intervals(bench):
    rows = [row for row in attempts(6) if not math.isnan(row.score)]
    metrics = bench.run(experiment(as_table(bench, rows))).metrics
    for (system, cohort, metric, output), row in metrics.items():
        if metric == "comparisons":
            assert metrics[system, cohort, "completed", output] == row | {"metric": "completed"}


@pytest.mark.parametrize(("change", "words"), [
    ({"transactions": None}, "`transactions: {id"),
    ({"transactions": {"id": "race", "attempts": 3}}, "twice against one reference"),
    ({"transactions": {"id": "sitting", "attempts": 3}}, "sitting"),
    ({"metrics": {"r": {"metric": "rank", "over": "completed"}}}, "reads whole searches"),
])
def test_what_is_unclear_is_refused(bench, change, words):
    study = experiment(as_table(bench, attempts(7))) | change
    assert words in bench.run({key: value for key, value in study.items() if value}, status=2).stderr


@pytest.mark.parametrize("fault_at", ["extract", "pair"])
def test_a_matchers_completed_comparisons(bench, fault_at):
    study = Study(bench, 45, (3, 4, 40))
    metrics = {"auc": {"metric": "auc", "over": "completed"}, "at": at("completed", THRESHOLD)}
    run = study.run(study.matcher(fault="refuse", at=fault_at), metrics=metrics)
    lost = 1 if fault_at == "extract" else 2
    pairs = [(a, b) for b in range(45) for a in range(b) if len({a, b} & study.marked) < lost]
    rejected = [abs(study.values[a] - study.values[b]) > -THRESHOLD for a, b in pairs if a // 3 == b // 3]
    assert run.metrics.value("m", "all", "at", "fnmr") == np.mean(rejected)
    assert run.metrics.value("m", "all", "counts_completed", "non_mated") == len(pairs) - len(rejected)


def test_transactions_in_one_set_are_refused_before_any_matching(bench):
    study = Study(bench)
    run = study.run(study.matcher(), status=2, transactions={"id": "shot", "attempts": 2},
                    metrics={"t": at("transactions")})
    assert "no attempts against references" in run.stderr and "extract" not in study.calls()


def test_failures_to_enrol_and_to_acquire_are_told_apart_and_searched_for_gaps(bench):
    unreadable_probes = [i for i in range(180) if i % 3 > 0 and i // 3 % 2 == 1 and i < 110]
    study = Study(bench, 180, [0, *unreadable_probes])
    usable = {"value": "acquisition.failure_rate", "at_most": 0.2, "cohorts": ["group"]}
    run = study.run(study.matcher(fault="refuse"), status=4, intervals={"replicates": 200},
                    pairs={"probe": {"shot": [1, 2]}, "reference": {"shot": 0}},
                    requirements={"usable": usable})
    wanted = {"enrolment": {"all": [60, 1], "group=a": [30, 1], "group=b": [30, 0]},
              "acquisition": {"all": [120, 36], "group=a": [60, 0], "group=b": [60, 36]}}
    for metric, cohorts in wanted.items():
        for cohort, (samples, failed) in cohorts.items():
            found = [run.metrics.value("m", cohort, metric, output) for output in ("samples", "failed", "failure_rate")]
            assert found == [samples, failed, failed / samples]
    gaps = {row["metric"]: row for row in read_csv(run.out / "findings.csv") if row["kind"] == "gap"}
    assert (gaps["acquisition"]["verdict"], gaps["acquisition"]["first"]) == ("supported", "group=a")
    assert gaps.get("enrolment", {}).get("verdict") != "supported"
    verdicts = {row["cohort"]: row["verdict"] for row in read_csv(run.out / "requirements.csv")}
    assert (verdicts["group=a"], verdicts["group=b"]) == ("pass", "fail")
