"""`forget`, `cache list` and `cache prune`."""

import itertools
import os
import struct
import time

import pytest
from harness import write_csv
from matchers import Study, eventually, table

GONE = (39, 40, 41)  # The samples of s13.


def cached_files(bench):
    return [file for file in (bench.folder / "cache").rglob("*") if file.is_file()]


def traces(study):
    """How many of the person's templates, and of their scores against others, are anywhere in the cache."""
    everything = b"".join(file.read_bytes() for file in cached_files(study.bench))
    values = study.values
    apart = {abs(a - b) for (i, a), (j, b) in itertools.combinations(enumerate(values), 2) if not {i, j} & set(GONE)}
    scores = {abs(values[i] - value) for i in GONE for value in values} - apart - {0}
    return (sum(struct.pack("d", values[i]) in everything for i in GONE),
            sum(struct.pack("d", -score) in everything for score in scores))


def withdraw(study):
    file = study.bench.folder / "samples.csv"
    file.write_text("".join(line for line in file.read_text().splitlines(True) if ",s13," not in line))
    for i in GONE:
        study.file(i).unlink()


def forget(bench, subject="s13", status=0):
    return bench.command("forget", "study.yaml", "--subject", subject, status=status)


@pytest.mark.parametrize("files_go_first", [False, True])
def test_nothing_of_the_person_is_left_and_no_one_else_is_worked_on_again(bench, files_go_first):
    study = Study(bench, 90, ())
    study.run(study.matcher(size=32))
    study.run(study.matcher())
    pack = next(bench.folder.glob("cache/matchbench/v1/templates/*/packs/*"))
    pack.with_name(".killed.part").write_bytes(pack.read_bytes())
    pack.with_name("0" * 32).write_bytes(pack.read_bytes())
    assert traces(study)[0] == 3 and traces(study)[1] > 250
    if files_go_first:
        withdraw(study)
    said = forget(bench)
    assert "erased 12 templates" in said.stdout
    assert ("still among the samples" in said.stderr) != files_go_first
    assert traces(study) == (0, 0)
    if not files_go_first:
        withdraw(study)
    study.calls()
    study.check(study.run(study.matcher()), pairs=itertools.combinations(sorted({*range(90)} - {*GONE}), 2))
    calls = study.calls()
    assert calls["extract"] == 0 and calls["compare"] == 3 * 87  # It only vets the templates.
    assert traces(study) == (0, 0)


def test_a_person_who_stays_in_the_table_gets_the_same_figures_again(bench):
    study = Study(bench, 60, (4, 5, 40))
    outage = bench.folder / "outage"
    outage.write_text("x" * 10000)
    matcher = study.matcher(fault="crash", at="pair", outage=outage)
    first = table(study.run(matcher))
    forget(bench)
    study.calls()
    assert table(study.run(matcher)) == first
    assert study.calls()["extract"] == 6
    forget(bench)
    outage.write_text("")
    study.check(study.run(matcher, "--retry-faults"))


def test_a_list_of_pairs_loses_its_scores_only_if_it_holds_the_person(bench):
    study = Study(bench, 60, ())
    for name, count in (("with", 60), ("without", 30)):
        pairs = [(f"n{a}", f"n{b}") for a, b in itertools.combinations(range(count), 2)]
        write_csv(bench.folder / f"{name}.csv", ["probe", "reference"], pairs)
        study.run(study.matcher(), pairs={"list": f"{name}.csv"})
    assert traces(study)[1] > 100
    forget(bench)
    assert traces(study) == (0, 0)
    study.calls()
    study.run(study.matcher(), pairs={"list": "without.csv"})
    assert study.calls() == {}


def test_a_namesake_in_another_study_is_kept(bench):
    study = Study(bench, 45, ())
    samples = (bench.folder / "samples.csv").read_text()
    (bench.folder / "other.csv").write_text("".join(samples.splitlines(True)[:31]).replace(",s1,", ",s13,"))
    study.run(study.matcher(), samples="other.csv")
    study.run(study.matcher())
    forget(bench)
    study.calls()
    study.run(study.matcher(), samples="other.csv")
    assert study.calls() == {}


def test_a_cache_without_records_needs_the_files(bench):
    study = Study(bench, 45, ())
    study.run(study.matcher())
    for file in cached_files(bench):
        if {"uses", "owners"} & set(file.parts):
            file.unlink()
    study.file(40).rename(bench.folder / "aside")
    assert "cannot be found" in forget(bench, status=2).stderr
    (bench.folder / "aside").rename(study.file(40))
    forget(bench)
    assert traces(study) == (0, 0)


def test_a_mistyped_subject_and_a_cache_in_use_are_refused(bench):
    study = Study(bench, 45, ())
    study.run(study.matcher())
    assert "did you mean `s13`" in forget(bench, "S13", status=2).stderr
    study.calls()
    host = study.launch(study.matcher(pause=100000))
    try:
        eventually(lambda: len(study.entries()) > 4)
        assert "a run is using the cache" in forget(bench, status=2).stderr
        assert "a run is using the cache" in bench.command("cache", "prune", "--older-than", "0d", status=2).stderr
    finally:
        host.kill()
        host.wait()
    assert traces(study)[0] == 3


def test_list_shows_each_matcher_and_prune_frees_those_not_used_lately(bench):
    assert bench.command("cache", "list").stdout.startswith("0.0 KiB") and not (bench.folder / "cache").exists()
    study = Study(bench, 45, ())
    systems = {"large": study.matcher(size=2**16), "small": study.matcher()}
    bench.run(study.experiment(systems))
    lines = bench.command("cache", "list").stdout.splitlines()
    assert [line.split()[:2] for line in lines if "`large`" in line] == [["5.6", "MiB"]]
    assert sum(str(bench.folder / "samples.csv") in line for line in lines) == 2
    for file in cached_files(bench):
        os.utime(file, (time.time() - 40 * 86400,) * 2)
    bench.run(study.experiment({"small": systems["small"]}))
    assert "freed 0.0 KiB" in bench.command("cache", "prune", "--older-than", "50d").stdout
    assert "freed 5.6 MiB" in bench.command("cache", "prune", "--older-than", "30d").stdout
    study.calls()
    bench.run(study.experiment({"small": systems["small"]}))
    assert study.calls() == {}
    for flags in ([], ["--older-than", "30"], ["--older-than", "soon"]):
        assert "30d" in bench.command("cache", "prune", *flags, status=2).stderr
    bench.command("cache", "prune", "--older-than", "0d")
    assert sum(file.stat().st_size for file in cached_files(bench)) == 0
