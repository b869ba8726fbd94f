"""`submit`, on a real Slurm."""

import random
import subprocess
from collections import Counter

import pytest
from harness import BUILD, PROGRAM, Bench, write_csv
from matchers import Study
from slurm_cluster import SLURM, running_cluster, wait_until

SAMPLES = 120
FLAGS = ["--plugin-dir", BUILD / "tests" / "slurm", "--tile", 16, "--no-report"]


@pytest.fixture(scope="module")
def cluster():
    if not SLURM.exists():
        pytest.skip("tools/test has not unpacked Slurm")
    with running_cluster() as running:
        yield running


@pytest.fixture
def bench(tmp_path):
    """Every path holds what a shell or Slurm would interpret."""
    folder = tmp_path / "it's a \"study\" $(touch x) `y` 100%a"
    folder.mkdir()
    return Bench(folder)


@pytest.fixture
def slurm(cluster, bench):
    bench.environment = cluster.environment | {"XDG_CACHE_HOME": bench.environment["XDG_CACHE_HOME"]}
    yield cluster
    cluster.drain()


@pytest.fixture
def study(bench):
    draw = random.Random(9)
    rows = [(f"i{i}", f"s{i // 3}", f"{i}.txt", "ab"[i // 3 % 2]) for i in range(SAMPLES)]
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path", "race"], rows)
    for i in range(SAMPLES):
        (bench.folder / f"{i}.txt").write_text(str(draw.gauss(i // 3, 2)))
    return bench.write({
        "samples": "samples.csv", "cohorts": ["race"], "intervals": {"replicates": 100},
        "systems": {"vendor": {"matcher": "gated", "options": {"folder": bench.folder}, "limits": {"compare": "10min"}},
                    "fused": {"fusion": "sum", "of": ["vendor"], "fit": {"pairs": 500}}}})


def take_calls(bench):
    file = bench.folder / "calls"
    calls = Counter(tuple(line.split()) for line in file.read_text().splitlines())
    file.unlink()
    return calls


def test_a_cancelled_task_is_all_that_a_second_submission_does(bench, slurm, study):
    # On two nodes, task 2 starts only when another has ended, so it holds no work that others wait for.
    hold = bench.folder / "hold-matchbench-score-2"
    hold.touch()
    command = ["submit", study, "--shards", 3, "--wait", "--out", "out", *FLAGS]
    with subprocess.Popen([PROGRAM, *map(str, command)], cwd=bench.folder, env=bench.environment,
                          stderr=subprocess.PIPE, text=True) as first:
        try:
            wait_until(lambda: len(list(bench.folder.glob("cache/matchbench/jobs/*/score-[01].status"))) == 2)
            wait_until(lambda: "score-2 compare" in (bench.folder / "calls").read_text())
            array = slurm.ask("squeue", "--noheader", "--name=matchbench-score", "--format=%F")[0]
            slurm.ask("scancel", f"{array}_2")
            message = first.communicate(timeout=120)[1]
        finally:
            first.kill()
    assert first.returncode == 1
    assert "task score-2 did not finish" in message
    assert not (bench.folder / "out").exists()
    extractions = {task: count for (task, call), count in take_calls(bench).items() if call == "extract"}
    assert set(extractions) == {f"matchbench-extract-{index}" for index in range(3)}
    assert sum(extractions.values()) == SAMPLES

    hold.unlink()
    second = bench.command(*command)
    assert set(take_calls(bench)) == {("matchbench-score-2", "compare")}
    assert "extract 3/3, score 3/3, merge 1/1" in second.stderr
    assert set(slurm.ask("squeue", "--noheader", "--states=COMPLETED", "--format=%N")) == {"n1", "n2"}

    local = bench.command("run", study, "--out", "local", "--cache", "local-cache", *FLAGS, out="local")
    assert (second.out / "metrics.csv").read_bytes() == (local.out / "metrics.csv").read_bytes()
    assert second.metrics.value("fused", "all", "counts", "mated") == SAMPLES
    assert second.metrics["fused", "race=a", "auc", "auc"]["low"] is not None
    assert second.stdout == local.stdout


def test_wait_shows_a_tasks_bad_input_and_returns_its_status(bench, slurm):
    write_csv(bench.folder / "a.csv", ["mated", "score"], [(1, 0.9), (0, 0.1), (0, "oops"), (1, 0.8)])
    study = bench.write("systems: {a: {scores: a.csv, column: score}}")
    run = bench.command("submit", study, "--shards", 1, "--wait", "--out", "out", status=2)
    assert "a.csv:4" in run.stderr
    assert not run.out.exists()


def test_wait_returns_status_3_when_a_matcher_cannot_start(bench, slurm, study):
    run = bench.command("submit", study, "--shards", 1, "--wait", "--out", "out", *FLAGS,
                        "--plugin-dir", BUILD / "tests" / "plugins" / "faulty",
                        "--set", "systems.bad={matcher: faulty, options: {fault: crash, at: start}}", status=3)
    assert "the system `bad` failed" in run.stderr
    assert run.metrics.value("vendor", "all", "counts", "mated") == SAMPLES


def test_wait_gives_the_verdict_of_a_requirement_that_does_not_pass(bench, slurm):
    write_csv(bench.folder / "a.csv", ["mated", "score"], [(1, 0.9), (0, 0.1), (0, 0.85), (1, 0.8)])
    study = bench.write("systems: {a: {scores: a.csv}}\nrequirements: {claim: {value: auc.auc, at_least: 0.99}}")
    run = bench.command("submit", study, "--shards", 1, "--wait", "--out", "out", status=4)
    assert run.stdout == bench.run(study, out="local", status=4).stdout


def test_resources_reach_slurm(bench, slurm, study):
    jobs = bench.command("submit", study, "--shards", 2, *FLAGS, "--partition", "main", "--account", "lab", "--time",
                         "1:30:00", "--memory", "1GiB", "--threads", 1, "--sbatch=--hold").stdout.split()
    assert slurm.ask("squeue", "--noheader", "--sort=i", "--format=%F,%P,%a,%l,%m,%c") == [
        f"{job},main,lab,1:30:00,1G,1" for job in jobs]
    assert len(jobs) == 3


def test_a_refused_job_leaves_nothing_queued(bench, slurm, study):
    run = bench.command("submit", study, "--shards", 2, *FLAGS, "--partition", "absent", status=2)
    assert "invalid partition" in run.stderr.lower()
    assert slurm.queue() == []


def test_without_slurm_a_dry_run_works_and_submit_points_to_shards(bench, study):
    bench.environment["PATH"] = str(bench.folder)
    scripts = bench.command("submit", study, "--shards", 5, *FLAGS, "--dry-run").stdout
    assert scripts.count("#!/bin/sh") == 3
    assert scripts.count("--array=0-4") == scripts.count("--dependency=afterok:") == 2
    assert "--shard I/N" in bench.command("submit", study, "--shards", 5, *FLAGS, status=2).stderr
    assert not (bench.folder / "cache" / "matchbench" / "jobs").exists()


def test_wait_ignores_the_users_defaults_for_slurms_commands(bench, slurm):
    write_csv(bench.folder / "a.csv", ["mated", "score"], [(1, 0.9), (0, 0.1), (0, 0.85), (1, 0.8)])
    study = bench.write("systems: {a: {scores: a.csv, column: score}}")
    hiding, lingering = {"SQUEUE_PARTITION": "other", "SBATCH_ARRAY_INX": "5"}, {"SQUEUE_STATES": "all"}
    for number, defaults in enumerate([hiding, lingering]):
        bench.environment = slurm.environment | defaults
        run = bench.command("submit", study, "--shards", 1, "--wait", "--cache", "cache", "--out", number, *FLAGS,
                            out=str(number))
        assert run.metrics.value("a", "all", "auc", "auc") == 0.75


def test_faults_can_be_tried_again_on_the_cluster(bench, slurm):
    study = Study(bench)
    outage = bench.folder / "outage"
    outage.write_text("x" * 10000)
    study.run(study.matcher(fault="crash", outage=outage))
    outage.write_text("")
    flags = ["--shards", 2, "--wait", "--retry-faults", "--out", "out", *FLAGS]
    study.check(bench.command("submit", "study.yaml", *flags))


def test_a_job_on_another_cluster_is_followed_there(bench, study):
    """Several clusters need an accounting database, so scripts stand in for Slurm's commands."""
    scripts = {"sbatch": 'echo "sbatch: a notice"; [ -e refuse -a -e second ] && exit 1; touch second; echo "7;far"',
               "squeue": 'echo "CLUSTER: far"', "scancel": ""}
    for name, script in scripts.items():
        (bench.folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> commands\n{script}\n')
        (bench.folder / name).chmod(0o755)
    bench.environment["PATH"] = f"{bench.folder}:{bench.environment['PATH']}"
    command = ["submit", study, "--shards", 2, *FLAGS, "--sbatch=--clusters=near,far"]
    assert bench.command(*command).stdout.split() == ["7;far"] * 3
    assert "did not start" in bench.command(*command, "--wait", status=1).stderr
    (bench.folder / "second").rename(bench.folder / "refuse")
    bench.command(*command, status=2)
    later = [line for line in (bench.folder / "commands").read_text().splitlines() if "matchbench-extract" not in line]
    assert {line.split()[0] for line in later} == set(scripts)
    assert all("--clusters=far" in line and "7;" not in line for line in later)
