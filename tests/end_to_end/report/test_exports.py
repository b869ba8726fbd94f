"""Files as R, pandas, NumPy, MATLAB and spreadsheets write them by default."""

import numpy as np
import pytest

PEOPLE = 12
SAME = np.eye(PEOPLE, dtype=bool)
SCORES = np.round(np.random.default_rng(3).normal(0.2, 0.15, SAME.shape) + 0.3 * SAME, 4)
AUC = pytest.approx(np.mean((np.sign(SCORES[SAME][:, None] - SCORES[~SAME]) + 1) / 2))


def pairs(header, line):
    rows = (line(i * PEOPLE + j, i + 1, j + 1, int(i == j), score) for (i, j), score in np.ndenumerate(SCORES))
    return header + "".join(row + "\n" for row in rows)


def matrix(header, label, row):
    lines = [header.format(",".join(label.format(i + 1) for i in range(PEOPLE)))]
    return "\n".join(lines + [row.format(",".join(map(str, scores)), n=i + 1) for i, scores in enumerate(SCORES)])


def evaluate(bench, text, *flags, status=0):
    (bench.folder / "s.csv").write_text(text)
    return bench.eval("s.csv", *flags, status=status)


def aucs(run):
    return {system: run.metrics.value(system, "all", "auc", "auc") for system, *_ in run.metrics}


READ = {
    "R, twice": pairs('"","X","genuine","net"\n', lambda n, a, b, t, s: f'"{n + 1}",{n + 1},{t},{s}'),
    "verdicts": pairs("same,net,prediction\n", lambda n, a, b, t, s: f"{t},{s},{int(s > 0.4)}"),
    "German Excel": pairs(
        "Nr.;label;Wert\n", lambda n, a, b, t, s: f"{2 * n};{['FALSCH', 'WAHR'][t]};{s}".replace(".", ",")
    ),
    "MATLAB's save": pairs("", lambda n, a, b, t, s: f"   {t:.7e}  {s: .7e}"),
    "savetxt": pairs("# label score\n", lambda n, a, b, t, s: f"{2 * t - 1:.18e} {s:.18e}"),
    "R's names": matrix('"",{}', '"X{}"', '"{n}",{}'),
    "another case": matrix(",{}", "P{}", "p{n},{}"),
    "index and subject": matrix(",subject,{}", "{}", "{n}0,{n},{}"),
    "remarks": matrix(",{},Remarks", "p{}", "p{n},{},checked"),
    "labels last": matrix("{},subject", "p{}", "{},p{n}"),
}

REFUSED = {
    "no header": (pairs("", lambda n, a, b, t, s: f"{a},{b},{s},{t}"), "--labels per_side"),
    "whole scores": (pairs("", lambda n, a, b, t, s: f"{a},{b},{s * 1e4:.0f},{t}"), "name"),
    "truth first": (pairs("", lambda n, a, b, t, s: f"{t} {a} {b + 20} {s}"), "more than one way"),
    "an attribute": (matrix("subject,age,{}", "p{}", "p{n},3{n},{}"), "`age` of the matrix seems not to hold"),
    "a renamed column": (matrix(",{},p1.1", "p{}", "p{n},{},0.5"), "may be a second `p1`"),
}


@pytest.mark.parametrize("name", READ)
def test_an_export_gives_one_system_and_its_auc(bench, name):
    assert aucs(evaluate(bench, READ[name])) == {"s": AUC}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unclear_export_is_refused(bench, name):
    text, cause = REFUSED[name]
    assert cause in evaluate(bench, text, status=2).stderr


def test_distance_leaves_the_similarities_beside_it_alone(bench):
    text = pairs("label,cosine,l2_distance\n", lambda n, a, b, t, s: f"{t},{s},{1 - s}")
    assert aucs(evaluate(bench, text, "--distance")) == {"cosine": AUC, "l2_distance": AUC}


def two_lists(bench, header, item, status=0):
    for name, scores in {"a.csv": SCORES[SAME], "b.csv": SCORES[~SAME]}.items():
        (bench.folder / name).write_text(header + "".join(item.format(s, n=n) for n, s in enumerate(scores)))
    return bench.eval("--mated", "a.csv", "--non-mated", "b.csv", status=status)


@pytest.mark.parametrize("header, item", [(",0\n", "{n},{}\n"), ('"","x"\n', '"{n}",{}\n'), ("Var1\n", "{}\n")])
def test_the_header_of_a_list_is_no_score(bench, header, item):
    assert aucs(two_lists(bench, header, item)) == {"a": AUC}


@pytest.mark.parametrize("item", [" {}", "{},1\n"])
def test_a_list_may_be_one_row_or_have_its_scores_first(bench, item):
    assert aucs(two_lists(bench, "", item)) == {"a": AUC}


@pytest.mark.parametrize("header, item, cause", [("0\n", "{}\n", "pandas"), ("", "{},0.5\n", "several")])
def test_an_unclear_list_is_refused(bench, header, item, cause):
    assert cause in two_lists(bench, header, item, status=2).stderr


def test_true_pairs_may_be_named_by_pair_id(bench):
    (bench.folder / "true.csv").write_text("pair_id\n" + "".join(f"q{n}\n" for n in np.flatnonzero(SAME)))
    text = pairs("pair_id,score\n", lambda n, a, b, t, s: f"q{n},{s}")
    assert aucs(evaluate(bench, text, "--truth", "true.csv")) == {"s": AUC}
