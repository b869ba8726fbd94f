"""How often open-set and predicted rates' 95% intervals hold the truth, over seeded simulated pilots."""

import numpy as np
from harness import write_csv
from scipy.stats import norm

STUDIES, ENROLLED, STRANGERS, SHOTS = 200, 60, 60, 3
MIX = {"a": 0.8, "b": 0.2}
PULL, SKILL = {"a": 0.15, "b": -0.15}, {"a": 2.8, "b": 3.6}
WOLF, GOAT, NOISE = 0.35, 0.7, 0.7
MATED_DEVIATION = np.hypot(GOAT, NOISE)


def fnmr(threshold, mix):
    return sum(share * norm.cdf(threshold, SKILL[g], MATED_DEVIATION) for g, share in mix.items())


def fmr(threshold, mix):
    deviation = np.sqrt(2 * WOLF**2 + NOISE**2)
    return sum(mix[g] * mix[h] * norm.sf(threshold, PULL[g] + PULL[h], deviation) for g in mix for h in mix)


def fpir(threshold, mix, gallery):
    """Against the gallery that was enrolled, whose members add `gallery` to a score."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    return (
        sum(
            share * (1 - norm.cdf(threshold - PULL[g] - WOLF * nodes[:, None], gallery, NOISE).prod(1)) @ weights
            for g, share in mix.items()
        )
        / weights.sum()
    )


def test_open_set_and_predicted_intervals_cover_the_truth(bench):
    rng = np.random.default_rng(2013)
    groups = np.resize(list(MIX), ENROLLED + STRANGERS)
    probes = np.repeat(np.arange(len(groups)), SHOTS)
    mated = np.flatnonzero(probes < ENROLLED)
    write_csv(bench.folder / "p.csv", ["id", "subject", "g"], [(f"p{i}", s, groups[s]) for i, s in enumerate(probes)])
    write_csv(bench.folder / "r.csv", ["id", "subject", "g"], [(f"r{s}", s, groups[s]) for s in range(ENROLLED)])
    write_csv(bench.folder / "mix.csv", ["g", "share"], MIX.items())
    galleries = []
    for study in range(STUDIES):
        pull = rng.normal([PULL[g] for g in groups], WOLF)
        scores = rng.normal(pull[probes, None] + pull[:ENROLLED], NOISE)
        scores[mated, probes[mated]] = rng.normal(rng.normal([SKILL[g] for g in groups], GOAT)[probes[mated]], NOISE)
        np.save(bench.folder / f"{study}.npy", scores)
        galleries.append(pull[:ENROLLED])
    values = {"fixed": "fnir", "target": "fnir", "at": "fnmr", "low": "fnmr"}
    run = bench.run(
        {
            "systems": {
                f"s{i}": {"scores": f"{i}.npy", "probes": "p.csv", "references": "r.csv"} for i in range(STUDIES)
            },
            "metrics": {
                "fixed": {"metric": "open_set", "options": {"threshold": 2.5, "rank": ENROLLED}},
                "target": {"metric": "open_set", "options": {"fpir": 0.2, "rank": ENROLLED}},
                "at": {"metric": "rates_at_threshold", "options": {"threshold": 2}},
                "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.01}},
            },
            "intervals": {"replicates": 200},
            "designs": {
                f"{metric}{i}": {
                    "design": "stratified",
                    "strata": "mix.csv",
                    "pilot": {"system": f"s{i}", "value": f"{metric}.{output}", "by": "g"},
                }
                for i in range(STUDIES)
                for metric, output in values.items()
            },
        }
    )
    metrics, designs, even = run.metrics, run.designs, dict.fromkeys(MIX, 0.5)
    held = {}
    for i, gallery in enumerate(galleries):
        for metric, output in values.items():
            threshold = metrics.value(f"s{i}", "all", metric, "threshold")
            for mix, table, place, prefix in [
                (even, metrics, (f"s{i}", "all", metric), ""),
                (MIX, designs, (f"{metric}{i}", "all"), "predicted_"),
            ]:
                truths = {output: fnmr(threshold, mix)}
                truths |= {"fpir": fpir(threshold, mix, gallery)} if output == "fnir" else {"fmr": fmr(threshold, mix)}
                for name, truth in truths.items():
                    row = table[(*place, prefix + name)]
                    held.setdefault((metric, prefix + name), []).append(row["low"] <= truth <= row["high"])
    coverage = {key: np.mean(outcomes) for key, outcomes in held.items()}
    assert len(coverage) == 16
    assert min(coverage.values()) >= 0.93 - 2 * (0.93 * 0.07 / STUDIES) ** 0.5, coverage
