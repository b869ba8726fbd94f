"""A Python class as a matcher, against the brute force of matchers.Study and NumPy."""

import importlib.util
import itertools
import sys
import textwrap

import numpy as np
import pytest
from harness import BUILD, read_csv
from matchers import Study, eventually, failures, is_running, table

HEAD = """
import ctypes, os, time
import numpy as np

def note(*words):
    with open("journal", "a") as journal:
        print(*words, file=journal)

def value(content):
    return float(content.rstrip(b"!"))

class Base:
    def __init__(self):
        note("start", os.getpid())
"""
COMPARE = """
def compare(self, probe, reference):
    return -abs(probe - reference)
"""
EXTRACT = """
def extract(self, content):
    note("extract", os.getpid())
    if content.endswith(b"!"):
        {}
    return value(content)
"""
CIRCLE = """
def extract(self, content):
    note("extract", os.getpid())
    angle = value(content) / 7
    return {} if content.endswith(b"!") else np.array([[np.cos(angle), np.sin(angle), 1]]) * (1 + angle)
"""


def mine(bench, *methods, head="", options=None, **keys):
    body = textwrap.indent("\n".join(methods), "    ")
    (bench.folder / "mine.py").write_text(f"{HEAD}{head}\nclass Mine(Base):\n{body}")
    return {
        "matcher": "python",
        "options": {"file": "mine.py", "interpreter": sys.executable, **(options or {})},
    } | keys


def saved_scores(run):
    return [float(row.get("score", row.get("distance")) or "nan") for row in read_csv(run.out / "scores" / "m.csv")]


@pytest.mark.parametrize(
    "made, back",
    [("content", "value({})"), ("np.array([[value(content)]])", "{}[0, 0]"), ("{'x': value(content)}", "{}['x']")],
)
def test_compare_is_given_what_extract_returned(bench, made, back):
    study = Study(bench)
    compare = f"def compare(self, a, b): return -abs({back.format('a')} - {back.format('b')})"
    study.check(study.run(mine(bench, f"def extract(self, content): return {made}", compare)))


FAULTS = {
    "return None": ["returned None"],
    "1 / 0": ["ZeroDivisionError", "in extract (", "mine.py:21): 1 / 0"],
    "raise SystemExit(3)": ["SystemExit"],
    "os._exit(7)": ["exited with status 7"],
    "ctypes.string_at(0)": ["signal 11", 'mine.py", line 21 in extract'],
    "time.sleep(100)": ["limit of 1 s"],
    "self.hoard = np.ones(40_000_000)": ["limit of 200 MiB"],
}


@pytest.mark.parametrize("statement", FAULTS)
def test_a_fault_costs_its_sample_and_says_where(bench, statement):
    study = Study(bench, marked=(25,))
    limits = {"extract": "1s" if "sleep" in statement else "60s", "memory": "200MiB"}
    run = study.run(mine(bench, EXTRACT.format(statement), COMPARE, limits=limits))
    study.check(run, lambda a, b: 25 in (a, b))
    (cause,) = failures(run).values()
    assert all(part in cause and part in run.stderr for part in FAULTS[statement]) and "bridge.py:" not in cause
    eventually(lambda: not any(is_running(entry[1]) for entry in study.entries()))


@pytest.mark.parametrize("distance", [False, True])
@pytest.mark.parametrize("failed", ["None", "np.zeros(3)", "[1, np.nan, 1]"])
def test_without_compare_templates_are_embeddings(bench, distance, failed):
    study = Study(bench)
    run = study.run(mine(bench, f"distance = {distance}", CIRCLE.format(failed)), "--save-scores")
    angles = np.array(study.values) / 7
    vectors = np.stack([np.cos(angles), np.sin(angles), np.ones(45)], 1) * (1 + angles[:, None])
    vectors[list(study.marked)] = np.nan
    norm = np.linalg.norm
    expected = [norm(a - b) if distance else a @ b / norm(a) / norm(b) for a, b in itertools.combinations(vectors, 2)]
    assert saved_scores(run) == pytest.approx(expected, abs=1e-5, nan_ok=True)
    assert list(failures(run)) == [("n4", ""), ("n40", "")]
    assert run.metrics.value("m", "all", "auc", "auc") > 0.8
    assert not list((bench.folder / "cache").rglob("vetted"))


def test_saved_embeddings_and_shards_give_the_same_figures(bench):
    study = Study(bench)
    matcher = mine(bench, CIRCLE.format("None"))
    whole = table(study.run(matcher, "--save-embeddings", "--cache", "whole"))
    (bench.folder / "out" / "embeddings").rename(bench.folder / "kept")
    assert np.load(bench.folder / "kept" / "m.npy").shape == (45, 3)
    again = study.run({"matcher": "embeddings", "options": {"file": "kept/m.npy"}}, samples="kept/samples.csv")
    assert table(again) == whole
    study.calls()
    for shard in ("0/2", "1/2"):
        study.run(matcher, "--shard", shard)
    assert study.calls()["extract"] >= 45
    assert table(study.run(matcher)) == whole and not study.calls()


@pytest.mark.parametrize("most, sizes", [(100, [16, 16, 13]), (10, [16, *[1] * 16, 8, 8, 8, 5])])
def test_one_worker_loads_the_model_once_and_takes_batches(bench, most, sizes):
    study = Study(bench, marked=())
    batch = f"""
def extract_batch(self, contents):
    note("batch", os.getpid(), len(contents), os.environ["OMP_NUM_THREADS"])
    assert len(contents) <= {most}, "out of GPU memory"
    return np.array([value(content) for content in contents])
"""
    bench.environment.pop("OMP_NUM_THREADS", None)
    study.check(study.run(mine(bench, batch, COMPARE, options={"batch": 16}, workers=1), "--threads", 4))
    assert [entry[2:] for entry in study.entries() if entry[0] == "batch"] == [[str(size), "4"] for size in sizes]
    assert study.calls()["start"] == (1 if most == 100 else 2)


