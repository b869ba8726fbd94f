"""Requirements: their bounds, verdicts and exit status."""

import pytest
from harness import read_csv, write_csv
from scipy.stats import beta

AT_1 = {"at": {"metric": "rates_at_threshold", "options": {"threshold": 1}}}


def study(bench, groups, trials=1, **requirement):
    """`groups[name]` is how many subjects miss their first trial, and how many there are. `old` misses none."""
    rows = []
    for group, (misses, subjects) in groups.items():
        for i in range(subjects):
            own, other = f"{group}{i}", f"{group}{(i + 1) % subjects}"
            rows += [[own, own, group, 0.5 if i < misses and trial == 0 else 2 + trial, 2] for trial in range(trials)]
            rows.append([own, other, group, i / subjects - 1, 0])
    write_csv(bench.folder / "s.csv", ["probe_subject", "reference_subject", "group", "new", "old"], rows)
    return {
        "systems": {name: {"scores": "s.csv", "column": name} for name in ("new", "old")},
        "metrics": AT_1,
        "requirements": {"claim": requirement or {"value": "at.fnmr", "at_most": 0.03, "systems": ["new"]}},
    }


def verdicts(run):
    return {row["cohort"]: row for row in read_csv(run.out / "requirements.csv")}


def test_one_trial_a_subject_gives_clopper_and_pearsons_bound(bench):
    groups = {"enough": (0, 99), "few": (0, 50), "many": (5, 400), "bad": (12, 100)}
    run = bench.run(study(bench, groups, value="at.fnmr", at_most=0.03, cohorts=["group"], systems=["new"]), status=4)
    rows = verdicts(run)
    for group, (misses, subjects) in groups.items():
        assert float(rows[f"group={group}"]["bound"]) == pytest.approx(beta.ppf(0.95, misses + 1, subjects - misses))
    assert [rows[f"group={group}"]["verdict"] for group in groups] == ["pass", "undecided", "pass", "fail"]
    assert "about 49 more subjects" in rows["group=few"]["note"]
    first = read_csv(run.out / "findings.csv")[0]
    assert (first["kind"], first["verdict"], first["first"]) == ("requirement", "fail", "group=bad")


def test_a_lower_limit_at_another_confidence(bench):
    run = bench.run(study(bench, {"g": (2, 300)}, value="at.tmr", at_least=0.97, confidence=0.99, systems=["new"]))
    assert float(verdicts(run)["all"]["bound"]) == pytest.approx(beta.ppf(0.01, 298, 3))


@pytest.mark.parametrize("misses", [0, 1, 3])
def test_more_samples_do_not_stand_in_for_more_subjects(bench, misses):
    row = verdicts(bench.run(study(bench, {"g": (misses, 40)}, trials=20), status=4))["all"]
    assert row["verdict"] == "undecided"
    assert float(row["bound"]) >= 1 - (1 - misses / 800) * 0.05 ** (1 / 40) - 1e-12


def test_more_samples_without_errors_do_no_harm(bench):
    row = verdicts(bench.run(study(bench, {"g": (0, 99)}, trials=4)))["all"]
    assert float(row["bound"]) == pytest.approx(1 - 0.05 ** (1 / 99))


@pytest.mark.parametrize(("subjects", "status"), [(298, 4), (299, 0)])
def test_a_target_fmr_passes_only_on_enough_pairs_to_show_it(bench, subjects, status):
    experiment = study(bench, {"g": (0, subjects)}, value="low.fnmr", at_most=0.03, systems=["new"])
    experiment["metrics"] = {"low": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.01}}}
    note = verdicts(bench.run(experiment, status=status))["all"]["note"]
    assert 0.99**299 < 0.05 < 0.99**298
    assert ("it takes 299 pairs of subjects" in note and "about 1 more subject" in note) == (status == 4)


@pytest.mark.parametrize(("misses", "verdict"), [(0, "pass"), (3, "undecided"), (20, "fail")])
def test_no_worse_than_another_system(bench, misses, verdict):
    experiment = study(bench, {"g": (misses, 1000)}, comparison="change", at_most=0.005)
    experiment["comparisons"] = {"change": {"difference": "at.fnmr", "systems": ["new", "old"]}}
    row = verdicts(bench.run(experiment, status=0 if verdict == "pass" else 4))["all"]
    assert (row["verdict"], float(row["value"])) == (verdict, pytest.approx(misses / 1000))
    assert float(row["bound"]) >= beta.ppf(0.95, misses + 1, 1000 - misses)


def test_more_samples_do_not_show_that_two_systems_are_alike(bench):
    experiment = study(bench, {"g": (0, 400)}, trials=5, comparison="change", at_most=0.005)
    experiment["comparisons"] = {"change": {"difference": "at.fnmr", "systems": ["new", "old"]}}
    assert float(verdicts(bench.run(experiment, status=4))["all"]["bound"]) >= 1 - 0.05 ** (1 / 400)


def test_eval_requires_it_of_every_cohort(bench):
    study(bench, {"a": (0, 300), "b": (0, 60)})
    flags = ["s.csv", "--column", "new", "--by", "group", "--require", "auc.auc >= 0.9"]
    assert list(verdicts(bench.eval(*flags))) == ["all", "group=a", "group=b"]
    run = bench.eval(*flags, "--require", "fnmr_at_1e-2.fnmr<=0.03", status=4)
    assert [row["verdict"] for row in verdicts(run).values()] == ["pass", "pass", "undecided"]
    bench.run(run.out / "experiment.yaml", status=4, out="again")


def test_without_ids_or_intervals_nothing_passes(bench):
    write_csv(bench.folder / "n.csv", ["mated", "score"], [[i % 2, 2 * (i % 2)] for i in range(400)])
    experiment = study(bench, {"g": (0, 200)})
    assert "intervals" in verdicts(bench.run(experiment | {"intervals": "none"}, status=4))["all"]["note"]
    experiment["systems"] = {"new": {"scores": "n.csv"}}
    assert "no subject ids" in verdicts(bench.run(experiment, status=4))["all"]["note"]
    run = bench.run(experiment | {"intervals": {"independent_pairs": True}})
    assert float(verdicts(run)["all"]["bound"]) == pytest.approx(1 - 0.05 ** (1 / 200))
    experiment["metrics"] = {"at": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.02}}}
    assert verdicts(bench.run(experiment | {"intervals": {"independent_pairs": True}}))["all"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ({"value": "at.fnmr", "at_most": 3}, "0.03 for 3%"),
        ({"value": "at.fnmr"}, "one of `at_most` and `at_least`"),
        ({"value": "at.fnmrr", "at_most": 0.1}, "did you mean `fnmr`"),
        ({"value": "at.fnmr", "at_most": 0.1, "cohorts": ["grup"]}, "`grup`"),
        ({"comparison": "change", "at_most": 0.1}, "is not one of the comparisons"),
    ],
)
def test_a_mistaken_requirement_is_refused_at_its_line(bench, requirement, message):
    stderr = bench.run(study(bench, {"g": (0, 20)}, **requirement), status=2).stderr
    assert message in stderr and "study.yaml:" in stderr


@pytest.mark.parametrize("typed", ["eer.eer<0.1", "eer.eer<=3%", "<=0.1"])
def test_a_mistyped_flag_shows_the_form(bench, typed):
    study(bench, {"g": (0, 20)})
    assert "'fnmr_at_1e-3.fnmr<=0.03'" in bench.eval("s.csv", "--require", typed, status=2).stderr
