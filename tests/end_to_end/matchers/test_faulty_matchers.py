"""A fault in a matcher costs exactly the samples or pairs concerned."""

import html
import os
import re
import signal
import subprocess

import numpy as np
import pytest
from harness import write_csv
from matchers import Study, eventually, failures, is_running, table
from scipy import stats

CAUSES = {
    "crash": "crashed with signal 11",
    "abort": "after printing: out of cheese",
    "exit": "exited with status 0",
    "hang": "longer than its limit of 0.3 s",
    "throw": "lost its licence",
    "greed": "limit of 100 MiB",
    "refuse": "too blurred",
    "fork_and_crash": "crashed with signal 11",
}
LIMITS = {"hang": {"start": "5s", "extract": "300ms", "compare": "300ms"}, "greed": {"memory": "100MiB"}}


@pytest.mark.parametrize("fault", CAUSES)
def test_a_fault_in_extraction_costs_its_samples(bench, fault):
    study = Study(bench)
    run = study.run(study.matcher(LIMITS.get(fault), fault=fault, at="extract"))
    study.check(run, lambda a, b: bool({a, b} & study.marked))
    listed = failures(run)
    assert list(listed) == [("n4", ""), ("n40", "")]
    assert CAUSES[fault] in listed["n4", ""] and "files/4.txt" in listed["n4", ""]
    for cohort, expected in {"all": [45, 2, 2 / 45], "group=a": [24, 0, 0], "group=b": [21, 2, 2 / 21]}.items():
        outputs = ("samples", "failed", "failure_rate")
        assert [run.metrics.value("m", cohort, "enrolment", output) for output in outputs] == expected
    eventually(lambda: not any(is_running(entry[1]) for entry in study.entries()))


@pytest.mark.parametrize("fault", ["crash", "abort"])
def test_a_crash_shows_where_it_was_and_how_to_debug_it(bench, fault):
    study = Study(bench, 12, (4,))
    error = study.run(study.matcher(fault=fault)).stderr
    assert re.search(r"\n    in .*Faulty.*::extract\(.*\) \(faulty", error) and "gdb --args" in error


@pytest.mark.parametrize("fault", [*CAUSES, "nan"])
def test_a_fault_in_a_comparison_costs_its_pairs(bench, fault):
    study = Study(bench, marked=(3, 4) if fault == "hang" else (3, 4, 40))
    run = study.run(study.matcher(LIMITS.get(fault), fault=fault, at="pair"))
    study.check(run, lambda a, b: {a, b} <= study.marked)
    assert set(failures(run)) == {(f"n{a}", f"n{b}") for a in study.marked for b in study.marked if a < b}
    assert CAUSES.get(fault, "returned NaN") in failures(run)["n3", "n4"]
    assert run.metrics.value("m", "all", "enrolment", "failed") == 0


@pytest.mark.parametrize("marked", [(0,), (1, 2, 89)])
@pytest.mark.parametrize("at", ["template", "probe"])
def test_a_poisonous_template_is_one_failure(bench, at, marked):
    study = Study(bench, 90, marked)
    run = study.run(study.matcher(fault="crash", at=at))
    study.check(run, lambda a, b: a in marked or (at == "template" and b in marked))
    assert list(failures(run)) == [(f"n{i}", "") for i in marked]
    assert study.calls()["start"] < 30 * len(marked)


@pytest.mark.parametrize("fault", ["none", "print", "leak", "threads", "fork", "unsafe", "stale", "log"])
def test_bad_habits_cost_nothing(bench, fault):
    study = Study(bench, 18, (3, 4))
    at = "pair" if fault in ("fork", "log") else "always"
    run = study.run(study.matcher({"memory": "60MiB"}, fault=fault, at=at), "--threads", 4)
    study.check(run)
    assert failures(run) == {}
    assert "~" not in run.stdout + run.stderr
    assert ("the lens is dusty" in run.stderr) == (fault == "log")
    eventually(lambda: not any(is_running(entry[1]) for entry in study.entries()))


