"""The page is made to be passed on: it names nobody, and has no figures of very few people."""

import base64
import html
import json
import re

import numpy as np
import pytest
from harness import read_csv, write_csv
from matchers import FAULTY
from reports import findings, page

NAMES = [f"volunteer{letter}" for letter in "ABCDEFGHIJKLMNOP"]
TEAMS = ["lone", *["few"] * 4, *["five"] * 5, *["six"] * 6]


def passed_on(run):
    """The page, the files that it holds, and those of its charts."""
    text = page(run)
    held = [base64.b64decode(data).decode() for data in re.findall(r"data:text/csv;base64,([^\"]*)", text)]
    charts = [path.name + path.read_text() for path in run.out.glob("figures/*") if path.suffix != ".pdf"]
    return html.unescape("\n".join([re.sub(r"base64,[^\"]*", "", text), *held, *charts]))


def volunteers(bench, **more):
    """Sixteen people with three files each, of which one is refused and one is missing."""
    random = np.random.default_rng(2)
    rows = []
    for number, (name, team) in enumerate(zip(NAMES, TEAMS, strict=True)):
        (bench.folder / name).mkdir()
        for shot in range(3):
            value = number + random.uniform(0, 2)
            (bench.folder / name / f"{name} {shot}.txt").write_text(f"{value}{'!' * (number == 7 and shot == 0)}")
            rows.append([f"{name}-{shot}", name, f"{name}/{name} {shot}.txt", team, f"{name}@example.org"])
    (bench.folder / rows[-1][2]).write_text("")
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path", "team", "mail"], rows)
    bench.environment["MATCHBENCH_PLUGIN_PATH"] = str(FAULTY)
    return {
        "samples": "samples.csv",
        "systems": {"m": {"matcher": "faulty", "options": {"fault": "refuse"}, "limits": {"failure_budget": 0.5}}},
        "cohorts": ["team"],
        "metrics": {
            "low": {"metric": "fnmr_at_fmr", "options": {"fmr": 0.05}},
            "fair": {"metric": "fairness", "options": {"fmr": 0.05}},
        },
        "intervals": {"replicates": 50},
    } | more


@pytest.mark.parametrize("cohorts", [["team"], ["subject"], ["probe.subject"], ["mail"]])
def test_the_page_names_nobody_and_the_ids_stay_in_local_tables(bench, cohorts):
    experiment = volunteers(bench, cohorts=cohorts, pairs={"probe": {"subject": NAMES[:-1]}})
    run = bench.run(experiment, report=True)
    assert "volunteerH-0" in run.stderr
    assert "volunteer" not in passed_on(run)
    assert all(words in page(run) for words in ("no usable template", "The worst errors", "person A"))
    assert "volunteerH-0" in {row["sample"] for row in read_csv(run.out / "failures.csv")}
    assert {row["probe_subject"] for row in read_csv(run.out / "worst_errors.csv")} <= set(NAMES)
    bench.command("report", "out")
    assert "volunteer" not in passed_on(run)


def test_a_cohort_of_fewer_than_five_is_listed_without_figures(bench):
    comparisons = {"c": {"difference": "low.fnmr", "system": "m", "cohorts": ["team=few", "team=six"]}}
    run = bench.run(volunteers(bench, comparisons=comparisons), report=True)
    said = findings(run)
    assert any("fewer than five people: few (team) and lone (team)" in item for item in said)
    (compared,) = [item for item in said if "comparison c" in item]
    assert re.match("Supported|Unresolved|Untested", compared) and not re.search(r"\d", compared)
    rest = passed_on(run).replace(re.search(r"<ul class=findings>.*?</ul>", html.unescape(page(run)), re.S)[0], "")
    rest = re.sub(r"<pre>.*</pre>|<style>.*?</style>|<script>.*?</script>", "", rest, flags=re.S)
    assert "team=five" in rest and not re.search(r"\blone\b|[=>,]few\b|GARBE</th|Fairness at", rest)
    assert run.metrics.value("m", "team=lone", "counts", "mated") == 3


