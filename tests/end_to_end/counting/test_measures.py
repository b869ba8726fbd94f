"""Likelihood ratios, retrieval and quality, against their definitions and against published figures."""

import itertools
import math
from collections import namedtuple

import numpy as np
import pytest
from harness import read_csv, real_data, write_csv

Sample = namedtuple("Sample", "id subject group camera quality")
METRICS = {
    "cllr": {"metric": "cllr", "options": {"base": 10}},
    "cost": {"metric": "actual_dcf", "options": {"prior": 0.2, "false_match_cost": 2}},
    "map": {"metric": "mean_average_precision"},
    "edc": {"metric": "error_versus_discard", "options": {"threshold": 0.5, "up_to": 0.4}, "quality": "quality"},
}


def naive_cllr(mated, non_mated):
    """In natural logarithms, with NaN for a failure."""
    costs = [np.logaddexp(0, sign * np.nan_to_num(side)).mean() for sign, side in ((-1, mated), (1, non_mated))]
    return sum(costs) / 2 / math.log(2)


def naive_min_cllr(mated, non_mated):
    """Isotonic regression by its max-min formula, over the distinct scores."""
    scores = np.unique(np.r_[mated, non_mated])
    scores = scores[~np.isnan(scores)]
    ones, zeros = (np.r_[0, np.cumsum([(side == score).mean() for score in scores])] for side in (mated, non_mated))
    with np.errstate(all="ignore"):
        ratios = np.log(ones - ones[:, None]) - np.log(zeros - zeros[:, None])
    best = {score: ratios[: i + 1, i + 1 :].min(axis=1).max() for i, score in enumerate(scores)}
    return naive_cllr(*(np.array([best.get(score, 0) for score in side]) for side in (mated, non_mated)))


def naive_precisions(mated, non_mated):
    mates = sorted((score for score in mated if not math.isnan(score)), reverse=True)
    found = [(k + 1) / (k + 1 + sum(other >= score for other in non_mated)) for k, score in enumerate(mates)]
    return found + [0] * (len(mated) - len(mates))


def naive_area(pairs, up_to):
    area = 0
    for quality in sorted({quality for quality, _ in pairs}):
        start, end = (sum(test(q, quality) for q, _ in pairs) / len(pairs) for test in (np.less, np.less_equal))
        area += (min(end, up_to) - min(start, up_to)) * np.mean([error for q, error in pairs if q >= quality])
    return area


def made_up(bench, layout, seed, people=14):
    """An experiment with tied and failed scores, and its (probe, reference, score)."""
    random = np.random.default_rng(seed)

    def samples(side):
        rows = [
            Sample(f"{side}{person}_{shot}", f"s{person}", "ab"[person % 2], *random.integers((3, 12)))
            for person in range(people)
            for shot in range(random.integers(4) + (person < 4) * 2)
        ]
        write_csv(bench.folder / f"{side}.csv", Sample._fields, rows)
        return rows

    probes = samples("p")
    references = probes if layout == "one set" else samples("r")
    same = np.array([[p.subject == r.subject for r in references] for p in probes])
    scores = np.round(random.normal(2 * same - 1, 1.2) * 4) / 4
    scores[random.random(scores.shape) < 0.02] = np.nan
    pairs = [(p, r, scores[i, j]) for i, p in enumerate(probes) for j, r in enumerate(references)]
    system = {"scores": "scores.npy", "probes": "p.csv", "references": "r.csv"}
    if layout == "one set":
        scores = np.triu(scores) + np.triu(scores, 1).T
        pairs = [(probes[i], probes[j], scores[i, j]) for i, j in itertools.combinations(range(len(probes)), 2)]
        system["references"] = "p.csv"
    elif layout == "list":
        pairs = [pair for pair in pairs if random.random() < 0.8]
        header = [f"{side}_{name}" for side in ("probe", "reference") for name in Sample._fields]
        write_csv(bench.folder / "scores.csv", [*header, "score"], [[*p, *r, score] for p, r, score in pairs])
        system = {"scores": "scores.csv"}
    np.save(bench.folder / "scores.npy", scores.astype(np.float32 if seed % 2 else np.float64))
    return {"systems": {"s": system}, "cohorts": ["group"], "metrics": METRICS}, pairs


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layout", ["grid", "one set", "list"])
def test_the_figures_follow_their_definitions_in_every_cohort(bench, layout, seed):
    study, pairs = made_up(bench, layout, seed)
    if seed >= 2:
        study["pairs"] = {"exclude_mated": ["camera"]}
        pairs = [(p, r, score) for p, r, score in pairs if (p.subject, p.camera) != (r.subject, r.camera)]
    metrics = bench.run(study | {"intervals": "none"}, "--tile", 7).metrics
    seen = pairs + [(r, p, score) for p, r, score in pairs if layout == "one set"]
    qualities = sorted(min(p.quality, r.quality) for p, r, _ in pairs if p.subject == r.subject)
    lowest_kept = qualities[int(0.4 * len(qualities))]
    for cohort, groups in (("all", "ab"), ("group=a", "a"), ("group=b", "b")):
        own = [(p, r, score) for p, r, score in pairs if p.group in groups and r.group in groups]
        mated, non_mated = (np.array([s for p, r, s in own if (p.subject == r.subject) == m]) for m in (True, False))
        searches = [
            naive_precisions(*([s for p, r, s in seen if p == probe and (p.subject == r.subject) == m] for m in (1, 0)))
            for probe in {p for p, _, _ in seen if p.group in groups}
        ]
        errors = [(min(p.quality, r.quality), not score >= 0.5) for p, r, score in own if p.subject == r.subject]
        bayes = math.log(0.8 * 2 / 0.2)
        expected = {
            ("cllr", "cllr"): naive_cllr(mated * math.log(10), non_mated * math.log(10)),
            ("cllr", "min_cllr"): naive_min_cllr(mated, non_mated),
            ("cost", "actual_dcf"): 1 - (mated >= bayes).mean() + 8 * (non_mated >= bayes).mean(),
            ("map", "map"): np.mean([np.mean(search) for search in searches if search]),
            ("map", "minp"): np.mean([search[-1] for search in searches if search]),
            ("map", "searches_without_mate"): searches.count([]),
            ("edc", "partial_area"): naive_area(errors, 0.4),
            ("edc", "discarded"): np.mean([quality < lowest_kept for quality, _ in errors]),
        }
        assert {key: metrics.value("s", cohort, *key) for key in expected} == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("layout", ["grid", "one set", "list"])