@pytest.mark.parametrize("fault", ["crash", "hang", "throw", "exit", "greed"])
def test_other_systems_finish_when_one_cannot_start(bench, fault):
    study = Study(bench)
    limits = {"start": "300ms"} if fault == "hang" else {"memory": "100MiB"}
    systems = {"bad": study.matcher(limits, fault=fault, at="start"), "m": study.matcher()}
    run = bench.run(study.experiment(systems), status=3)
    study.check(run)
    assert "`bad`" in run.stderr and "could not start" in run.stderr and CAUSES[fault] in run.stderr


@pytest.mark.parametrize("marked", [(), (4, 40), (3, 4, 5)])
def test_the_enrolment_interval_takes_subjects_as_units(bench, marked):
    study = Study(bench, marked=marked)
    run = study.run(study.matcher(fault="refuse"), intervals={"level": 0.9})
    rate = len(marked) / 45
    by_subject = np.isin(np.arange(45), marked).reshape(15, 3).mean(axis=1)
    count = min(rate * (1 - rate) / stats.sem(by_subject) ** 2, 45) if marked else 15
    count *= (stats.norm.ppf(0.95) / stats.t.ppf(0.95, 14)) ** 2 if marked else 1
    hits, misses = rate * count, (1 - rate) * count
    expected = [stats.beta.ppf(0.05, hits, misses + 1) if marked else 0, stats.beta.ppf(0.95, hits + 1, misses)]
    # Beside the failures seen, 15 subjects may lack as many who always fail as they would with none seen.
    expected[1] = max(expected[1], 1 - (1 - rate) * 0.05 ** (1 / 15))
    row = run.metrics["m", "all", "enrolment", "failure_rate"]
    assert [row["low"], row["high"]] == pytest.approx(expected)


def test_time_spent_waiting_for_a_processor_is_outside_the_limits(bench):
    def on_one_processor():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    study = Study(bench, 12, (4,))
    file = bench.write(study.experiment({"m": study.matcher({"extract": "150ms"}, fault="busy")}))
    loop = ["sh", "-c", "while :; do :; done"]
    rivals = [subprocess.Popen(loop, preexec_fn=on_one_processor) for _ in range(3)]
    try:
        study.check(bench.command("run", file, "--out", "out", "--no-report", preexec_fn=on_one_processor))
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_refusal_to_start_is_the_users_mistake(bench):
    study = Study(bench)
    error = study.run(study.matcher(fault="refuse", at="start"), status=2).stderr
    assert "too blurred" in error and "study.yaml:" in error


@pytest.mark.parametrize("at", ["extract", "template"])
def test_the_budget_is_a_tenth_of_the_samples(bench, at):
    study = Study(bench, 30, (1, 11, 21))
    study.check(study.run(study.matcher(fault="crash", at=at)), lambda a, b: bool({a, b} & study.marked))
    study.marked.add(25)
    study.save()
    run = bench.run(study.experiment({"bad": study.matcher(fault="crash", at=at), "m": study.matcher()}), status=3)
    assert "failure budget of 3 faults for 30 samples" in run.stderr
    study.check(run)
    run = study.run(study.matcher({"failure_budget": 0.2}, fault="crash", at=at))
    study.check(run, lambda a, b: bool({a, b} & study.marked))


def test_a_matcher_that_always_crashes_is_given_up_early(bench):
    study = Study(bench, 90, range(90))
    study.run(study.matcher(fault="crash", at="pair"), "--threads", 1, status=3)
    assert study.calls()["start"] < 50


def test_refusals_are_outside_the_budget(bench):
    study = Study(bench, marked=range(0, 45, 2))
    study.check(study.run(study.matcher(fault="refuse")), lambda a, b: bool({a, b} & study.marked))


@pytest.mark.parametrize("fault", ["none", "large"])
@pytest.mark.parametrize("isolation", ["process", "none"])
def test_blocks_give_the_same_in_the_host_and_in_workers(bench, isolation, fault):
    study = Study(bench, 75)
    study.values[0] = study.values[33] = study.values[74] = -1
    study.save()
    options = {"fault": fault if isolation == "process" else "none"}
    run = study.run({"matcher": "blocks", "isolation": isolation, "options": options}, "--tile", 20)
    study.check(run, lambda a, b: bool({a, b} & {0, 33, 74}))


