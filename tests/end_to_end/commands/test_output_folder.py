"""What a run does to the results and records that are already in its folder."""

import itertools
import resource
import shutil
import signal
import subprocess

from harness import BUILD, PROGRAM, write_csv

TABLE = "mated,score\n" + "".join(f"{i % 2},{i % 2 + i / 50}\n" for i in range(100))


def study(bench, people):
    """It fits a model and draws a sample, both of which depend on `people`."""
    write_csv(bench.folder / "frame.csv", ["id"], [(f"p{i}",) for i in range(people)])
    scores = [(i % 2, i % 2 + i / 50, i % 2 + i % 7) for i in range(people)]
    write_csv(bench.folder / "s.csv", ["mated", "a", "b"], scores)
    return bench.write("""
systems:
  a: {scores: s.csv, column: a}
  b: {scores: s.csv, column: b}
  both: {fusion: sum, of: [a, b], fit: all}
designs:
  recruits: {design: simple_random, frame: {file: frame.csv, unit: id}, options: {size: 20}}
intervals: none
""")


def visible(folder):
    files = (path.relative_to(folder) for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path): (folder / path).read_bytes() for path in files if not path.name.startswith("matchbench-")}


def current(folder):
    return {name: content for name, content in visible(folder).items() if not name.startswith("earlier/")}


def records(files):
    return {content for name, content in files.items() if name.endswith(("recruits.csv", "both.json"))}


def test_draws_and_models_are_never_lost(bench):
    out = bench.run(study(bench, 100)).out
    first = visible(out)
    assert "earlier" not in bench.run(study(bench, 100)).stderr and not (out / "earlier").exists()

    said = bench.run(study(bench, 120), "--quiet").stderr
    (dated,) = (out / "earlier").iterdir()
    assert "draws/recruits.csv" in said and f"out/earlier/{dated.name}" in said
    kept = ("draws/recruits.csv", "models/both.json", "experiment.yaml")
    assert visible(dated) == {name: first[name] for name in kept}
    second = current(out)
    assert len(records(first) | records(second)) == 4

    assert "draws/recruits.csv" in bench.eval("-", input=TABLE).stderr
    assert not records(current(out))
    assert records(visible(out)) == records(first) | records(second)


def test_a_kill_at_any_step_never_mixes_two_runs_or_loses_a_record(bench):
    old = visible(bench.run(study(bench, 100), out="old").out)
    file = study(bench, 120)
    new = visible(bench.run(file, out="new").out)
    out = bench.folder / "out"
    told = 0
    for step in itertools.count(1):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(bench.folder / "old", out)
        killer = {"LD_PRELOAD": str(BUILD / "tests/interruption/libkill_at_step.so"), "KILL_AT_STEP": str(step)}
        run = subprocess.run([PROGRAM, "run", file, "--out", out, "--no-report"], env=bench.environment | killer,
                             capture_output=True)
        if run.returncode == 0:
            break
        assert run.returncode == -signal.SIGKILL
        found = current(out)
        assert found.items() <= old.items() or found.items() <= new.items()
        assert records(old) <= records(visible(out))
        if found not in (old, new):
            told += 1
            assert "incomplete" in (out / "matchbench-INCOMPLETE.txt").read_text()
            assert "incomplete" in bench.command("report", out, status=2).stderr
        bench.run(file)
        assert current(out) == new and records(old) <= records(visible(out))
        assert not list(out.rglob(".*")) and not (out / "matchbench-INCOMPLETE.txt").exists()
    assert told >= 6


def test_the_copy_of_standard_input_is_private_and_goes_with_its_results(bench):
    out = bench.eval("-", input=TABLE, umask=0).out
    (first,) = out.glob("stdin-*")
    assert first.stat().st_mode & 0o777 == 0o600 and first.read_text() == TABLE
    bench.eval("-", input=TABLE)
    bench.run(out / "experiment.yaml")
    bench.command("report", out)
    assert first.exists()
    (out / "stdin-mine.txt").write_text("mine")
    bench.eval("-", input=TABLE + "1,3\n")
    assert not first.exists() and len(list(out.glob("stdin-*"))) == 2
    bench.run(study(bench, 100))
    assert [path.name for path in out.glob("stdin-*")] == ["stdin-mine.txt"]


def test_a_limit_on_file_sizes_is_named_and_leaves_the_results(bench):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    before = visible(bench.eval("-", input=TABLE).out)
    for command in (["run", study(bench, 100)], ["eval", "-"]):
        run = bench.command(*command, "--out", "out", status=1, input=TABLE + "1,3\n", preexec_fn=small_files)
        assert "ulimit -f" in run.stderr and "`out" in run.stderr
        assert visible(run.out) == before and not list(run.out.rglob(".*"))
