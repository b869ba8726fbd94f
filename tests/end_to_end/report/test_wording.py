"""Findings in words: on the page, in the terminal and in findings.csv."""

import re

import numpy as np
import pytest
from harness import ROOT, read_csv, real_data, write_csv
from reports import findings, page, study, write_scores


def rows_of(run, kind):
    return [row for row in read_csv(run.out / "findings.csv") if row["kind"] == kind]


def fits(text, lines):
    return len(text.splitlines()) <= lines and max(map(len, text.splitlines())) <= 100


def percents(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


def test_the_headline_for_curves_that_cross_names_the_system_that_leads_where_people_deploy(bench):
    """`strict` misses a twentieth at any threshold. `lenient` misses next to none at FMR 10%, and a fifth at 1%."""
    random = np.random.default_rng(5)
    rows = []
    for a in range(300):
        for shot, b in enumerate([a] * 6 + [(a + step) % 300 for step in range(1, 21)]):
            means = [3.2, 6 * (random.random() > 0.05)] if a == b else [0, 0]
            rows.append([f"p{a}-{shot}", f"r{b}", a, b, *random.normal(means)])
    header = ["probe_id", "reference_id", "probe_subject", "reference_subject", "lenient", "strict"]
    write_csv(bench.folder / "scores.csv", header, rows)
    run = bench.run({"systems": {name: {"scores": "scores.csv", "column": name} for name in header[4:]}}, report=True)
    (lead,) = rows_of(run, "lead")
    assert (lead["first"], lead["second"], lead["verdict"]) == ("strict", "lenient", "supported")
    for text in (findings(run)[0], lead["text"], " ".join(run.stdout.split())):
        sentence = re.search(r"strict is more accurate than lenient: (.*?) points", text)[1]
        _, better, worse = percents(sentence)
        figures = [100 * run.metrics.value(system, "all", lead["metric"], "fnmr") for system in ("strict", "lenient")]
        assert [better, worse] == pytest.approx(figures, rel=0.005)
        assert float(sentence.split()[-1]) == pytest.approx(figures[1] - figures[0], rel=0.005)
        assert "The order changes along the curve: lenient is ahead at FMR 10%." in text


@pytest.mark.parametrize("weaker", [0, 1.5])
def test_a_gap_is_claimed_only_where_there_is_one_and_says_who_is_worse_off(bench, weaker):
    write_scores(bench.folder, weaker=weaker)
    run = bench.run(study(), report=True)
    gaps = [item for item in findings(run) if "(by region)" in item]
    supported = [item for item in gaps if item.startswith("Supported")]
    assert gaps and bool(supported) == bool(weaker)
    doubt = re.compile("could be chance|The true gap may still be up to")
    assert all(doubt.search(item) for item in gaps if item not in supported)
    assert all("does worse on north than on south" in item for item in supported)
    for row in rows_of(run, "gap"):
        assert bool(doubt.search(row["text"])) == (row["verdict"] == "unresolved")


def test_an_fmr_gap_is_a_ratio(bench):
    write_scores(bench.folder)
    rows = read_csv(bench.folder / "scores.csv")
    for row in rows:
        row["one"] = float(row["one"]) + (row["region"] == "south")
    write_csv(bench.folder / "scores.csv", rows[0], [row.values() for row in rows])
    run = bench.run(study())
    (gap,) = [row for row in rows_of(run, "gap") if (row["system"], row["output"]) == ("one", "fmr")]
    south, north = (run.metrics.value("one", f"region={name}", gap["metric"], "fmr") for name in ("south", "north"))
    assert "one does worse on south than on north" in gap["text"]
    assert float(re.search(r"a ratio of ([\d.]+)", gap["text"])[1]) == pytest.approx(south / north, rel=0.05)


def test_an_fmr_beyond_the_data_gives_only_a_lower_bound(bench):
    write_scores(bench.folder)
    run = bench.run(study(metrics={"far": {"metric": "fnmr_at_fmr", "options": {"fmr": 1e-5}}}), report=True)
    assert any("0.001% cannot be resolved" in item and "100,000 non-mated pairs" in item for item in findings(run))
    row = run.metrics["one", "all", "far", "fnmr"]
    for text in (run.stdout, page(run)):
        assert f"at least {100 * row['low']:#.3g}%" in text
    assert f"{run.metrics.value('one', 'all', 'far', 'false_non_matches'):.0f} of 480" not in page(run)


def test_a_comparison_says_who_is_better_under_the_users_titles(bench):
    write_scores(bench.folder)
    experiment = study(comparisons={"c": {"difference": "auc.auc", "systems": ["one", "both"], "title": "Worth it?"}})
    experiment["systems"]["both"] = {"fusion": "sum", "of": ["one", "two"], "fit": "all", "title": "<The> pair"}
    experiment["systems"]["one"]["description"] = "The first of them."
    run = bench.run(experiment, report=True)
    (row,) = rows_of(run, "comparison")
    assert row["text"].startswith("<The> pair does better than one: AUC (area under the ROC curve) is 0.99")
    assert "Worth it?" in page(run) and "The first of them." in page(run) and "<The>" not in page(run)
    drawn = {row["series"] for row in read_csv(run.out / "figures/det-inputs-both.csv")}
    assert drawn == {"<The> pair", "one", "two"}


def test_thresholds_in_the_terminal_give_the_counts_of_the_exact_ones(bench):
    random = np.random.default_rng(6)
    mated = np.arange(3000) < 500
    distances = random.normal(40 - 30 * mated, 10)
    write_csv(bench.folder / "scores.csv", ["mated", "distance"], zip(mated.astype(int), distances, strict=True))
    run = bench.eval("scores.csv", "--distance")
    shown = re.findall(r"^FNMR at FMR ([\d.]+)% .* (\S+)$", run.stdout, re.M)
    assert [target for target, _ in shown] == ["10", "1", "0.1"]
    for power, (_, text) in enumerate(shown, 1):
        exact = run.metrics.value(run.results["systems"][0]["name"], "all", f"fnmr_at_1e-{power}", "threshold")
        same = [f"{np.ceil(exact * 10**places) / 10**places:.{places}f}" for places in range(9)]
        assert text == next(one for one in same if (distances <= float(one)).sum() == (distances <= exact).sum())


def test_a_quick_look_fits_a_screen_and_details_has_the_rest(bench):
    arguments = real_data("demogpairs") / "pairs.csv", "--by", "ethnicity", "--by", "gender"
    run = bench.eval(*arguments)
    assert fits(run.wrapped_log + run.stdout, 40)
    assert "For lightcnn it is 14.9% on white against 7.14% on black" in " ".join(run.stdout.split())
    assert re.search(r"ir50 is more accurate than lightcnn", run.stdout)
    assert all(words in run.stdout for words in ("TAR", "FAR", "EER: equal error rate"))
    details = bench.eval(*arguments, "--details").stdout
    assert fits(details, 500) and "fnmr_at_1e-1" in details and "gender=" in details


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("humans_and_algorithms", "People do better on their own race, much as"),
        (
            "other_race_effect",
            "East Asian fusion does better than Western fusion on east_asian, and worse on caucasian",
        ),
        (
            "stratified_sampling",
            r"to know the overall rate within 1 point.*?, recruit [\d,]+ in all: \d+ black female,",
        ),
    ],
)
def test_a_shipped_study_says_what_it_is_for_within_fifty_lines(bench, config, words):
    run = bench.run(ROOT / "configs" / f"{config}.yaml", report=config == "other_race_effect")
    assert fits(run.wrapped_log + run.stdout, 50)
    assert re.search(words, " ".join(run.stdout.split()))
    assert "humans do worse" not in run.stdout
    if config == "other_race_effect":
        assert "East Asian fusion is ahead on east_asian" in findings(run)[0]
        points = read_csv(run.out / "figures/origins-origin.csv")
        assert len({row["group"] for row in points}) == 13 and len(points) == 26


