"""An input that changes while it is used, or since a stored experiment was run."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, write_csv
from matchers import FAULTY, Study, eventually, table


@contextlib.contextmanager
def paused(process):
    process.send_signal(signal.SIGSTOP)
    eventually(lambda: Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()[0] == "T")
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def ends_for(process, name):
    message = process.communicate(timeout=300)[1].decode()
    assert process.returncode == 2, message
    assert f"{name}` changed during the run" in message


def put_back(path, content):
    """Even the time of modification is as it was."""
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("how", ["saved again", "cut short", "same times", "renamed over", "deleted"])
def test_a_matrix_that_changes_gives_no_figures(bench, how):
    count = 3000
    file = bench.folder / "scores.npy"
    subjects = np.arange(count) // 3
    scores = np.random.default_rng(1).standard_normal((count, count), np.float32) + 3 * (subjects[:, None] == subjects)
    np.save(file, scores.astype(np.float32))
    for side in "pr":
        write_csv(bench.folder / f"{side}.csv", ["id", "subject"], [(f"{side}{i}", s) for i, s in enumerate(subjects)])
    command = [PROGRAM, "eval", file, "--probes", "p.csv", "--references", "r.csv", "--out", "out", "--threads", "1",
               "--set", "intervals={replicates: 10000}"]
    with subprocess.Popen(command, cwd=bench.folder, env=bench.environment, stderr=subprocess.PIPE) as run:
        eventually(lambda: str(file) in Path(f"/proc/{run.pid}/maps").read_text())
        with paused(run):
            if how == "saved again":
                np.save(file, scores.astype(np.float32) + 2)
            elif how == "cut short":
                os.truncate(file, 4096)
            elif how == "same times":
                put_back(file, file.read_bytes()[:-4] + bytes(4))
            elif how == "renamed over":
                Path(shutil.copy(file, bench.folder / "new.npy")).replace(file)
            else:
                file.unlink()
        ends_for(run, "scores.npy")
    assert not (bench.folder / "out").exists()


@pytest.mark.parametrize("stage", ["extract", "compare"])
@pytest.mark.parametrize("restored", [False, True])
def test_no_worker_runs_another_model_than_the_cache_names(bench, stage, restored):
    study = Study(bench, 45, ())
    model = bench.folder / "model.txt"
    model.write_text("0")
    matcher = study.matcher(model="model.txt", pause=2000)
    host = study.launch(matcher, "--threads", "1", stderr=subprocess.PIPE)
    eventually(lambda: sum(entry[0] == stage for entry in study.entries()) > (2 if stage == "extract" else 200))
    with paused(host):
        put_back(model, b"5")
        if restored:
            put_back(model, b"0")
        os.kill(int([entry for entry in study.entries() if entry[0] == stage][0][1]), signal.SIGKILL)
    ends_for(host, "model.txt")
    assert not (bench.folder / "out").exists()
    model.write_text("0")
    study.calls()
    study.check(study.run(matcher))
    if stage == "compare":
        assert "extract" not in study.calls()


def test_a_library_rebuilt_during_a_run_ends_it(bench):
    study = Study(bench, 45)
    folder = shutil.copytree(FAULTY, bench.folder / "plugins")
    bench.environment["MATCHBENCH_PLUGIN_PATH"] = str(folder)
    (folder / "new").write_bytes((folder / "faulty.so").read_bytes() + b"\0")
    host = study.launch(study.matcher(pause=5000), "--threads", "1", stderr=subprocess.PIPE)
    eventually(lambda: len(study.entries()) > 2)
    (folder / "new").replace(folder / "faulty.so")
    ends_for(host, "faulty.so")
    assert not list(bench.folder.glob("cache/matchbench/v1/scores/*/?/*"))


def test_a_matcher_may_keep_a_log_in_its_folder_and_nothing_else(bench):
    study = Study(bench, 18)
    (bench.folder / "models").mkdir()
    study.journal = bench.folder / "models" / "vendor.log"
    first = table(study.run(study.matcher(model="models")))
    study.calls()
    assert table(study.run(study.matcher(model="models"))) == first and study.calls() == {}
    study.journal = bench.folder / "models" / "weights.bin"
    assert "weights.bin` changed during the run" in study.run(study.matcher(model="models"), status=2).stderr


def test_the_experiment_may_be_edited_while_it_runs(bench):
    study = Study(bench, 18)
    host = study.launch(study.matcher(pause=5000), "--threads", "1")
    eventually(lambda: len(study.entries()) > 2)
    (bench.folder / "launched.yaml").write_text("title: the next one")
    assert host.wait() == 0


def test_a_stored_experiment_says_first_which_input_changed(bench):
    for name in "ab":
        write_csv(bench.folder / f"{name}.csv", ["mated", "score"], [(1, 0.9), (0, 0.1), (0, 0.5), (1, 0.8)])
    first = bench.run("systems: {a: {scores: a.csv}, b: {scores: b.csv}}")
    stored = first.out / "experiment.yaml"
    (bench.folder / "a.csv").touch()
    assert "has changed" not in bench.run(stored, out="same").stderr
    write_csv(bench.folder / "b.csv", ["mated", "score"], [(1, 0.9), (0, 0.1), (0, 0.85), (1, 0.8)])
    for out in ("other", "out"):
        again = bench.run(stored, "--quiet", out=out)
        assert "b.csv` has changed" in again.stderr.splitlines()[0] and "a.csv` has" not in again.stderr
        assert "b.csv` has changed" in again.results["warnings"][0]
        assert again.metrics.value("b", "all", "auc", "auc") == 0.75
    assert "has changed" not in bench.run(stored).stderr
