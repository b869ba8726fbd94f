"""frvt against a mock library, onnx on a generated model, and dlib_face on real faces."""

import io
import os
import shutil

import numpy as np
import pytest
from harness import BUILD, ROOT, real_data, write_csv
from matchers import failures
from PIL import Image, ImageOps

MOCK = BUILD / "tests" / "plugins" / "frvt"


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def scores_of(bench, matcher, files, pairs, **options):
    """Runs listed pairs, each as a cohort of its own, whose threshold at FMR 1 is then its score."""
    for name, content in files.items():
        (bench.folder / name).write_bytes(content)
    # The metric needs a mated pair somewhere.
    samples = [*((name, name, name) for name in files), ("twin", pairs[0][1], pairs[0][1])]
    listed = [*((*pair, i) for i, pair in enumerate(pairs)), ("twin", pairs[0][1], "mated")]
    write_csv(bench.folder / "samples.csv", ["id", "subject", "path"], samples)
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id", "pair"], listed)
    metric = {"metric": "fnmr_at_fmr", "options": {"fmr": 1}, "threshold_from": "cohort"}
    run = bench.run(
        {
            "samples": "samples.csv",
            "pairs": {"list": "pairs.csv"},
            "systems": {"m": matcher},
            "cohorts": ["pair"],
            "metrics": {"s": metric},
            "intervals": "none",
        },
        **options,
    )
    return run, [run.metrics.value("m", f"pair={i}", "s", "threshold") for i in range(len(pairs)) if run.status == 0]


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
        "deep.pgm": b"P5 1 1 65535\n\x01\x02",
        "small.pgm": b"P5 3 3 255\n12345678",
        "cut.pgm": encoded(noise, "PPM")[:-1],
        "cut.png": encoded(noise, "PNG")[:900],
        "cut.jpg": encoded(noise, "JPEG")[:600],
    }
    files = PLAIN | unreadable | {f"{value}.pgm": encoded(flat(value), "PPM") for value in (0, 1, 2)}
    run, scores = scores_of(bench, frvt(bench), files, [(name, "a.pgm") for name in list(files)[1:]])
    assert scores == [980] + [None] * 11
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


def needs_plugin(name):
    if not (BUILD / "lib" / "matchbench" / f"{name}.so").exists():
        pytest.skip(f"{name} is not built")


def message(*fields):
    """A protocol buffer of (number, value) fields, where a value is a whole number, text or bytes."""

    def varint(number):
        return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        content = value.encode() if isinstance(value, str) else value
        return varint(number << 3 | 2) + varint(len(content)) + content

    return b"".join(field(*pair) for pair in fields)


def linear_model(weights):
    """An ONNX model of one convolution that covers its whole input."""

    def tensor(name, shape):
        sides = message(*((1, message((1, side))) for side in shape))
        return message((1, name), (2, message((1, message((1, 1), (2, sides))))))

    kernel = message((1, "kernel_shape"), *((8, side) for side in weights.shape[2:]), (20, 7))
    node = message((1, "x"), (1, "w"), (2, "y"), (4, "Conv"), (5, kernel))
    values = message(*((1, side) for side in weights.shape), (2, 1), (8, "w"), (9, weights.astype("<f4").tobytes()))
    graph = message(
        (1, node),
        (2, "linear"),
        (5, values),
        (11, tensor("x", (1, *weights.shape[1:]))),
        (12, tensor("y", (1, len(weights), 1, 1))),
    )
    return message((1, 7), (7, graph), (8, message((2, 11))))


def onnx(bench, weights, **options):
    needs_plugin("onnx")
    (bench.folder / "model.onnx").write_bytes(linear_model(weights))
    return {"matcher": "onnx", "options": {"model": "model.onnx", **options}}


@pytest.mark.parametrize("channels", ["rgb", "bgr", "grey"])
def test_onnx_agrees_with_numpy(bench, channels):
    draw = np.random.default_rng(4)
    depth = 1 if channels == "grey" else 3
    weights, images = draw.normal(size=(16, depth, 10, 6)), draw.integers(0, 256, (4, 10, 6, depth))
    mean, deviation = [100, 120, 140][:depth], [50, 60, 70][:depth]
    matcher = onnx(bench, weights, size=[6, 10], channels=channels, mean=mean, std=deviation)
    files = {f"{i}.png": encoded(image.squeeze(), "PNG") for i, image in enumerate(images)}
    inputs = ((images[..., ::-1] if channels == "bgr" else images) - mean) / deviation
    embeddings = np.einsum("nyxc,ecyx->ne", inputs, weights)
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    _, scores = scores_of(bench, matcher, files, [(f"{i}.png", "0.png") for i in (1, 2, 3)])
    assert scores == pytest.approx(embeddings[1:] @ embeddings[0], abs=1e-5)


def test_a_photo_is_turned_upright_and_resized(bench):
    draw = np.random.default_rng(5)
    stored = np.kron(draw.integers(0, 256, (2, 3)), np.ones((8, 8)))
    files = {}
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        files[f"{orientation}.jpg"] = encoded(stored, "JPEG", quality=100, exif=exif)
        shown = ImageOps.exif_transpose(Image.open(io.BytesIO(files[f"{orientation}.jpg"])))
        files[f"{orientation}.png"] = encoded(shown, "PNG")
    pairs = [*((f"{i}.jpg", f"{i}.png") for i in range(1, 9)), ("1.png", "3.png")]
    _, scores = scores_of(bench, onnx(bench, draw.normal(size=(64, 3, 12, 12)), size=12), files, pairs)
    assert min(scores[:8]) > 0.999 > 0.9 > scores[8]


def test_onnx_refuses_a_model_that_does_not_fit(bench):
    matcher = onnx(bench, np.ones((2, 3, 8, 8)), size=8, channels="grey")
    run, _ = scores_of(bench, matcher, PLAIN, [list(PLAIN)], status=2)
    assert "model.onnx` with this `size` and `channels`" in run.stderr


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