def test_failures_are_told_with_the_rates_both_ways(bench):
    write_scores(bench.folder)
    rows = read_csv(bench.folder / "scores.csv")
    for row in rows[::10]:
        row["one"] = "nan"
    write_csv(bench.folder / "scores.csv", rows[0], [row.values() for row in rows])
    run = bench.run(study(metrics={"at": {"metric": "rates_at_threshold", "options": {"threshold": 2}}}), report=True)
    scores, mated = np.array([(float(row["one"]), row["probe_subject"] == row["reference_subject"]) for row in rows]).T
    rejected, scored, mated = ~(scores >= 2), ~np.isnan(scores), mated == 1
    rates = [rejected[mated & scored], rejected[mated], ~rejected[~mated & scored], ~rejected[~mated]]
    (told,) = [item for item in findings(run) if item.startswith("Failures")]
    assert percents(told) == pytest.approx([100 * one.mean() for one in rates], rel=0.005)


def test_the_report_opens_with_the_verdicts(bench):
    write_scores(bench.folder, weaker=1.5)
    limits = {"easy": 0.9, "hard": 0.01}
    requirements = {
        name: {"value": "loose.fnmr", "at_most": limit, "cohorts": ["region"]} for name, limit in limits.items()
    }
    run = bench.run(study(requirements=requirements), report=True, status=4)
    rows = read_csv(run.out / "requirements.csv")
    assert list(rows[0]) == ["requirement", "system", "cohort", "value", "bound", "limit", "verdict", "note"]
    (north,) = [row for row in rows if tuple(row.values())[:3] == ("hard", "one", "region=north")]
    assert (float(north["value"]), north["verdict"]) == (
        run.metrics.value("one", "region=north", "loose", "fnmr"),
        "fail",
    )
    assert re.match(
        r"Fail \w+ fails the requirement that FNMR .* is at most 1% in every cohort \(hard\). On north it is",
        findings(run)[0],
    )
    assert run.stdout.startswith("Fail ")
    statement = page(run)[page(run).index("<main>") : page(run).index("<section id=findings>")]
    hashes = [file["hash"] for file in run.results["files"] if file["role"] == "input"]
    parts = ["Claim", "Population", "Method", "Upper bound", " of 240", run.results["date"], "XXH3", *hashes]
    assert [part for part in parts if part not in statement] == []


def test_a_label_that_says_nothing_alone_comes_with_its_attribute(bench):
    write_scores(bench.folder, groups=("0", "1"), weaker=1.5)
    assert "worse on region 0 than on region 1" in " ".join(bench.run(study()).stdout.split())


def test_the_log_breaks_its_lines_outside_what_may_be_copied(bench):
    name = "a file with a long name of many words, " * 2 + ".csv"
    write_scores(bench.folder)
    (bench.folder / "scores.csv").rename(bench.folder / name[8:])
    log = bench.eval(name[8:]).wrapped_log
    assert fits(log, 20) and f"`{name[8:]}`" in log and "\n      " in log


def test_what_would_settle_one_cohort_is_not_said_of_all(bench):
    write_scores(bench.folder)
    requirement = {"value": "loose.fnmr", "at_most": 0.025, "cohorts": ["region"]}
    run = bench.run(study(systems={"one": study()["systems"]["one"]}, requirements={"r": requirement}), status=4)
    undecided = [row["verdict"] for row in read_csv(run.out / "requirements.csv")].count("undecided")
    assert undecided > 1 and f"{undecided} of the 3 figures are undecided" in rows_of(run, "requirement")[0]["text"]
