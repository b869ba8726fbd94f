"""Every format decodes to the pixels that were saved. `command` with `convert` shows what a matcher is given."""

import io

import numpy as np
import pytest
from images import encoded, scores_of
from PIL import Image, ImageOps

DRAW = np.random.default_rng(5)
RGB = DRAW.integers(0, 256, (34, 45, 3), np.uint8)
GREY = RGB[..., 0]


def decoded(bench, files, convert="png"):
    """The comparer keeps its probe under a checksum, which it prints as the score."""
    (bench.folder / "seen").mkdir(exist_ok=True)
    (bench.folder / "keep").write_text('#!/bin/sh\nn=$(cksum < "$1" | cut -d" " -f1); cp "$1" seen/$n; echo $n')
    (bench.folder / "keep").chmod(0o755)
    matcher = {"matcher": "command", "options": {"compare": "./keep {probe} {reference}", "convert": convert}}
    first = {"first.png": encoded(GREY[:2], "PNG")}
    _, scores = scores_of(bench, matcher | {"distance": False}, first | files, [(name, "first.png") for name in files])
    return {name: np.asarray(Image.open(bench.folder / "seen" / str(int(score)))) for name, score in zip(files, scores)}


def check(bench, cases):
    seen = decoded(bench, {name: content for name, (content, _) in cases.items()})
    assert [name for name, (_, pixels) in cases.items() if not np.array_equal(seen[name], pixels)] == []


def test_lossless_formats(bench):
    cases = {}
    kinds = {
        "bmp": ("BMP", {}),
        "pnm": ("PPM", {}),
        "tif": ("TIFF", {}),
        "jp2": ("JPEG2000", {}),
        "j2k": ("JPEG2000", {"no_jp2": True}),
        "lzw.tif": ("TIFF", {"compression": "tiff_lzw"}),
    }
    for suffix, (kind, options) in kinds.items():
        for name, pixels in {"grey": GREY, "rgb": RGB}.items():
            cases[f"{name}.{suffix}"] = encoded(pixels, kind, **options), pixels
    palette, ink = Image.fromarray(RGB).quantize(16), Image.fromarray(GREY > 128)
    deep = Image.fromarray(GREY.astype(np.uint16) * 257)
    for suffix, kind in {"bmp": "BMP", "tif": "TIFF"}.items():
        cases[f"palette.{suffix}"] = encoded(palette, kind), palette.convert("RGB")
        cases[f"ink.{suffix}"] = encoded(ink, kind), ink.convert("L")
    for suffix, kind in {"png": "PNG", "tif": "TIFF", "jp2": "JPEG2000"}.items():
        cases[f"deep.{suffix}"] = encoded(deep, kind), GREY
    downwards = bytearray(encoded(GREY[::-1], "BMP"))
    downwards[22:26] = np.int32(-len(GREY)).tobytes()
    check(bench, cases | {"downwards.bmp": (bytes(downwards), GREY)})


@pytest.mark.parametrize("white", [1, 15, 100, 255, 1023, 65535])
def test_a_pgm_is_scaled_by_its_maximum(bench, white):
    values = np.linspace(0, white, 60).astype(">u2" if white > 255 else "u1").reshape(6, 10)
    file = b"P5\n# 1 2 3\n10 6 %d\n" % white + values.tobytes()
    check(bench, {"a.pgm": (file, np.floor(values * 255.0 / white + 0.5))})


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_an_image_is_turned_upright(bench, kind):
    stored = np.kron(DRAW.integers(0, 256, (2, 3)), np.ones((8, 8)))
    cases = {}
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x112] = orientation
        shown = ImageOps.exif_transpose(Image.open(io.BytesIO(encoded(stored, "PNG", exif=exif))))
        options = {"JPEG": {"exif": exif, "quality": 100}, "PNG": {"exif": exif}, "TIFF": {"tiffinfo": dict(exif)}}
        cases[f"{orientation}.{kind}"] = encoded(stored, kind, **options[kind]), shown
    assert len({np.asarray(shown).tobytes() for _, shown in cases.values()}) == 8
    check(bench, cases)


def test_grey_is_the_same_from_every_format(bench):
    seen = decoded(
        bench, {f"a.{kind}": encoded(RGB, kind) for kind in ("PNG", "BMP", "PPM", "TIFF", "JPEG2000")}, "pgm"
    )
    assert len({pixels.tobytes() for pixels in seen.values()}) == 1
    assert np.abs(seen["a.PNG"].astype(int) - Image.fromarray(RGB).convert("L")).max() <= 1
