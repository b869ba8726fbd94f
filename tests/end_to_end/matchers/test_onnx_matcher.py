"""onnx on generated models against NumPy. The test of the manual's matcher tutorial runs a real export."""

import numpy as np
import pytest
from images import encoded, needs_plugin, scores_of
from PIL import Image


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


def linear_model(weights, shape, outputs=("y",), subtracts=False, apart=False):
    """Its output `y` is the flattened input times `weights`; `flat` is that input."""

    def tensor(name, shape):
        sides = message(*((1, message((1, side) if side else (2, "any"))) for side in shape))
        return message((1, name), (2, message((1, message((1, 1), (2, sides))))))

    stored = (
        [(13, message((1, "location"), (2, "weights"))), (14, 1)] if apart else [(9, weights.astype("<f4").tobytes())]
    )
    values = message(*((1, side) for side in weights.shape), (2, 1), (8, "w"), *stored)
    graph = message(
        (1, message((1, "x"), *([(1, "x"), (4, "Sub")] if subtracts else [(4, "Identity")]), (2, "centred"))),
        (1, message((1, "centred"), (2, "flat"), (4, "Flatten"))),
        (1, message((1, "flat"), (1, "w"), (2, "y"), (4, "MatMul"))),
        (2, "linear"),
        (5, values),
        (11, tensor("x", shape)),
        *((12, tensor(name, (shape[0], weights.shape[name == "y"]))) for name in outputs),
    )
    return message((1, 7), (7, graph), (8, message((2, 11))))


def onnx(bench, model, **options):
    needs_plugin("onnx")
    (bench.folder / "model.onnx").write_bytes(model)
    return {"matcher": "onnx", "options": {"model": "model.onnx", **options}}


def check_cosines(bench, matcher, images, inputs, weights, tolerance=1e-5):
    files = {f"{i}.png": encoded(image.squeeze(), "PNG") for i, image in enumerate(images)}
    embeddings = inputs.reshape(len(images), -1) @ weights
    embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True)
    _, scores = scores_of(bench, matcher, files, [(f"{i}.png", "0.png") for i in (1, 2, 3)])
    assert scores == pytest.approx(embeddings[1:] @ embeddings[0], abs=tolerance)


MEAN, STD = [100, 120, 140], [50, 60, 70]
# Each is as its source writes it, for RGB pixels.
SCALINGS = [
    ({"mean": MEAN, "std": STD}, lambda x: (x - MEAN) / STD),
    ({"mean": MEAN, "std": STD, "channels": "bgr", "size": [6, 10]}, lambda x: (x[..., ::-1] - MEAN) / STD),
    ({"preset": "arcface"}, lambda x: (x - 127.5) / 127.5),
    ({"preset": "adaface"}, lambda x: (x[..., ::-1] / 255 - 0.5) / 0.5),
    ({"preset": "sface"}, lambda x: x),
    ({"preset": "imagenet"}, lambda x: (x / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]),
]
DRAW = np.random.default_rng(4)
WEIGHTS, IMAGES = DRAW.normal(size=(180, 16)), DRAW.integers(0, 256, (4, 10, 6, 3))


@pytest.mark.parametrize("options, scale", SCALINGS)
def test_pixels_are_scaled_as_stated(bench, options, scale):
    matcher = onnx(bench, linear_model(WEIGHTS, (1, 3, 10, 6)), **options)
    check_cosines(bench, matcher, IMAGES, scale(IMAGES).transpose(0, 3, 1, 2), WEIGHTS)


@pytest.mark.parametrize("shape", [(None, 10, 6, 3), (4, 10, 6, 3), (1, None, None, 3), (1, 1, 10, 6), (1, 10, 6, 1)])
def test_the_layout_is_the_models(bench, shape):
    images, weights = (IMAGES, WEIGHTS) if 3 in shape else (IMAGES[..., :1], WEIGHTS[:60])
    size = {} if shape[2] else {"size": [6, 10]}
    matcher = onnx(bench, linear_model(weights, shape, ("y", "flat")), mean=100, std=50, output="y", **size)
    check_cosines(bench, matcher, images, (images - 100) / 50, weights)


def test_the_cache_notices_weights_in_a_file_of_their_own(bench):
    matcher = onnx(bench, linear_model(WEIGHTS, (1, 10, 6, 3), apart=True), mean=100, std=50)
    for weights in (WEIGHTS, WEIGHTS[::-1]):
        (bench.folder / "weights").write_bytes(weights.astype("<f4").tobytes())
        check_cosines(bench, matcher, IMAGES, (IMAGES - 100) / 50, weights)


@pytest.mark.parametrize("resize", ["stretch", "pad"])
def test_a_crop_of_another_size_is_fitted(bench, resize):
    small = IMAGES[:, :3, :3].astype(np.uint8)
    size, border = ((6, 10), 0) if resize == "stretch" else ((6, 6), 2)
    fitted = np.array([np.asarray(Image.fromarray(image).resize(size, Image.BILINEAR)) for image in small])
    fitted = np.pad(fitted, [(0, 0), (border, border), (0, 0), (0, 0)])
    matcher = onnx(bench, linear_model(WEIGHTS, (1, 10, 6, 3)), mean=100, std=50, resize=resize)
    check_cosines(bench, matcher, small, (fitted - 100.0) / 50, WEIGHTS, tolerance=0.01)


@pytest.mark.parametrize(
    "model, options, words",
    [
        ({}, {}, "set `preset`"),
        ({}, {"mean": 127.5}, "both `mean` and `std`"),
        ({}, {"preset": "arcface", "std": 128}, "`preset` sets `std`"),
        ({}, {"preset": "arcface", "size": 128}, "has a width of 6"),
        ({}, {"mean": 0, "std": 1, "channels": "grey"}, "has three channels"),
        ({}, {"preset": "arcface", "output": "z"}, "has no output `z`"),
        ({"outputs": ("y", "flat")}, {"preset": "arcface"}, "`y` (1 x 16), `flat` (1 x 180)"),
        ({"shape": (1, 3, None, None)}, {"preset": "arcface"}, "set `size`"),
        ({"shape": (1, 3, None, None)}, {"preset": "arcface", "size": 8}, "does not run on an image of this size"),
        ({"shape": (1, 180)}, {"preset": "arcface"}, "not a batch of images"),
        ({"weights": WEIGHTS[:, :1]}, {"preset": "arcface"}, "not an embedding"),
        ({"subtracts": True}, {"preset": "arcface"}, "scales its pixels itself"),
        ({}, {"preset": "arcface", "model": "a.png"}, "cannot load `"),
        ({}, {"preset": "arcface", "runtime": "a.png"}, "cannot load ONNX Runtime"),
    ],
)
def test_nothing_is_guessed(bench, model, options, words):
    matcher = onnx(bench, linear_model(**{"weights": WEIGHTS, "shape": (1, 3, 10, 6)} | model))
    matcher["options"] |= options
    files = {name: encoded(IMAGES[0], "PNG") for name in ("a.png", "b.png")}
    assert words in scores_of(bench, matcher, files, [list(files)], status=2)[0].stderr
