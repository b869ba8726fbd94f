"""Seeded studies of every shape against the naive oracle. Tiny subsamples and tiles drive the paths of huge runs."""

import math
from itertools import product

import numpy as np
import pytest
from harness import write_csv
from naive import Roc, rank_hits

FMRS = ["0", "0.001", "0.02", "0.29", "0.9", "1"]
GROUPINGS = [["race"], ["race", "sex"], ["probe.race"], ["reference.sex"]]


class Study:
    """One system's scores, on disk and as columns of ordered pairs."""

    def __init__(self, folder, shape, seed):
        self.folder, self.rng = folder, np.random.default_rng([seed, len(shape)])
        rng = self.rng
        subjects = rng.integers(12, 50)
        self.labels = {"race": rng.choice(list("abc"), subjects), "sex": rng.choice(list("fm"), subjects)}
        self.one_set = shape in ("symmetric", "embeddings", "mirrored list")
        self.subjects = [rng.integers(subjects, size=rng.integers(40, 170)) for _ in range(2)]
        if self.one_set:
            self.subjects[1] = self.subjects[0]
        self.sign = -1 if seed % 3 == 1 else 1
        self.yoke = seed % 2 == 1
        self.experiment = {"pairs": {"yoke": ["sex"]}} if self.yoke else {}
        self.tables = [self.write_side(side) for side in ((0, 0) if self.one_set else (0, 1))]
        held = np.ones([len(side) for side in self.subjects], bool)
        if shape == "embeddings":
            matrix = self.write_embeddings()
        else:
            matrix = self.draw_scores(seed)
            if "list" in shape:
                held = self.write_list(matrix)
            else:
                np.save(folder / "scores.npy", (self.sign * matrix).astype(np.float32 if seed % 4 == 0 else float))
                self.system = {"scores": "scores.npy", "probes": self.tables[0], "references": self.tables[1]}
            self.system["distance"] = self.sign < 0
        if self.one_set:
            np.fill_diagonal(held, False)
        rows, columns = np.nonzero(held)
        sex = self.labels["sex"]
        p, r = self.subjects[0][rows], self.subjects[1][columns]
        kept = (p == r) | (sex[p] == sex[r]) | (not self.yoke)
        self.rows, self.columns, self.p, self.r = rows[kept], columns[kept], p[kept], r[kept]
        self.scores = matrix[self.rows, self.columns]

    def write_side(self, side):
        rows = [
            (f"{side}_{i}", f"s{s}", self.labels["race"][s], self.labels["sex"][s])
            for i, s in enumerate(self.subjects[side])
        ]
        return write_csv(self.folder / f"side{side}.csv", ["id", "subject", "race", "sex"], rows)

    def draw_scores(self, seed):
        mated = self.subjects[0][:, None] == self.subjects[1]
        scores = self.rng.normal(size=mated.shape) + 1.5 * mated
        # Heavy ties, floats, ties to a float but not to a double, and a few ties.
        scores = [scores.astype(np.float32), np.round(scores * 2), 1 + scores * 1e-9, np.round(scores, 2)][
            seed % 4
        ].astype(float)
        odd = self.rng.random(scores.shape)
        for share, value in ((0.05, math.nan), (0.004, math.inf), (0.002, -math.inf)):
            if seed % 5 != 0:
                scores[odd < share] = value
        return np.where(np.tri(len(scores), dtype=bool), scores.T, scores) if self.one_set else scores

    def write_list(self, matrix):
        held = self.rng.random(matrix.shape) < 0.6
        if self.one_set:
            held &= held.T
        side = 0 if self.one_set else 1
        rows = [
            (
                f"0_{i}",
                f"{side}_{j}",
                f"s{p}",
                f"s{r}",
                *(labels[s] for labels in self.labels.values() for s in (p, r)),
                self.sign * matrix[i, j],
            )
            for i, j in self.rng.permutation(np.argwhere(held))
            for p, r in [(self.subjects[0][i], self.subjects[1][j])]
        ]
        header = [f"{side}_{name}" for name in ("id", "subject", "race", "sex") for side in ("probe", "reference")]
        self.system = {"scores": write_csv(self.folder / "scores.csv", [*header, "score"], rows)}
        return held

    def write_embeddings(self):
        """Small whole numbers, whose products and squared distances are exact and often tie."""
        dimensions = self.rng.integers(3, 70)
        centres = self.rng.integers(-9, 10, (50, dimensions))
        vectors = (centres[self.subjects[0]] + self.rng.integers(-12, 13, (len(self.subjects[0]), dimensions))).astype(
            float
        )
        vectors[self.rng.random(len(vectors)) < 0.03] = math.nan
        np.save(self.folder / "vectors.npy", vectors.astype(np.float32))
        self.system = {
            "matcher": "embeddings",
            "options": {"file": "vectors.npy", "measure": "dot" if self.sign > 0 else "euclidean"},
        }
        self.experiment["samples"] = self.tables[0]
        return vectors @ vectors.T if self.sign > 0 else -np.sqrt(((vectors[:, None] - vectors) ** 2).sum(2))

    def members(self, cohort):
        chosen = np.ones(len(self.p), bool)
        for name, label in (term.split("=") for term in cohort.split("&") if term != "all"):
            side, _, attribute = name.rpartition(".")
            for subjects in {"": (self.p, self.r), "probe": (self.p,), "reference": (self.r,)}[side]:
                chosen &= self.labels[attribute][subjects] == label
        return chosen

    def roc(self, cohort):
        chosen = self.members(cohort)
        if self.one_set and "." not in cohort:
            chosen &= self.rows < self.columns
        return Roc(self.scores[chosen & (self.p == self.r)], self.scores[chosen & (self.p != self.r)])

    def cohorts(self):
        yield "all"
        for grouping in GROUPINGS:
            for labels in product(*(sorted(set(self.labels[name.rpartition(".")[2]])) for name in grouping)):
                cohort = "&".join(f"{name}={label}" for name, label in zip(grouping, labels))
                if self.members(cohort).any():
                    yield cohort


