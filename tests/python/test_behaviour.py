"""The package beside the rest of a program: threads, forks, signals and memory."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matchbench as mb
import numpy as np
import pytest
from harness import BUILD
from matchers import eventually


def in_own_process(script, **options):
    return subprocess.Popen(
        [sys.executable, "-c", "import matchbench as mb, numpy as np\n" + script],
        text=True,
        env=os.environ | {"PYTHONPATH": str(BUILD / "python")},
        stdout=subprocess.PIPE,
        **options,
    )


def memory_of(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def auc_of(vectors, subjects):
    return mb.evaluate(embeddings=vectors, subjects=subjects).value("auc.auc")


def test_evaluations_run_at_once(people):
    widths = [2, 4, 8, 16] * 2
    alone = [auc_of(people.vectors[:, :width], people.subjects) for width in widths]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda width: auc_of(people.vectors[:, :width], people.subjects), widths)) == alone
    assert len(set(alone)) == 4


def test_it_works_after_a_fork(people):
    before = auc_of(people.vectors, people.subjects)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.starmap_async(auc_of, [(people.vectors, people.subjects)] * 2).get(300) == [before] * 2


def test_ctrl_c_stops_the_engine_and_not_only_the_wait():
    # Hours of work, were it to go on.
    process = in_own_process("""
import logging, signal, sys, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job would ignore it.
logging.basicConfig(level="INFO", stream=sys.stdout)
try:
    mb.evaluate(embeddings=np.random.default_rng(0).random((1_000_000, 16), "f4"), subjects=np.arange(1_000_000) // 2)
except KeyboardInterrupt:
    for thread in threading.enumerate()[1:]:
        thread.join()
    print("stopped", mb.evaluate(scores=[3, 1, 2, 0], mated=[1, 1, 0, 0]).value("auc.auc"))
""")
    try:
        assert "embeddings" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "stopped 0.75" in process.communicate(timeout=120)[0]
    finally:
        process.kill()


@pytest.mark.parametrize("open_for_writing", [False, True])
def test_a_file_that_is_cut_short_ends_the_evaluation_and_not_the_interpreter(open_for_writing):
    np.save("s.npy", (np.random.default_rng(0).random((4000, 4000)) + np.eye(4000) / 2).astype("f4"))
    with open("s.npy", "r+b" if open_for_writing else "rb"):
        process = in_own_process("""
sides = {"probe_subjects": np.arange(4000), "reference_subjects": np.arange(4000)}
print("starting", flush=True)
try:
    mb.evaluate(scores="s.npy", **sides, memory="100MiB", threads=1, set={"intervals.replicates": 10_000})
except mb.InputError as error:
    print(error)
""")
        process.stdout.readline()
        started = memory_of(process)
        eventually(lambda: process.poll() is not None or memory_of(process) > started + 40_000_000)
        os.truncate("s.npy", 4096)
        assert "s.npy` changed during the run" in process.communicate(timeout=300)[0]
    assert process.returncode == 0


def test_a_large_matrix_is_not_copied():
    process = in_own_process("""
import resource
scores = np.random.default_rng(0).random((8000, 8000), "f4")
scores[np.diag_indices(8000)] += 0.5
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
mb.evaluate(scores=scores, probe_subjects=np.arange(8000), reference_subjects=np.arange(8000), threads=2)
print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / scores.nbytes)
""")
    assert float(process.communicate(timeout=600)[0]) < 0.5


def test_it_needs_only_numpy_and_installs_no_signal_handler():
    process = in_own_process("""
import sys
caught = lambda: int(open("/proc/self/status").read().split("SigCgt:")[1].split()[0], 16) & 0x7FFFFFFF
before = caught()
np.save("scores.npy", np.arange(40.0))
print(mb.evaluate(scores="scores.npy", mated=np.arange(40) > 9).value("auc.auc"), caught() == before)
print(*sorted({"pandas", "matplotlib", "scipy", "pyarrow"} & set(sys.modules)))
""")
    assert process.communicate(timeout=120)[0].split() == ["1.0", "True"]


def test_the_arrays_are_left_as_they_were(people):
    vectors = people.vectors.copy()
    vectors.flags.writeable = False
    auc_of(vectors, people.subjects)
    assert np.array_equal(vectors, people.vectors)
