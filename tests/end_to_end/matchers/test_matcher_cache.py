"""What calls a matcher again and what does not; resuming, shards and damage."""

import math
import os
import pty
import random
import re
import resource
import shutil
import signal
import time

import pytest
from harness import write_csv
from matchers import FAULTY, Study, eventually, table


def entries(bench, shelf=""):
    return sorted(file for file in (bench.folder / "cache" / "matchbench" / "v1" / shelf).rglob("*") if file.is_file())


def vetting(count):
    """The comparisons that time a matcher and try each template in both roles."""
    return 3 * count


def test_a_change_of_the_analysis_calls_no_matcher(bench):
    study = Study(bench)
    matcher = study.matcher(fault="crash")
    first = table(study.run(matcher))
    assert study.calls()["compare"] >= 43 * 42 / 2
    assert table(study.run(matcher, "--threads", 3, "--tile", 7)) == first
    study.groups = ["xyz"[i // 15] for i in range(45)]
    study.save()
    study.check(study.run(matcher, seed=7), lambda a, b: bool({a, b} & study.marked))
    study.run(matcher, cohorts=["shot"], metrics={"eer": {"metric": "eer"}})
    samples = bench.folder / "samples.csv"
    samples.write_text(samples.read_text().replace(",s1,", ",s0,").replace("\nn", "\nrenamed"))
    for rule in ("sum", "max"):
        bench.run(study.experiment({"a": matcher, "b": matcher, "both": {"fusion": rule, "of": ["a", "b"]}}))
    assert study.calls() == {}


def test_a_changed_sample_is_the_only_one_extracted_again(bench):
    study = Study(bench, 150)
    study.run(study.matcher())
    first = study.calls()
    times = os.stat(study.file(149))
    study.values[149] = 10.5
    study.save()
    os.utime(study.file(149), ns=(times.st_atime_ns, times.st_mtime_ns))
    study.check(study.run(study.matcher()))
    again = study.calls()
    assert (first["extract"], again["extract"]) == (300, 2)
    assert again["compare"] == 149 + vetting(150)


@pytest.mark.parametrize("two_sets", [False, True])
def test_only_the_pairs_of_added_samples_are_scored(bench, two_sets):
    study = Study(bench, 150, ())
    keys = {"pairs": {"probe": {"shot": [1, 2]}, "reference": {"shot": 0}}} if two_sets else {}
    pairs = [(a, b) for a in range(150) for b in range(150) if (a % 3 > 0 == b % 3 if two_sets else a < b)]
    samples = bench.folder / "samples.csv"
    samples.write_text(re.sub(r"(?m)^n(0|70),.*\n", "", samples.read_text()))
    study.run(study.matcher(), **keys)
    study.calls()
    study.save()
    study.check(study.run(study.matcher(), **keys), pairs=pairs)
    added = sum(bool({0, 70} & set(pair)) for pair in pairs)
    assert study.calls()["compare"] == added + (100 + 150 if two_sets else vetting(150))


@pytest.mark.parametrize("fault", ["crash", "refuse"])
@pytest.mark.parametrize(("at", "length"), [("always", 7), ("compare", 5), ("pair", 3)])
def test_a_short_outage_costs_nothing(bench, fault, at, length):
    study = Study(bench, 60, (3, 4))
    (bench.folder / "outage").write_text("x" * (length if fault == "crash" else 2))
    matcher = study.matcher(fault=fault, at=at, outage=bench.folder / "outage")
    study.check(study.run(matcher, "--threads", 1))
    assert (bench.folder / "outage").read_text() == ""


@pytest.mark.parametrize(("fault", "at"), [("throw", "always"), ("refuse", "compare")])
def test_a_long_outage_gives_no_figures_and_leaves_no_failures(bench, fault, at):
    study = Study(bench, 60)
    outage = bench.folder / "outage"
    matcher = study.matcher(fault=fault, at=at, outage=outage)
    outage.write_text("")
    study.run(matcher)
    study.values[7] += 0.25
    study.save()
    outage.write_text("x" * 10000)
    assert study.run(matcher, status=3).metrics == {}
    outage.write_text("")
    study.check(study.run(matcher))


@pytest.mark.parametrize("at", ["extract", "pair"])
def test_faults_can_be_tried_again(bench, at):
    study = Study(bench)
    outage = bench.folder / "outage"
    matcher = study.matcher(fault="crash", at=at, outage=outage)
    outage.write_text("x" * 10000)
    lossy = table(study.run(matcher))
    outage.write_text("")
    assert table(study.run(matcher)) == lossy
    clean = study.run(matcher, "--retry-faults")
    study.check(clean)
    assert table(clean) != lossy


def test_scores_that_would_not_fit_the_disk_are_refused_before_any_work(bench):
    count = 3 * math.isqrt(shutil.disk_usage(bench.folder).free // 30)
    study = Study(bench, 3)
    rows = [(i, i // 2, "files/0.txt", "a") for i in range(count)]
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path", "group"], rows)
    file = bench.write(study.experiment({"m": study.matcher()}))
    for command in ("plan", "run"):
        assert "MiB in the cache, and its disk has" in bench.command(command, file, status=2).stderr
    assert study.calls() == {"start": 2}


def test_templates_are_held_to_the_memory_budget(bench):
    study = Study(bench, 90)
    error = study.run(study.matcher(size=2**20), "--memory", "100MiB", status=2).stderr
    assert "need about 180 MiB of memory, and the budget is 100 MiB" in error
    assert study.calls()["extract"] < 40


def test_a_changed_model_option_library_or_limit_calls_it_again(bench):
    study = Study(bench, 18)
    bench.environment["MATCHBENCH_PLUGIN_PATH"] = str(shutil.copytree(FAULTY, bench.folder / "plugins"))
    for offset in (0, 1):
        (bench.folder / "model.txt").write_text(str(offset))
        study.check(study.run(study.matcher(model="model.txt")), offset=offset)
        assert study.calls()["extract"] == 36
    (bench.folder / "model.txt").rename(bench.folder / "moved.txt")
    study.check(study.run(study.matcher(model="moved.txt")), offset=1)
    assert study.calls() == {"start": 1}
    for matcher in (study.matcher(model="moved.txt", pause=1), study.matcher({"extract": "9s"}, model="moved.txt")):
        study.run(matcher)
        assert study.calls()["extract"] == 36
    with open(bench.folder / "plugins" / "faulty.so", "ab") as library:
        library.write(b"\0")
    study.run(study.matcher(model="moved.txt"))
    assert study.calls()["extract"] == 36


def test_faults_that_passed_the_budget_are_tried_again(bench):
    study = Study(bench, 90, range(14))
    matcher = study.matcher({"failure_budget": 0.12}, fault="throw")
    flags = (("--shard", f"{index}/14", "--extract-only") for index in range(14))
    assert 3 in (study.launch(matcher, *shard).wait() for shard in flags)
    study.calls()
    study.run(matcher, status=3)
    assert study.calls()["extract"] >= 2 * 11


def test_a_run_killed_at_random_moments_resumes(bench):
    study = Study(bench, 120, (3, 4, 40))
    matcher = study.matcher(fault="crash", at="pair", pause=1)
    clean = table(study.run(matcher, "--cache", "other"))
    whole = study.calls()["compare"]
    draw = random.Random(5)
    for size in (1, 1000, 4000, *(draw.randrange(10000, 30000) for _ in range(4))):
        host = study.launch(matcher, "--threads", "2")
        while host.poll() is None and not (study.journal.exists() and study.journal.stat().st_size > size):
            time.sleep(0.001)
        host.kill()
        host.wait()
        study.calls()
    run = study.run(matcher)
    assert table(run) == clean
    assert study.calls()["compare"] < whole * 0.9


@pytest.mark.parametrize("damage", ["flip", "cut", "empty", "reverse", "remove"])
def test_a_damaged_cache_is_computed_again(bench, damage):
    study = Study(bench, 75)
    clean = table(study.run(study.matcher()))
    for shelf in ("scores", "templates", ""):
        shutil.rmtree(bench.folder / "cache")
        study.run(study.matcher())
        study.calls()
        files = [file for file in entries(bench, shelf) if "claims" not in file.parts]
        for file in files:
            content = file.read_bytes()
            half = len(content) // 2
            flipped = content[:half] + bytes([content[half] ^ 1] if content else []) + content[half + 1 :]
            file.write_bytes({"flip": flipped, "cut": content[:half], "reverse": content[::-1]}.get(damage, b""))
            if damage == "remove":
                file.unlink()
        assert table(study.run(study.matcher())) == clean
        assert study.calls()["compare" if shelf == "scores" else "extract"] > 0


def test_a_tile_under_anothers_name_is_not_believed(bench):
    study = Study(bench, 96)
    clean = table(study.run(study.matcher()))
    first, *others = [file for file in entries(bench, "scores") if len(file.parent.name) == 1]
    for file in others:
        shutil.copy(first, file)
    assert len(others) == 5 and table(study.run(study.matcher())) == clean


def test_a_full_cache_is_a_clear_error(bench):
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    study = Study(bench)
    file = bench.write(study.experiment({"m": {"matcher": "faulty"}}))
    error = bench.command("run", file, "--out", "out", status=1, preexec_fn=small_files).stderr
    assert "cannot write to the cache" in error and "--cache" in error
    assert not [entry for entry in entries(bench) if entry.name.startswith(".")]
    study.check(bench.run(file))


def test_the_cache_is_private(bench):
    study = Study(bench, 12)
    study.run(study.matcher())
    assert {path.stat().st_mode & 0o777 for path in (bench.folder / "cache").rglob("*")} == {0o600, 0o700}


@pytest.mark.parametrize("how", ["in turn", "at once", "in two stages"])
def test_shards_do_each_piece_of_work_once(bench, how):
    study = Study(bench, 120)
    matcher = study.matcher(fault="refuse", pause=1)
    clean = table(study.run(matcher, "--cache", "other"))
    whole = study.calls()
    for flags in [["--extract-only"], []] if how == "in two stages" else [[]]:
        shards = []
        for index in (2, 0, 1):
            shards.append(study.launch(matcher, "--shard", f"{index}/3", *flags))
            if how == "in turn":
                shards[-1].wait()
        assert [shard.wait() for shard in shards] == [0, 0, 0]
        if flags:
            assert not any(entry[0] == "compare" for entry in study.entries())
    shared = study.calls()
    # Each part that has a refusal also repeats one good template, to see that the matcher still works.
    assert whole["extract"] == 240 + 4 + 1 and shared["extract"] - 244 in (1, 2, 3)
    assert shared["compare"] == whole["compare"]
    assert table(study.run(matcher)) == clean
    assert study.calls() == {}


def test_plan_tells_what_is_cached(bench):
    study = Study(bench)
    file = bench.write(study.experiment({"m": study.matcher()}))
    assert "90 of 90 templates are still to be extracted" in bench.command("plan", file).stdout
    assert study.calls() == {"start": 1} and not (bench.folder / "cache").exists()
    bench.run(file)
    assert "990 of 990 comparisons are cached" in bench.command("plan", file).stdout


def test_progress_is_a_bar_on_a_terminal_and_lines_elsewhere(bench):
    study = Study(bench)
    matcher = study.matcher(pause=200000)
    screen, terminal = pty.openpty()
    with open(bench.folder / "log", "wb") as log:
        hosts = [
            study.launch(matcher, "--threads", "1", "--cache", str(i), stderr=target)
            for i, target in enumerate((terminal, log))
        ]
    os.close(terminal)
    try:
        drawn = b""
        while b"left" not in drawn:
            drawn += os.read(screen, 1000)
        eventually(lambda: b"left" in (bench.folder / "log").read_bytes())
    finally:
        for host in hosts:
            host.kill()
            host.wait()
        os.close(screen)
    lines = (bench.folder / "log").read_bytes()
    assert b"m: templates [" in drawn and b"/s" in drawn
    assert b" of 90, " in lines and b"\r" not in lines and b"\033" not in lines
