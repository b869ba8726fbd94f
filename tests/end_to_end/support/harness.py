"""Runs the built program as a user would and reads its tables."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("MATCHBENCH_BUILD", ROOT / "build"))
PROGRAM = BUILD / "bin" / "matchbench"
CASES = ROOT / "tests" / "data" / "cases"
ORACLES = ROOT / "tests" / "data" / "oracles"


def real_data(name):
    """A folder of public data, which is not part of the project; skips the test without it."""
    if not os.environ.get("MATCHBENCH_DATA"):
        pytest.skip("MATCHBENCH_DATA is not set")
    return Path(os.environ["MATCHBENCH_DATA"]) / name


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(path, header, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
    return path


class LongTable(dict):
    """Rows by their leading columns, with `value`, `low` and `high` as floats or None."""

    def __init__(self, path):
        for row in read_csv(path):
            key = tuple(row.values())[:-4]
            assert key not in self
            self[key] = row | {name: float(row[name]) if row[name] else None for name in ("value", "low", "high")}

    def value(self, *key):
        return self[key]["value"]


def unwrapped(log):
    """With each of the log's messages on one line."""
    message = r"(?m)^(?:info: .*(?:\n {6}\S.*)+|warning: .*(?:\n {9}\S.*)+)"
    return re.sub(message, lambda lines: re.sub(r"\n +", " ", lines[0]), log)


class Run:
    def __init__(self, process, out):
        self.status, self.stdout, self.wrapped_log = process.returncode, process.stdout, process.stderr
        self.stderr = unwrapped(process.stderr)
        self.out = out

    @property
    def metrics(self):
        return LongTable(self.out / "metrics.csv")

    @property
    def comparisons(self):
        return LongTable(self.out / "comparisons.csv")

    @property
    def designs(self):
        return LongTable(self.out / "designs.csv")

    @property
    def results(self):
        return json.loads((self.out / "results.json").read_text())

    def datasets(self, kind):
        return [dataset for dataset in self.results["datasets"] if dataset["kind"] == kind]


class Bench:
    """A scratch folder in which commands run. Each asserts its exit status, 0 unless told otherwise."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}

    def command(self, *arguments, status=0, out="out", **options):
        process = subprocess.run([PROGRAM, *map(str, arguments)], cwd=self.folder, env=self.environment,
                                 capture_output=True, text=True, errors="replace", timeout=900, **options)
        assert process.returncode == status, process.stderr
        return Run(process, self.folder / out)

    def write(self, experiment, name="study.yaml"):
        """Takes YAML text or a dict."""
        text = experiment if isinstance(experiment, str) else json.dumps(experiment, indent=1, default=str)
        (self.folder / name).write_text(text)
        return self.folder / name

    def run(self, experiment, *flags, status=0, out="out", report=False):
        """Runs a file, YAML text or a dict."""
        file = experiment if isinstance(experiment, Path) else self.write(experiment)
        return self.command("run", file, "--out", out, *([] if report else ["--no-report"]), *flags,
                            status=status, out=out)

    def eval(self, *arguments, status=0, out="out", report=False, **options):
        return self.command("eval", *arguments, "--out", out, *([] if report else ["--no-report"]),
                            status=status, out=out, **options)
