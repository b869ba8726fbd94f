"""The generated pages are those that today's program gives."""

import runpy

from harness import PROGRAM, ROOT
from images import needs_plugin


def test_the_generated_pages_are_current():
    needs_plugin("onnx")
    needs_plugin("dlib_face")
    for path, text in runpy.run_path(str(ROOT / "tools" / "reference.py"))["pages"](PROGRAM).items():
        assert path.read_text() == text, "run tools/reference.py, and commit what it writes"
