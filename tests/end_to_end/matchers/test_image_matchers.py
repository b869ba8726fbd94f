"""frvt against a mock library, and dlib_face on real faces."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, ROOT, read_csv, real_data
from images import encoded, needs_plugin, scores_of
from matchers import Study, failures

MOCK = BUILD / "tests" / "plugins" / "frvt"


def frvt(bench, slope=2):
    shutil.copytree(MOCK, bench.folder / "lib", dirs_exist_ok=True)
    (bench.folder / "config").mkdir(exist_ok=True)
    (bench.folder / "config" / "slope.txt").write_text(str(slope))
    return {"matcher": "frvt", "options": {"library": "lib/libfrvt_11_mock_000.so", "config": "config"}}


def flat(value, channels=None):
    return np.full((16, 24, channels) if channels else (16, 24), value)


PLAIN = {"a.pgm": encoded(flat(10), "PPM"), "b.pgm": encoded(flat(20), "PPM")}


def test_frvt_decodes_each_format(bench):
    files = {
        "base.pgm": encoded(flat(10), "PPM"),
        "rgb.ppm": encoded(flat([20, 90, 200], 3), "PPM"),
        "grey.png": encoded(flat(30), "PNG"),
        "rgba.png": encoded(flat([40, 1, 2, 255], 4), "PNG"),
        "grey.jpg": encoded(flat(50), "JPEG", quality=100),
        "tiny.pgm": b"P5 1 1 255\n\x46",
        "progressive.jpg": encoded(flat(60, 3), "JPEG", quality=100, progressive=True),
    }
    _, scores = scores_of(bench, frvt(bench), files, [(name, "base.pgm") for name in list(files)[1:]])
    assert scores == [1000 - 2 * (red - 10) for red in (20, 30, 40, 50, 70, 60)]


def test_frvt_failures_are_counted_and_name_the_file(bench):
    noise = np.random.default_rng(1).integers(3, 256, (40, 40))
    unreadable = {
        "empty.jpg": b"",
        "text.jpg": b"not an image",
        "huge.pgm": b"P5 60000 60000 255\n",
        "bright.pgm": b"P5 1 1 15\n\x10",
        "small.pgm": b"P5 3 3 255\n12345678",
        "cut.pgm": encoded(noise, "PPM")[:-1],
        "cut.png": encoded(noise, "PNG")[:900],
        "cut.jpg": encoded(noise, "JPEG")[:600],
        "cut.bmp": encoded(noise, "BMP")[:-50],
        "cut.tif": encoded(noise, "TIFF")[:-50],
        "cut.jp2": encoded(noise, "JPEG2000")[:-200],
    }
    files = PLAIN | unreadable | {f"{value}.pgm": encoded(flat(value), "PPM") for value in (0, 1, 2)}
    run, scores = scores_of(bench, frvt(bench), files, [(name, "a.pgm") for name in list(files)[1:]])
    assert scores == [980] + [None] * 14
    listed = failures(run)
    for name in unreadable:
        assert name in listed[name, ""] and "not a readable image" in listed[name, ""]
    assert "code 8 (no face found): too dark to see anyone at all" in listed["0.pgm", ""]
    assert "score -1" in listed["1.pgm", "a.pgm"] and "code 14" in listed["2.pgm", "a.pgm"]


def test_frvt_runs_again_when_its_configuration_or_a_dependency_changes(bench):
    pairs = [("a.pgm", "b.pgm")]
    for slope in (2, 3):
        matcher = frvt(bench, slope)
        assert scores_of(bench, matcher, PLAIN, pairs)[1] == [1000 - 10 * slope]
    dependency = bench.folder / "lib" / "libfrvt_mock_dependency.so"
    dependency.write_bytes(dependency.read_bytes().replace(np.float64(1000).tobytes(), np.float64(500).tobytes()))
    assert scores_of(bench, matcher, PLAIN, pairs)[1] == [470]


def test_frvt_explains_a_library_it_cannot_use(bench):
    def error(status):
        return scores_of(bench, matcher, PLAIN, [("a.pgm", "b.pgm")], status=status)[0].stderr

    matcher = frvt(bench, "none")
    assert "return code 2: no slope.txt" in error(3)
    bench.environment["FRVT_MOCK_OLD"] = "1"
    assert "libfrvt_11_mock_000.so` has FRVT API 5.0" in error(2)
    (bench.folder / "lib" / "libfrvt_mock_dependency.so").rename(bench.folder / "lib" / "other.so")
    assert "libfrvt_mock_dependency.so: cannot open" in error(2)
    matcher["options"]["library"] = "lib/other.so"
    assert "other.so` is not an FRVT 1:1 library" in error(2)


def test_frvt_with_equal_templates_and_varying_scores(bench):
    """As NIST's null implementation gives them, with the structs of 3.0."""
    study = Study(bench, 150)
    for i in range(150):
        study.file(i).write_bytes(encoded(flat(10), "PPM") + bytes([i if i < 50 else 0]))
    bench.environment["FRVT_MOCK_NULL"] = "1"
    run = study.run(frvt(bench) | {"distance": False}, "--threads", 4, "--save-scores")
    distinct = {f"n{i}" for i in range(50)}
    rows = [row for row in read_csv(run.out / "scores" / "m.csv") if distinct >= {row["probe_id"], row["reference_id"]}]
    assert len({row["score"] for row in rows}) > 0.95 * len(rows) > 1000


@pytest.mark.parametrize("newer", [False, True])
def test_frvt_takes_the_vendors_libstdcxx_only_if_it_is_newer(bench, newer):
    matcher = frvt(bench, "none")
    system = Path(subprocess.check_output(["g++", "-print-file-name=libstdc++.so.6"], text=True).strip()).read_bytes()
    # The older one lacks a version that the plugin needs.
    theirs = (
        system + b"GLIBCXX_3.4.99\0" if newer else re.sub(rb"GLIBCXX_3\.4\.(29|[3-9]\d)", b"GLIBCXX_3.4.00", system)
    )
    (bench.folder / "lib" / "libstdc++.so.6").write_bytes(theirs)
    error = scores_of(bench, matcher, PLAIN, [("a.pgm", "b.pgm")], status=3)[0].stderr
    assert "no slope.txt" in error and (f"with {bench.folder}/lib/libstdc++.so.6" in error) == newer


def run_example(bench, name):
    needs_plugin("dlib_face")
    real_data(name)
    if not os.environ.get("MATCHBENCH_DLIB_MODELS"):
        pytest.skip("MATCHBENCH_DLIB_MODELS is not set")
    return bench.run(ROOT / "examples" / name / "experiment.yaml").metrics


def test_dlib_on_the_orl_faces(bench):
    metrics = run_example(bench, "orl-faces")
    assert [metrics.value("dlib", "all", "counts", kind) for kind in ("mated", "non_mated")] == [1800, 78000]
    assert metrics.value("dlib", "all", "enrolment", "failed") <= 4
    assert metrics.value("dlib", "all", "eer", "eer") < 0.025


def test_dlib_on_the_london_faces(bench):
    metrics = run_example(bench, "london-faces")
    assert metrics.value("dlib", "all", "counts", "mated") == 102
    for cohort in ("all", "gender=female", "gender=male", "ethnicity=white", "ethnicity=black", "ethnicity=east_asian"):
        assert metrics.value("dlib", cohort, "eer", "eer") < 0.01