def metrics_for(kind, threshold):
    fmrs = FMRS[:3] if kind == "tail" else FMRS
    metrics = {
        f"{source} {fmr}": {"metric": "fnmr_at_fmr", "options": {"fmr": fmr}, "threshold_from": source}
        for source in ("all", "cohort")
        for fmr in fmrs
    }
    if kind == "whole":
        metrics |= {"auc": {"metric": "auc"}, "eer": {"metric": "eer"}}
        metrics |= {"fixed": {"metric": "rates_at_threshold", "options": {"threshold": threshold}}}
        metrics |= {f"rank {rank}": {"metric": "rank", "options": {"rank": rank}} for rank in (1, 3)}
    return metrics


def check_cohort(study, table, metrics, cohort):
    roc = study.roc(cohort)

    def check(metric, expected):
        assert {output: table.value("s", cohort, metric, output) for output in expected} == expected, (cohort, metric)

    check("counts", roc.counts())
    crossed = "probe." in cohort and "reference." in cohort
    for name, metric in metrics.items():
        options = metric.get("options", {})
        if "fmr" in options and not (crossed and metric["threshold_from"] == "cohort"):
            source = roc if metric["threshold_from"] == "cohort" else study.roc("all")
            if len(source.non_mated):
                threshold = source.threshold_for(options["fmr"])
                check(
                    name,
                    roc.errors(threshold) | {"threshold": None if math.isnan(threshold) else study.sign * threshold},
                )
        elif "threshold" in options:
            check(name, roc.errors(study.sign * options["threshold"]))
        elif "rank" in options and "reference." not in cohort:
            own = study.members(
                "&".join(term if "." in term or term == "all" else "probe." + term for term in cohort.split("&"))
            )
            hits, searches = rank_hits(study.rows[own], study.p[own], study.r[own], study.scores[own], options["rank"])
            check(name, {"hits": hits, "searches": searches})
        elif name in ("auc", "eer") and not crossed and len(roc.mated) and len(roc.non_mated):
            check(name, {name: pytest.approx(getattr(roc, name)(), abs=1e-14)})


def tables_of(run):
    return [(run.out / name).read_bytes() for name in ("metrics.csv", "comparisons.csv", "designs.csv")]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["whole", "tail"])
@pytest.mark.parametrize("shape", ["matrix", "symmetric", "list", "mirrored list", "embeddings"])
def test_figures_are_exact_at_any_thread_tile_and_shard_count(bench, shape, kind, seed):
    study = Study(bench.folder, shape, seed)
    metrics = metrics_for(kind, study.sign * float(np.nanquantile(study.scores, 0.8, method="lower")))
    intervals = {"replicates": 70, "kept_pairs": [16, 40, 32768][seed % 3 if kind == "whole" else seed % 2]}
    file = bench.write(
        study.experiment
        | {"systems": {"s": study.system}, "cohorts": GROUPINGS, "metrics": metrics, "intervals": intervals}
    )
    first = bench.run(file, "--threads", 1)
    table = first.metrics
    crossed = [f"probe.race={a}&reference.race={b}" for a in "abc" for b in "abc"]
    for cohort in [*study.cohorts(), *(cohort for cohort in crossed if study.members(cohort).any())]:
        check_cohort(study, table, metrics, cohort)

    assert tables_of(bench.run(file, "--threads", 3, "--tile", 7 + 9 * seed, out="tiled")) == tables_of(first)
    shards = 16 if seed == 0 else 3
    for shard in reversed(range(shards)):
        bench.run(file, "--shard", f"{shard}/{shards}", "--tile", 19, out="merged")
    merged = bench.run(file, "--tile", 19, out="merged")
    assert f"merging {shards} shards" in merged.stderr and "counted here" not in merged.stderr
    assert tables_of(merged) == tables_of(first)
