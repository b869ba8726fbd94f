"""One set of simulated comparisons, to be written in many shapes, and the means to follow a refusal's advice."""

import itertools
import re
import shlex

import numpy as np
import pytest
from naive import Roc

PEOPLE, SHOTS = 12, 3
DRAW = np.random.default_rng(7)
SAMPLES = list(itertools.product(range(PEOPLE), range(SHOTS)))
PAIRS = [
    (a, b, round(0.2 + 0.3 * (a[0] == b[0]) + DRAW.normal(0, 0.12), 4)) for a, b in itertools.combinations(SAMPLES, 2)
]
MATED = [pair for pair in PAIRS if pair[0][0] == pair[1][0]]
OTHERS = [pair for pair in PAIRS if pair[0][0] != pair[1][0]]
SHUFFLED = [PAIRS[i] for i in DRAW.permutation(len(PAIRS))]
# Pairs of one person's samples that are in no other row.
FORGED = [((s, 0), (s, 7), 0.45 + s / 100) for s in range(PEOPLE)]
OTHER_EYE = [(a, b, s - 0.3) for a, b, s in FORGED]


def rows(form, pairs=PAIRS, start=0):
    """Lines with the people `p` and `q`, their shots `i` and `j`, files `a` and `b`, and truth `t` and score `s`."""

    def line(n, first, second, s):
        t = first[0] == second[0]
        cells = {"p": first[0] + 1, "q": second[0] + 1, "i": first[1], "j": second[1], "n": n, "s": s, "t": int(t)}
        cells |= {"a": f"u{cells['p']}_{first[1]}.jpg", "b": f"u{cells['q']}_{second[1]}.jpg", "T": t, "f": int(not t)}
        cells |= {"d": round(1.5 - s, 4), "whole": round(s * 10000) + 3000, "cut": s > 0.35, "coin": n * 7 % 3 % 2}
        cells |= {
            "kaldi": ["nontarget", "target"][t],
            "word": ["impostor", "genuine"][t],
            "code": 2 - t,
            "low": s > 0.25,
        }
        return form.format(**cells) + "\n"

    return "".join(line(n, *pair) for n, pair in enumerate(pairs, start))


def table(header, form, *more):
    return {"s.csv": header + "\n" + rows(form) + "".join(more)}


def bare(form, *more):
    return {"s.txt": rows(form) + "".join(more)}


def joined(scores, truth, score_header="", truth_header="", order=SHUFFLED, extra=("", "")):
    return {"s.txt": score_header + rows(scores, order) + extra[0], "t.txt": truth_header + rows(truth) + extra[1]}


def lists(form, header=""):
    return {"genuine.csv": header + rows(form, MATED), "impostor.csv": header + rows(form, OTHERS)}


def save(bench, files):
    for name, text in files.items():
        (bench.folder / name).write_text(text)
    return list(files)


def figures(run, system=None):
    metrics = run.metrics
    system = system or next(iter(metrics))[0]
    return [
        metrics.value(system, "all", *key) for key in [("counts", "mated"), ("counts", "non_mated"), ("auc", "auc")]
    ]


def right(mated=MATED, others=OTHERS):
    roc = Roc([s for *_, s in mated], [s for *_, s in others])
    return pytest.approx([len(mated), len(others), roc.auc()], abs=1e-12)


def evaluate(bench, *arguments, status=0):
    run = bench.eval(*arguments, "--set", "intervals=none", status=status)
    if status == 0:
        assert bench.run(run.out / "experiment.yaml", out="again").metrics == run.metrics
    return run


def follow(bench, arguments, flag, mention=0):
    """Runs, stops, and runs again with the flag as the message gives it."""
    message = evaluate(bench, *arguments, status=2).stderr
    advice = re.findall(rf"\(`({flag}\b.*?)`\)", message)
    assert advice, message
    return evaluate(bench, *arguments, *shlex.split(advice[mention]))