def test_threads_tiles_and_shards_change_nothing(bench, layout):
    study, _ = made_up(bench, layout, 5, people=40)
    gaps = {
        value: {"difference": value, "system": "s", "cohorts": ["group=a", "group=b"]}
        for value in ("cllr.cllr", "cost.actual_dcf", "map.map", "edc.partial_area", "edc.discarded")
    }
    file = bench.write(study | {"intervals": {"replicates": 100, "kept_pairs": 64}, "comparisons": gaps})
    alone = bench.run(file, "--cache", "unused", "--threads", 1, out="alone")
    for shard in range(3):
        bench.run(file, "--shard", f"{shard}/3", "--tile", 16)
    merged = bench.run(file, "--tile", 16)
    assert "missing" not in merged.stderr
    assert (merged.metrics, merged.comparisons) == (alone.metrics, alone.comparisons)
    for name in gaps:
        gap = merged.comparisons[name, "difference", "difference"]
        assert gap["low"] < gap["value"] < gap["high"]


def test_intervals_widen_when_a_persons_pairs_move_together(bench):
    """Each person's 36 mated pairs are copies of one, so they are worth one pair."""
    random = np.random.default_rng(2)
    people, each = 150, 6
    subjects = np.arange(people).repeat(each)
    base = random.normal(-3, 1.5, (people, people)) + np.diag(random.normal(5, 1.5, people))
    quality = np.diag(base) + random.normal(0, 1, people)
    np.save(bench.folder / "scores.npy", base[subjects][:, subjects])
    for side in "pr":
        rows = [[f"{side}{i}", subject, quality[subject]] for i, subject in enumerate(subjects)]
        write_csv(bench.folder / f"{side}.csv", ["id", "subject", "quality"], rows)
    system = {"scores": "scores.npy", "probes": "p.csv", "references": "r.csv"}
    metrics = {"cllr": {"metric": "cllr"}, "edc": METRICS["edc"], "map": METRICS["map"]}
    run = bench.run({"systems": {"s": system}, "metrics": metrics})

    precisions = [
        np.mean(naive_precisions([row[i]] * each, np.delete(row, i).repeat(each))) for i, row in enumerate(base)
    ]
    replicates = {("cllr", "cllr"): [], ("edc", "partial_area"): [], ("map", "map"): []}
    for drawn in random.integers(people, size=(150, people)):
        scores, own = base[drawn][:, drawn], np.diag(base)[drawn]
        replicates["cllr", "cllr"].append(naive_cllr(own, scores[drawn[:, None] != drawn]))
        replicates["map", "map"].append(np.mean(np.take(precisions, drawn)))
        left = np.cumsum((own < 0.5)[np.argsort(-quality[drawn])]) / np.arange(1, people + 1)
        replicates["edc", "partial_area"].append(left[-60:].sum() / people)
    for key, values in replicates.items():
        row = run.metrics[("s", "all", *key)]
        # Upwards, Cllr also allows for difficult subjects whom the test may lack.
        reach = row["value"] - row["low"] if key[0] == "cllr" else (row["high"] - row["low"]) / 2
        assert reach == pytest.approx(1.96 * np.std(values), rel=0.25), key
        assert row["high"] - row["value"] > 0.75 * reach, key


