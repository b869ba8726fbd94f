"""`--memory` bounds reading: a run stays within it, or is refused early with a figure that then suffices."""

import gzip
import re
import resource
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from harness import PROGRAM, write_csv

MEBIBYTE = 2**20
ROWS = 600_000
# A child starts with its parent's peak, so a small parent stands between.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (3072 * MEBIBYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def within(bench, mebibytes, *arguments):
    """The exit status and the messages of a run whose peak is checked."""
    mapped = sum(file.stat().st_size for file in bench.folder.iterdir() if file.is_file())
    command = [PROGRAM, *arguments, "--memory", f"{mebibytes}MiB", "--threads", "2", "--no-report", "--out", "out"]
    run = subprocess.run([sys.executable, "-c", MEASURE, *command], cwd=bench.folder, env=bench.environment,
                         capture_output=True, text=True, preexec_fn=capped)
    status, peak = map(int, run.stdout.split())
    program = 32 * MEBIBYTE
    assert peak < mebibytes * MEBIBYTE + mapped + program, run.stderr
    return status, run.stderr


def refusal(bench, *arguments):
    status, message = within(bench, 32, *arguments)
    assert status == 2 and not (bench.folder / "out").exists(), message
    return int(re.search(r"--memory (\d+)MiB", message)[1])


def frame(bench):
    write_csv(bench.folder / "frame.csv", ["subject", "race"], ((f"p{i}", i % 5) for i in range(ROWS)))
    design = "{design: stratified, options: {size: 99, allocation: proportional}, frame: {file: frame.csv, by: [race]}}"
    return ["run", bench.write(f"designs: {{recruits: {design}}}")]


def kaldi_trials(bench):
    pairs = [f"speaker{i}/a.wav speaker{i + i % 2 * ROWS}/b.wav" for i in range(ROWS)]
    (bench.folder / "trials").write_text("".join(f"{pair} {'non' * (i % 2)}target\n" for i, pair in enumerate(pairs)))
    scores = (f"{pairs[i]} {i % 97 - i % 2 * 50}.5\n" for i in reversed(range(ROWS)))
    (bench.folder / "scores").write_text("".join(scores))
    return ["eval", "scores", "--truth", "trials", "--set", "intervals=none"]


def packed_table(bench):
    rows = "".join(f"{i % 2},{i % 2 + i % 7 / 4},{'x' * 200}\n" for i in range(1000))
    with gzip.open(bench.folder / "scores.csv.gz", "wt", compresslevel=1) as file:
        file.writelines(["mated,score,comment\n", *[rows] * 800])
    return ["eval", "scores.csv.gz", "--set", "intervals=none"]


def packed_matrix(bench):
    with zipfile.ZipFile(bench.folder / "scores.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("scores.npy", "w") as file:
            np.save(file, np.eye(7000))
    for side in "pr":
        write_csv(bench.folder / f"{side}.csv", ["id", "subject"], ((f"{side}{i}", i) for i in range(7000)))
    return ["eval", "scores.npz", "--probes", "p.csv", "--references", "r.csv", "--set", "intervals=none"]


@pytest.mark.parametrize("make", [frame, kaldi_trials, packed_table, packed_matrix])
def test_a_refusal_comes_within_the_budget_and_its_figure_suffices(bench, make):
    arguments = make(bench)
    figure = refusal(bench, *arguments)
    assert figure < (200 if make is frame else 1500)
    status, message = within(bench, figure, *arguments)
    assert status == 0, message


def test_a_small_file_that_unpacks_without_end_is_refused(bench):
    member = gzip.compress(b"1,0.75\n0,0.25\n" * 2**20)
    (bench.folder / "scores.csv.gz").write_bytes(gzip.compress(b"mated,score\n") + member * 1000)
    assert refusal(bench, "eval", "scores.csv.gz") > 14 * 1000
