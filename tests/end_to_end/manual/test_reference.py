"""The generated pages are those that today's program gives."""

import re
import runpy
import subprocess

from harness import PROGRAM, ROOT
from images import needs_plugin


def test_every_flag_is_on_the_page_of_commands():
    page = (ROOT / "docs" / "reference" / "commands.md").read_text()
    sections = dict(re.findall(r"^## ([a-z-]+)\n(.*?)(?=^## |\Z)", page, re.MULTILINE | re.DOTALL))
    assert {"run", "eval"} <= sections.keys()
    for command, section in sections.items():
        text = subprocess.run([PROGRAM, command, "--help"], capture_output=True, text=True, check=True).stdout
        flags = set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
        assert flags <= set(re.findall(r"`(--[a-z-]+)", section)), command


def test_the_generated_pages_are_current():
    needs_plugin("onnx")
    needs_plugin("dlib_face")
    for path, text in runpy.run_path(str(ROOT / "tools" / "reference.py"))["pages"](PROGRAM).items():
        assert path.read_text() == text, "run tools/reference.py, and commit what it writes"
