"""Systems whose files hold different pairs, with lists, conditions, yokes, bands and splits, against brute force."""

import itertools
import json

import numpy as np
import pytest
from harness import write_csv
from naive import Roc

FMRS = ["0", "0.02", "0.3"]
METRICS = {"auc": {"metric": "auc"}} | {fmr: {"metric": "fnmr_at_fmr", "options": {"fmr": fmr}} for fmr in FMRS}
BANDS = {"band": {"of": "age", "edges": [30, 50]}}
IDS = ["probe_id", "reference_id"]


class People:
    """Samples with their labels, and for each system a symmetric matrix of whole-numbered scores."""

    def __init__(self, folder, seed, subjects=24):
        self.folder, self.random = folder, np.random.default_rng(seed)
        self.subject = self.random.permutation(np.repeat(np.arange(subjects), self.random.integers(2, 5, subjects)))
        self.count = len(self.subject)
        self.age = self.random.choice(["18", "29.5", "30", "49", "50", "NA", ""], subjects)[self.subject]
        self.sex = np.array(["f", "m"])[self.subject % 2]
        self.split = np.where(self.subject % 3 == 0, "dev", "test")
        self.light = self.random.choice(["dim", "bright"], self.count)
        self.triangle = list(itertools.combinations(range(self.count), 2))
        samples = zip(range(self.count), self.subject, self.age, self.sex, self.split, self.light)
        header = ["id", "subject", "age", "sex", "split", "light"]
        write_csv(folder / "samples.csv", header, [[f"i{i}", f"s{s}", *rest] for i, s, *rest in samples])

    def scores(self):
        noise = self.random.integers(0, 40, (self.count, self.count))
        return (noise + noise.T + 25 * np.equal.outer(self.subject, self.subject)).astype(float)

    def some_pairs(self, share):
        """In any order, and either way round."""
        chosen = self.random.permutation(self.triangle)[: int(share * len(self.triangle))]
        return [tuple(self.random.permutation(pair)) for pair in chosen]

    def table(self, name, pairs, scores=None, **columns):
        columns = {"probe_id": lambda p, r: f"i{p}", "reference_id": lambda p, r: f"i{r}"} | columns
        columns |= {} if scores is None else {"score": lambda p, r: scores[p, r]}
        columns = {title: cell for title, cell in columns.items() if cell}
        write_csv(self.folder / name, list(columns), [[cell(*pair) for cell in columns.values()] for pair in pairs])
        return {"scores": name}

    def matrix(self, name, probes, references, scores):
        rows = [[f"i{p}", *scores[p, references]] for p in probes]
        write_csv(self.folder / name, ["", *(f"i{r}" for r in references)], rows)
        return {"scores": name, "labels": "samples"}

    def mated(self, p, r):
        return int(self.subject[p] == self.subject[r])

    def band(self, sample):
        age = self.age[sample]
        return "" if age in ("", "NA") else "<30" if float(age) < 30 else "30-50" if float(age) < 50 else "50+"

    def roc(self, pairs, scores):
        return Roc(*([scores[pair] for pair in pairs if self.mated(*pair) == truth] for truth in (1, 0)))

    def check(self, run, system, pairs, scores, cohorts=(), development=None):
        """`cohorts` are names with the pairs' test."""
        metrics = run.metrics
        source = self.roc(development or pairs, scores)
        for cohort, holds in [("all", lambda p, r: True), *cohorts]:
            if not (members := [pair for pair in pairs if holds(*pair)]):
                continue
            roc = self.roc(members, scores)
            for output, count in roc.counts().items():
                assert metrics.value(system, cohort, "counts", output) == count, (cohort, output)
            if len(roc.mated) and len(roc.non_mated):
                assert metrics.value(system, cohort, "auc", "auc") == pytest.approx(roc.auc(), rel=1e-12)
            for fmr in FMRS:
                for output, count in roc.errors(source.threshold_for(fmr)).items():
                    assert metrics.value(system, cohort, fmr, output) == count, (cohort, fmr, output)

    def bands(self):
        names = ["<30", "30-50", "50+", ""]
        return [(f"band={name}", lambda p, r, name=name: self.band(p) == self.band(r) == name) for name in names]


def held(scores, pairs):
    """NaN but for `pairs`, either way round."""
    kept = np.full_like(scores, np.nan)
    for p, r in pairs:
        kept[p, r] = kept[r, p] = scores[p, r]
    return kept


def plain_sum(*inputs):
    return {"fusion": "sum", "of": list(inputs), "options": {"normalize": "none"}}


def experiment(systems, **more):
    return {"systems": systems, "metrics": METRICS, "intervals": "none"} | more


