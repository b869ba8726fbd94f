"""A study for the matchers in tests/plugins, and a brute-force account of what it should give."""

import collections
import itertools
import random
import subprocess
import time
from pathlib import Path

from harness import BUILD, PROGRAM, write_csv

FAULTY = BUILD / "tests" / "plugins" / "faulty"
THRESHOLD = -1.5


class Study:
    """Samples are numbers in files, three a subject. `marked` are those on which a fault is due."""

    def __init__(self, bench, count=45, marked=(4, 40)):
        self.bench, self.marked = bench, set(marked)
        draw = random.Random(count)
        self.values = [round(i // 3 + draw.uniform(0, 2), 6) for i in range(count)]
        self.groups = ["ab"[i // 3 % 2] for i in range(count)]
        self.journal = bench.folder / "journal"
        bench.environment["MATCHBENCH_PLUGIN_PATH"] = str(FAULTY)
        (bench.folder / "files").mkdir()
        self.save()

    def file(self, i):
        return self.bench.folder / "files" / f"{i}.txt"

    def save(self):
        for i, value in enumerate(self.values):
            self.file(i).write_text(f"{value}{'!' * (i in self.marked)}")
        rows = [(f"n{i}", f"s{i // 3}", f"files/{i}.txt", group, i % 3) for i, group in enumerate(self.groups)]
        write_csv(self.bench.folder / "samples.csv", ["id", "subject", "path", "group", "shot"], rows)

    def matcher(self, limits=None, **options):
        return {"matcher": "faulty", "options": {"journal": self.journal, **options}, "limits": limits or {}}

    def experiment(self, systems, **keys):
        at = {"metric": "rates_at_threshold", "options": {"threshold": THRESHOLD}}
        metrics = {"auc": {"metric": "auc"}, "at": at}
        return {
            "samples": "samples.csv",
            "systems": systems,
            "cohorts": ["group"],
            "metrics": metrics,
            "intervals": "none",
        } | keys

    def run(self, matcher, *flags, status=0, **keys):
        return self.bench.run(self.experiment({"m": matcher}, **keys), *flags, status=status)

    def launch(self, matcher, *flags, **options):
        file = self.bench.folder / "launched.yaml"
        if not file.exists():
            self.bench.write(self.experiment({"m": matcher}), file.name)
        return subprocess.Popen(
            [PROGRAM, "run", file, "--out", "out", "--no-report", *flags],
            cwd=self.bench.folder,
            env=self.bench.environment,
            stdout=subprocess.DEVNULL,
            **options,
        )

    def entries(self):
        return [line.split() for line in self.journal.read_text().splitlines()] if self.journal.exists() else []

    def calls(self):
        """The calls of each kind since the last time."""
        counts = collections.Counter(entry[0] for entry in self.entries())
        self.journal.unlink(missing_ok=True)
        return counts

    def check(self, run, lost=lambda a, b: False, system="m", pairs=None, offset=0):
        """The figures must be those of the true scores, less exactly the pairs that are `lost`."""
        pairs = list(pairs or itertools.combinations(range(len(self.values)), 2))
        metrics = run.metrics
        for cohort in ["all", *(f"group={group}" for group in sorted(set(self.groups)))]:
            mated, others = [], []
            for a, b in pairs:
                if cohort in ("all", f"group={self.groups[a]}") and cohort in ("all", f"group={self.groups[b]}"):
                    score = -1e9 if lost(a, b) else offset - abs(self.values[a] - self.values[b])
                    (mated if a // 3 == b // 3 else others).append(score)
            wins = sum(2 * (x > y) + (x == y) for x in mated for y in others)
            assert abs(metrics.value(system, cohort, "auc", "auc") - wins / (2 * len(mated) * len(others))) < 1e-12
            wanted = {
                ("counts", "mated"): len(mated),
                ("counts", "non_mated"): len(others),
                ("counts", "failed_mated"): mated.count(-1e9),
                ("counts", "failed_non_mated"): others.count(-1e9),
                ("at", "false_matches"): sum(score >= THRESHOLD for score in others),
                ("at", "false_non_matches"): sum(score < THRESHOLD for score in mated),
            }
            assert {key: metrics.value(system, cohort, *key) for key in wanted} == wanted


def failures(run):
    """Causes by (sample, other)."""
    texts = [dataset["texts"] for dataset in run.datasets("failures")]
    return {(a, b): cause for text in texts for a, b, cause in zip(text["sample"], text["other"], text["cause"])}


def table(run):
    return (run.out / "metrics.csv").read_bytes()


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()[0] not in "ZX"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