def two_lists(bench, mated, non_mated, metrics, **system):
    for name, scores in (("mated", mated), ("non_mated", non_mated)):
        np.save(bench.folder / f"{name}.npy", np.array(scores, float))
    system["scores"] = {"mated": "mated.npy", "non_mated": "non_mated.npy"}
    return bench.run({"systems": {"s": system}, "metrics": metrics}).metrics


def test_a_cost_allows_for_false_matches_that_were_not_seen(bench):
    cost = two_lists(bench, [9] * 300 + [1] * 100, [-5] * 400, {"c": {"metric": "actual_dcf"}})[
        "s", "all", "c", "actual_dcf"
    ]
    assert cost["value"] == 0.25
    assert cost["high"] > 0.25 + 99 * (1 - 0.025 ** (1 / 400))


def test_huge_ratios_do_not_overflow_and_distances_are_not_ratios(bench):
    cllr = {"c": {"metric": "cllr"}}
    huge = two_lists(bench, [1e300, 800, 900, 1], [-1e300, -800, -900, -850, 1e5], cllr, distance=False)
    assert huge.value("s", "all", "c", "cllr") == pytest.approx((math.log1p(math.exp(-1)) / 4 + 2e4) / 2 / math.log(2))
    distances = two_lists(bench, [0.1, 0.2], [0.3, 0.4], cllr, distance=True)
    assert distances.value("s", "all", "c", "min_cllr") == 0
    assert "not a log-likelihood ratio" in distances["s", "all", "c", "cllr"]["note"]


def test_logistic_on_one_input_calibrates_it_and_each_measure_has_its_chart(bench):
    study, _ = made_up(bench, "grid", 1, people=120)
    study["systems"]["calibrated"] = {"fusion": "logistic", "of": ["s"]}
    study["metrics"] = METRICS | {"natural": {"metric": "cllr"}}
    run = bench.run(study | {"intervals": "none"}, report=True)
    after, before = (
        run.metrics.value(*key, "calibration_loss") for key in (("calibrated", "all", "natural"), ("s", "all", "cllr"))
    )
    assert after < 0.04 < before
    for chart in ("calibration", "precision", "discard", "discarded"):
        assert {"group a", "group b"} <= {row["series"] for row in read_csv(run.out / f"figures/{chart}-s-group.csv")}


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (METRICS["edc"] | {"quality": "qualty"}, "`qualty`"),
        (METRICS["edc"] | {"quality": "group"}, "which is not a number"),
        ({"metric": "error_versus_discard", "options": {"threshold": 1}}, "needs to know the quality"),
        ({"metric": "auc", "quality": "quality"}, "`auc` does not read a quality"),
    ],
)
def test_a_wrong_quality_is_refused_at_its_line(bench, metric, message):
    study, _ = made_up(bench, "grid", 1)
    error = bench.run(study | {"metrics": {"m": metric}}, status=2).stderr
    assert message in error and "study.yaml:" in error


def test_cllr_of_toolmarks_is_as_published(bench):
    data = real_data("toolmarks")
    system = {"scores": {"mated": data / "LLR_KM.csv", "non_mated": data / "LLR_KNM.csv"}}
    metrics = bench.run({"systems": {"s": system}, "metrics": {"c": METRICS["cllr"]}}).metrics
    figures = [metrics.value("s", "all", "c", output) for output in ("cllr", "min_cllr")]
    assert figures == pytest.approx([0.6487865136, 0.4745724018], abs=1e-10)


@pytest.mark.parametrize(("excluded", "expected"), [([], 0.7498025699), (["camera"], 0.7307074051)])
def test_map_of_eigenfaces_is_torchreids(bench, excluded, expected):
    data = real_data("orl-eigenfaces")
    study = {
        "samples": data / "samples.csv",
        "pairs": {"probe": {"role": "probe"}, "reference": {"role": "reference"}, "exclude_mated": excluded},
        "systems": {"s": {"matcher": "embeddings", "options": {"file": data / "embeddings.npy"}}},
        "metrics": {"m": METRICS["map"]},
    }
    assert bench.run(study).metrics.value("s", "all", "m", "map") == pytest.approx(expected, abs=1e-7)


def test_the_areas_of_quality_measures_are_as_published(bench):
    data = real_data("quality-example")
    options = {"threshold": 0.026744164070579553}
    metrics = {f"q{i}": METRICS["edc"] | {"options": options, "quality": f"QA algorithm {i}"} for i in (1, 2)}
    study = {"samples": data / "quality.csv", "systems": {"s": {"scores": data / "pairs.csv"}}, "metrics": metrics}
    run = bench.run(study, report=True)
    areas = [run.metrics.value("s", "all", name, "partial_area") for name in metrics]
    assert areas == pytest.approx([0.0069596816, 0.0093187126], abs=1e-10)
    assert {row["series"] for row in read_csv(run.out / "figures/discard-s.csv")} == set(metrics)