@pytest.mark.parametrize("matcher", [{"matcher": "faulty"}, {"matcher": "blocks", "isolation": "none"}])
def test_two_sets_and_lists_of_pairs(bench, matcher):
    study = Study(bench, 120, ())
    study.file(7).unlink()
    pairs = [(a, b) for a in range(120) for b in range(120) if a % 3 != 0 and b % 3 != 2 and a != b]
    run = study.run(matcher, pairs={"probe": {"shot": [1, 2]}, "reference": {"shot": [0, 1]}})
    study.check(run, lambda a, b: 7 in (a, b), pairs=pairs)
    assert "files/7.txt" in failures(run)["n7", ""] and "No such file" in failures(run)["n7", ""]
    pairs = [(a, b) for a, b in reversed(pairs) if a > b and (a // 3 == b // 3 or (a + b) % 5 == 0)]
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id"], [(f"n{a}", f"n{b}") for a, b in pairs])
    study.check(study.run(matcher, pairs={"list": "pairs.csv"}), lambda a, b: 7 in (a, b), pairs=pairs)


def test_in_the_host_a_matcher_that_is_not_thread_safe_has_one_thread(bench):
    study = Study(bench, 18)
    study.check(study.run(study.matcher(fault="unsafe", at="always") | {"isolation": "none"}, "--threads", 4))


def test_the_tables_do_not_depend_on_the_workers(bench):
    study = Study(bench, 75, (3, 4, 40))
    matcher = study.matcher(fault="crash", at="pair")
    assert len({table(study.run(matcher, "--threads", count, "--cache", count)) for count in (1, 2, 5)}) == 1


def test_times_and_sizes_are_recorded(bench):
    study = Study(bench, 12)
    (costs,) = study.run(study.matcher(pause=1000)).datasets("matcher_costs")
    numbers = {name: value for name, (value,) in costs["numbers"].items()}
    assert numbers["template_bytes"] == 16
    assert 0.001 <= numbers["extract_median"] <= numbers["extract_p90"]
    assert 0.001 <= numbers["compare_median"] <= numbers["compare_p90"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_host(bench, how):
    study = Study(bench)
    host = study.launch(
        study.matcher(fault="fork_and_hang", at="always"),
        "--threads",
        "2",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually(lambda: sum(entry[0] == "child" for entry in study.entries()) == 2)
    assert sum(is_running(number) for number in {entry[1] for entry in study.entries()}) == 6
    host.send_signal(how)
    assert host.wait() != 0
    eventually(lambda: not any(is_running(entry[1]) for entry in study.entries()))


def test_a_fusion_of_a_failed_system_fails_and_others_keep_their_losses(bench):
    study = Study(bench)
    fusion = {"fusion": "min", "options": {"normalize": "none"}}
    systems = {
        "bad": study.matcher(fault="crash", at="start"),
        "lossy": study.matcher(fault="crash"),
        "cheap": {"matcher": "blocks", "isolation": "none"},
        "lost": fusion | {"of": ["bad", "cheap"]},
        "m": fusion | {"of": ["lossy", "cheap"]},
    }
    run = bench.run(study.experiment(systems), status=3, report=True)
    study.check(run, lambda a, b: bool({a, b} & study.marked))
    study.check(run, system="cheap")
    assert {key[0] for key in run.metrics} == {"lossy", "cheap", "m"}


def test_any_bytes_in_a_cause_reach_the_results(bench):
    study = Study(bench)
    run = bench.run(study.experiment({"m": study.matcher(fault="garble")}), report=True)
    assert "<b>caf" in failures(run)["n4", ""]
    page = (run.out / "report.html").read_text()
    assert "<b>caf" in html.unescape(page) and "<b>caf" not in page and "failure to enrol" in page.lower()


def test_a_sole_matcher_that_fails_still_writes_results(bench):
    study = Study(bench)
    run = bench.run(study.experiment({"m": study.matcher(fault="crash", at="always")}), status=3, report=True)
    assert run.metrics == {} and "failure budget" in (run.out / "report.html").read_text()