@pytest.mark.parametrize("cohorts", [["team"], ["team", "half", ["team", "half"]]])
def test_no_subtraction_gives_a_small_cohort_away(bench, cohorts):
    """No weighted sum of the same-person errors on the page is those of fewer than five people."""
    teams = ["lone", *["six"] * 6, *["ten"] * 10, *["more"] * 24]
    people = [{"team": team, "half": "ab"[n % 2] if team != "six" else "a"} for n, team in enumerate(teams)]
    draw = np.random.default_rng(3)
    rows = [[p, q, draw.normal(2 * (p == q))] for p in range(len(teams)) for q in range(len(teams))]
    write_csv(bench.folder / "s.csv", ["probe_subject", "reference_subject", "score"], rows)
    write_csv(bench.folder / "p.csv", ["subject", "team", "half"], [[n, *one.values()] for n, one in enumerate(people)])
    experiment = {"systems": {"s": {"scores": "s.csv"}}, "subjects": "p.csv", "cohorts": cohorts, "intervals": "none"}
    run = bench.run(experiment, report=True)
    shown = set(re.findall(r'data-cohort="(.*?)"', html.unescape(page(run))))
    terms = [[term.split("=") for term in cohort.split("&") if "=" in term] for cohort in shown]
    members = np.array([[all(one[name] == label for name, label in each) for one in people] for each in terms], float)
    lone = np.eye(len(people))[0]
    assert np.linalg.matrix_rank(np.vstack([members, lone])) > np.linalg.matrix_rank(members)
    assert "all" in shown and "team=more" in shown and "team=six" not in shown
    assert "by subtraction" in page(run) and re.search(r">six</span><td>.*<td>6<td>30<td>6\n", page(run))
    said = [item for item in findings(run) if not item.startswith("Withheld")]
    assert not any("lone" in item or ("six" in item and "FNMR" in item) for item in said)


def test_identities_are_shown_on_request(bench):
    run = bench.run(volunteers(bench, report={"identities": True}), report=True)
    assert all(words in passed_on(run) for words in ("volunteerH-0", "team=lone"))
    assert "fewer than five" not in page(run)


def test_raters_are_people_too(bench):
    random = np.random.default_rng(4)
    schools = ["tiny"] * 2 + ["big"] * 6
    rows = [
        [name, school, f"p{pair}", f"r{pair}", pair % 2, "xy"[pair // 2 % 2], random.integers(1, 4) + 2 * (pair % 2)]
        for name, school in zip(NAMES, schools, strict=False)
        for pair in range(40)
        if name != "volunteerH" or pair // 2 % 2
    ]
    header = ["rater", "rater_school", "probe_id", "reference_id", "mated", "kind", "rating"]
    write_csv(bench.folder / "ratings.csv", header, rows)
    experiment = {
        "systems": {"people": {"ratings": "ratings.csv", "scale": [1, 2, 3, 4, 5], "same": [4, 5]}},
        "cohorts": ["rater", "rater_school"],
        "metrics": {"a": {"metric": "a_prime"}},
        "comparisons": {"c": {"anova": "a.a_prime", "system": "people", "between": "rater_school", "within": "kind"}},
        "intervals": {"replicates": 50},
    }
    run = bench.run(experiment, report=True)
    assert "volunteerH" in run.stderr and "leaves out 1 of the raters" in page(run)
    assert "volunteer" not in passed_on(run)
    assert "big raters" in page(run) and "rater_school=tiny" not in passed_on(run)
    assert "Partial" not in page(run)


def test_results_of_the_first_release_are_redrawn_without_names(bench):
    run = bench.run(volunteers(bench), report=True)
    results = run.results
    for key in ("date", "identities", "findings"):
        del results[key]
    for grouping in results["groupings"]:
        del grouping["people"]
    (bench.folder / "old").mkdir()
    (bench.folder / "old/results.json").write_text(json.dumps(results))
    old = bench.command("report", "old", out="old")
    assert "volunteer" not in passed_on(old) and "team=lone" not in passed_on(old)