@pytest.mark.parametrize(
    "file, text, offset",
    [
        ("helper.py", "OFFSET = {}", "__import__('helper').OFFSET"),
        ("parts/lazy.py", "OFFSET = {}", "lazily()"),
        ("weights.txt", "{}", "WEIGHT"),
        ("model.onnx", "{}", "float(open('model.onnx').read())"),
    ],
)
def test_the_cache_notices_what_the_class_imports_and_reads(bench, file, text, offset):
    study = Study(bench, 12, ())
    (bench.folder / "parts").mkdir()
    for name in ("helper.py", "weights.txt"):
        (bench.folder / name).write_text("0")
    head = """
import helper
WEIGHT = float(open("weights.txt").read())
def lazily():
    from parts import lazy
    return lazy.OFFSET
"""
    matcher = mine(bench, EXTRACT.format("pass"), f"def compare(self, a, b): return {offset} - abs(a - b)", head=head)
    for number in (1, 0):
        (bench.folder / file).write_text(text.format(number))
        study.check(study.run(matcher), offset=number)
        assert study.calls()["extract"] == 12
    (bench.folder / "unrelated.py").write_text("print(1)")
    study.check(study.run(matcher))
    assert not study.calls()


def test_the_cache_notices_another_environment(bench):
    study = Study(bench, 12, ())
    matcher = mine(
        bench,
        EXTRACT.format("pass"),
        "def compare(self, a, b): return OFFSET - abs(a - b)",
        head="from installed import OFFSET",
    )
    for number in (0, 1):
        (bench.folder / f"env{number}").mkdir()
        (bench.folder / f"env{number}" / "installed.py").write_text(f"OFFSET = {number}")
        bench.environment["PYTHONPATH"] = str(bench.folder / f"env{number}")
        study.check(study.run(matcher), offset=number)


def test_a_new_hard_link_to_a_module_is_no_change(bench):
    """As conda makes them when another environment is created during the run."""
    study = Study(bench, 12, (4,))
    study.check(study.run(mine(bench, EXTRACT.format("os.link(__file__, 'twin.py')"), COMPARE)))


@pytest.mark.parametrize(
    "methods, head, options, status, words",
    [
        ([COMPARE], "", {}, 2, "no class with the method `extract`"),
        (["extract = 1"], "class Other(Base): extract = 2", {}, 2, "set `class` to `Other` or `Mine`"),
        (["extract = 1"], "", {"class": "Mien"}, 2, "has no class `Mien`"),
        (["extract = 1"], "", {"interpreter": "env/bin/python"}, 2, "cannot run `env/bin/python`"),
        (["extract = 1", "def distance(self, a, b): pass"], "", {}, 2, "must be True or False"),
        (["extract = 1"], "import torhc", {}, 3, f"this is {sys.executable}"),
        (["extract = 1"], "def broken(:", {}, 3, "mine.py:15: def broken(:"),
        (["def extract(self, content): return content"], "", {}, 3, "without `compare`"),
        (["def extract(self, content): return None"], "", {}, 3, "made no template"),
        (["def extract(self, content): return [1] * int(2 + value(content))"], "", {}, 3, "differ in length"),
        (["def extract_batch(self, contents): return []"], "", {}, 3, "gave 0 templates for 1"),
    ],
)
def test_mistakes_are_explained(bench, methods, head, options, status, words):
    assert words in Study(bench, 12).run(mine(bench, *methods, head=head, options=options), status=status).stderr


def test_paths_start_beside_the_experiment_even_in_the_resolved_one(bench):
    study = Study(bench, 12, ())
    (bench.folder / "env").mkdir()
    (bench.folder / "env" / "python").symlink_to(sys.executable)
    (bench.folder / "offset.txt").write_text("1")
    start = "def __init__(self, path): self.offset = float(open(path).read())"
    matcher = mine(
        bench,
        start,
        EXTRACT.format("pass"),
        "def compare(self, a, b): return self.offset - abs(a - b)",
        options={"interpreter": "env/python", "config": "offset.txt"},
    )
    first = study.run(matcher)
    study.check(bench.run(first.out / "experiment.yaml", "--cache", "other", out="again"), offset=1)


def test_a_live_object_is_served_from_its_own_process(bench):
    spec = importlib.util.spec_from_file_location("bridge", BUILD / "lib/matchbench/python_matcher/bridge.py")
    bridge = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bridge)

    class Local:
        def extract(self, content):
            return float(content)

        def compare(self, probe, reference):
            return -abs(probe - reference)

    study = Study(bench, marked=(4,))
    with bridge.served(Local()) as system:
        run = study.run(system)
    study.check(run, lambda a, b: 4 in (a, b))
    assert "ValueError" in failures(run)["n4", ""]
    assert "is gone" in study.run(system, "--cache", "other", status=2).stderr


def test_the_starting_point_passes_its_checks_and_runs(bench):
    bench.command("new-plugin", "matcher", "acme", "--python")
    assert "0 failed, 0 skipped" in bench.command("check-plugin", "python", "--option", "file=acme/acme.py").stdout
    assert bench.run(bench.folder / "acme" / "study.yaml").metrics.value("acme", "all", "counts", "mated") == 3


def test_check_plugin_finds_templates_that_depend_on_their_batch(bench):
    mine(bench, "def extract_batch(self, contents): return [[len(contents), 1] for _ in contents]")
    options = ["--option", "file=mine.py", "--option", f"interpreter={sys.executable}"]
    assert "another template than it does alone" in bench.command("check-plugin", "python", *options, status=1).stdout
