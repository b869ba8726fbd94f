"""The datasets behind the report's figures, against brute force."""

import numpy as np
import pytest
from harness import write_csv
from naive import Roc

SIZES = {"many": 420, "some": 60, "few": 8}


@pytest.mark.parametrize("measure", ["dot", "euclidean"])
@pytest.mark.parametrize("intervals", ["none", {"replicates": 20}])
def test_curves_thresholds_densities_and_worst_errors(bench, measure, intervals):
    random = np.random.default_rng(11)
    subject = np.repeat(np.arange(sum(SIZES.values())), 2)
    group = np.repeat(list(SIZES), list(SIZES.values()))[subject]
    vectors = random.integers(-9, 10, (len(subject), 16))[subject] + random.integers(-7, 8, (len(subject), 16))
    np.save(bench.folder / "v.npy", vectors.astype("f4"))
    write_csv(bench.folder / "samples.csv", ["id", "subject", "group"], zip(range(len(subject)), subject, group))
    system = {"matcher": "embeddings", "options": {"file": "v.npy", "measure": measure}}
    metrics = {"eer": {"metric": "eer"}, "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-3}}}
    study = {"samples": "samples.csv", "systems": {"v": system}, "cohorts": ["group"], "metrics": metrics}
    run = bench.run(study | {"intervals": intervals}, report=True)

    sign = 1 if measure == "dot" else -1
    dots = vectors @ vectors.T
    scores = dots if sign > 0 else -np.sqrt(np.add.outer(dots.diagonal(), dots.diagonal()) - 2 * dots)
    p, r = np.triu_indices(len(subject), 1)
    mated = subject[p] == subject[r]
    members = {"all": p >= 0} | {f"group={name}": (group[p] == name) & (group[r] == name) for name in SIZES}
    rocs = {name: Roc(scores[p, r][held & mated], scores[p, r][held & ~mated]) for name, held in members.items()}

    for kind in ("curve", "thresholds"):
        assert [dataset["keys"]["cohort"] for dataset in run.datasets(kind)].count("group=few") == 1
        for dataset in run.datasets(kind):
            numbers = dataset["numbers"]
            for point, threshold in enumerate(numbers["threshold"]):
                # Distinct scores are far more than 1e-4 apart, and the matcher rounds roots to floats.
                for errors, count in rocs[dataset["keys"]["cohort"]].errors(sign * threshold - 1e-4).items():
                    assert numbers[errors][point] == count

    assert len(run.datasets("density")) == 4
    for dataset in run.datasets("density"):
        cohort, centres = dataset["keys"]["cohort"], np.array(dataset["numbers"]["score"])
        width = centres[1] - centres[0]
        for kind in ("mated", "non_mated"):
            values = sign * getattr(rocs[cohort], kind)
            shares = np.histogram(values, np.r_[centres - width / 2, centres[-1] + width / 2])[0] / len(values)
            sampled = kind == "non_mated" and (intervals == "none" or cohort in ("all", "group=many"))
            tolerance = 3 / np.sqrt(len(values) / 4) if sampled else 1e-9
            assert np.array(dataset["numbers"][kind]) * width == pytest.approx(shares, abs=tolerance)

    worst = {dataset["keys"]["errors"]: dataset for dataset in run.datasets("worst")}
    everyone = rocs["all"]
    for errors, order in (
        ("false_match", np.sort(everyone.non_mated)[::-1]),
        ("false_non_match", np.sort(everyone.mated)),
    ):
        texts = worst[errors]["texts"]
        assert sign * np.array(worst[errors]["numbers"]["score"]) == pytest.approx(order[:10])
        assert [scores[int(a), int(b)] for a, b in zip(texts["probe"], texts["reference"])] == list(order[:10])