def recorded(people, shape, name, scores):
    """A system, and its pairs."""
    order = list(people.random.permutation(people.count))
    if shape == "table":
        pairs = people.some_pairs(0.85)
        return people.table(name, pairs, scores), pairs
    if shape == "square":
        return people.matrix(name, order[3:], order[3:], scores), list(itertools.combinations(order[3:], 2))
    probes, references = order[: people.count // 2], order[people.count // 2 :]
    return people.matrix(name, probes, references, scores), list(itertools.product(probes, references))


SHAPES = ["table", "square", "oblong"]


@pytest.mark.parametrize(("first", "second"), itertools.product(SHAPES, SHAPES))
def test_a_fusion_covers_every_pair_of_its_inputs_in_either_order(bench, first, second):
    people = People(bench.folder, 1)
    x, y = people.scores(), people.scores()
    (a, a_pairs), (b, b_pairs) = recorded(people, first, "a.csv", x), recorded(people, second, "b.csv", y)
    systems = {"a": a, "b": b, "ab": plain_sum("a", "b"), "ba": plain_sum("b", "a")}
    run = bench.run(experiment(systems, samples="samples.csv", bands=BANDS, cohorts=["band"], pairs={"yoke": ["sex"]}))

    def yoked(pairs):
        return {tuple(sorted((p, r))) for p, r in pairs if people.sex[p] == people.sex[r]}

    people.check(run, "a", yoked(a_pairs), x, people.bands())
    for fused in ("ab", "ba"):
        people.check(run, fused, yoked(a_pairs + b_pairs), held(x, a_pairs) + held(y, b_pairs), people.bands())


def test_a_matrix_of_one_set_joins_an_oblong_one_of_the_same_samples(bench):
    people = People(bench.folder, 2)
    x, y = people.scores(), people.scores()
    everyone = list(range(people.count))
    systems = {
        "a": people.matrix("a.csv", everyone, everyone, x),
        "b": people.matrix("b.csv", everyone[::2], everyone[1::2], y),
        "ab": plain_sum("a", "b"),
    }
    run = bench.run(experiment(systems, samples="samples.csv"))
    people.check(run, "ab", people.triangle, x + held(y, itertools.product(everyone[::2], everyone[1::2])))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_list_with_conditions_and_a_development_split_holds_for_every_system(bench, shape):
    people = People(bench.folder, 3, subjects=36)
    x = people.scores()
    a, a_pairs = recorded(people, shape, "a.csv", x)
    vectors = people.random.integers(-4, 5, (36, 12))[people.subject] + people.random.integers(
        -4, 5, (people.count, 12)
    )
    np.save(bench.folder / "b.npy", vectors.astype("f2"))
    b = {"matcher": "embeddings", "options": {"file": "b.npy", "measure": "dot"}}
    listed = people.some_pairs(0.8)
    people.table("list.csv", listed)
    study = experiment(
        {"a": a, "b": b, "ab": plain_sum("a", "b")},
        samples="samples.csv",
        bands=BANDS,
        cohorts=["band"],
        pairs={"list": "list.csv", "probe": {"light": "dim"}, "reference": {"age": {"max": 49}}},
        development={"where": {"split": "dev"}},
        metrics=METRICS | {fmr: METRICS[fmr] | {"threshold_from": "development"} for fmr in FMRS},
    )
    run = bench.run(study)
    kept = [(p, r) for p, r in listed if people.light[p] == "dim" and people.band(r) in ("<30", "30-50")]
    development, test = ([pair for pair in kept if set(people.split[list(pair)]) == {s}] for s in ("dev", "test"))
    y = (vectors @ vectors.T).astype(float)
    for system, scores in (("a", held(x, a_pairs)), ("b", y), ("ab", held(x, a_pairs) + y)):
        people.check(run, system, test, scores, people.bands(), development)


def test_a_score_stands_for_only_one_direction_of_a_listed_pair(bench):
    people = People(bench.folder, 4)
    x = people.scores()
    a = people.table("a.csv", people.triangle, x)
    turned = [(r, p) for p, r in people.triangle[:50]]
    people.table("list.csv", people.triangle[20:] + turned)
    run = bench.run(experiment({"a": a}, samples="samples.csv", pairs={"list": "list.csv"}))
    for pair in turned[20:]:
        x[pair] = np.nan
    people.check(run, "a", people.triangle[20:] + turned, x)
    assert any("20 pairs only with probe and reference the other way round" in r for r in run.results["remarks"])


def test_bands_may_take_the_name_of_their_attribute(bench):
    people = People(bench.folder, 8)
    x = people.scores()
    systems = dict.fromkeys("ab", people.table("a.csv", people.triangle, x))
    run = bench.run(experiment(systems, samples="samples.csv", bands={"age": BANDS["band"]}, cohorts=["age"]))
    people.check(run, "b", people.triangle, x, [(name.replace("band", "age"), holds) for name, holds in people.bands()])


def described_table(people, pairs, scores, **columns):
    return people.table(
        "a.csv",
        pairs,
        scores,
        probe_subject=lambda p, r: f"s{people.subject[p]}",
        reference_subject=lambda p, r: f"s{people.subject[r]}",
        probe_age=lambda p, r: people.age[p],
        reference_age=lambda p, r: people.age[r],
        site=lambda p, r: "xy"[p * r % 2],
        **columns,
    )


@pytest.mark.parametrize("with_truth", [False, True])
@pytest.mark.parametrize("named_by", ["samples", "pair_id", "both, but the table by pair_id"])
def test_a_list_and_a_table_pool_their_attributes(bench, named_by, with_truth):
    people = People(bench.folder, 5)
    x = people.scores()
    pair_id, no_ids = {"pair_id": lambda p, r: f"{p}-{r}"}, dict.fromkeys(IDS)
    of_table, of_list = {"samples": ({}, {}), "pair_id": (pair_id, pair_id | no_ids)}.get(
        named_by, (pair_id | no_ids, pair_id)
    )
    pairs = people.some_pairs(1)
    a = described_table(people, pairs, x, **of_table)
    listed = pairs[:400:-1]
    truth = {"mated": people.mated} if with_truth else {}
    people.table("list.csv", listed, batch=lambda p, r: "u" if (p + r) % 5 else "v", **truth, **of_list)
    selection = {"list": "list.csv", "where": {"site": "x"}}
    run = bench.run(experiment({"a": a}, bands=BANDS, cohorts=["band", "batch"], pairs=selection))
    kept = [(p, r) for p, r in listed if p * r % 2 == 0]
    people.check(run, "a", kept, x, [*people.bands(), ("batch=v", lambda p, r: (p + r) % 5 == 0)])
    assert run.metrics.value("a", "all", "counts", "subjects") == 24


def test_a_fusion_has_the_subjects_and_attributes_of_any_input(bench):
    people = People(bench.folder, 6)
    x, y = people.scores(), people.scores()
    systems = {
        "a": described_table(people, people.some_pairs(1), x),
        "b": people.table("b.csv", people.some_pairs(1), y, mated=people.mated),
        "ba": plain_sum("b", "a"),
    }
    run = bench.run(experiment(systems, bands=BANDS, cohorts=["band", "site"]))
    people.check(run, "ba", people.triangle, x + y, [*people.bands(), ("site=y", lambda p, r: p * r % 2)])
    assert run.metrics.value("ba", "all", "counts", "subjects") == 24


@pytest.fixture
def learned(bench):
    """People, a study with a learned fusion that feeds another, and its model."""
    people = People(bench.folder, 7, subjects=45)
    systems = {name: people.table(f"{name}.csv", people.triangle, people.scores()) for name in "ab"}
    systems |= {"learned": {"fusion": "logistic", "of": ["a", "b"]}, "outer": plain_sum("learned", "a")}
    return people, experiment(systems, samples="samples.csv"), bench.folder / "first" / "models" / "learned.json"


def test_a_reused_model_is_not_evaluated_on_the_subjects_it_learned_from(bench, learned):
    people, study, model = learned
    first = bench.run(study | {"development": {"where": {"split": "dev"}}}, out="first").metrics
    study["systems"]["learned"]["fit"] = {"model": model}
    run = bench.run(study)
    assert {key: row for key, row in run.metrics.items() if key[0] in ("learned", "outer")} == {
        key: row for key, row in first.items() if key[0] in ("learned", "outer") and key[1] == "all"
    }
    assert [run.metrics.value(system, "all", "counts", "subjects") for system in ("a", "outer")] == [45, 30]
    assert "`learned` is not evaluated on the 15 subjects" in "".join(run.results["warnings"])
    assert "learned from every subject" in bench.run(study | {"pairs": {"where": {"split": "dev"}}}, status=2).stderr


def test_the_default_hold_out_is_a_development_share_for_the_learned_fusions_alone(bench, learned):
    people, study, model = learned
    run = bench.run(study, out="first", report=True)
    shared = bench.run(study | {"development": {"share": 0.3}}).metrics
    assert all(shared[key] == row for key, row in run.metrics.items() if key[0] == "learned")
    subjects = run.metrics.value("learned", "all", "counts", "subjects")
    assert subjects + len(json.loads(model.read_text())["learned_from"]) == 45
    assert run.metrics.value("outer", "all", "counts", "subjects") == subjects
    assert "Not ranked, for being measured on other comparisons" in (run.out / "report.html").read_text()


def test_a_development_split_that_shares_subjects_is_said_to_flatter(bench, learned):
    people, study, model = learned
    run = bench.run(study | {"development": {"where": {"light": "dim"}}})
    shared = set(people.subject[people.light == "dim"]) & set(people.subject[people.light == "bright"])
    assert f"`learned` learned from {len(shared)} subjects who have both" in "".join(run.results["warnings"])
