"""Follows a page of the manual as a reader would: its fenced blocks in order, in one folder.

The folder starts with the tutorial's files and the checkout's `configs`, `examples`, `tools` and `build`.

- An `sh` or `python` block is run, and must succeed.
- A `text` block straight after one is what it prints. A line `...` at its start or end stands for further output.
  With UPDATE_MANUAL set, the page is rewritten to show as many findings, or other lines, of the real output.
- `<!-- file: NAME -->` before a block saves it under that name instead.
- `<!-- not run: REASON -->` before an `sh` block is for commands that need what a test does not have. Their flags
  must still exist.
- `<!-- needs: NAMES -->` anywhere brings public data into the folder.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from harness import BUILD, PROGRAM, ROOT, real_data

PAGES = sorted([*ROOT.glob("*.md"), *(page for top in ("docs", "examples") for page in (ROOT / top).rglob("*.md"))])
BLOCK = re.compile(r"^(?:<!-- (?P<mark>file|not run): (?P<name>[^\n]+) -->\n+)?"
                   r"```(?P<language>\w*)\n(?P<text>.*?)^```$"
                   r"(?:\n\n```text\n(?P<shown>.*?)^```$)?", re.MULTILINE | re.DOTALL)
PUBLIC = {"orl": "orl-faces", "MobileFaceNet.onnx": "mobilefacenet/MobileFaceNet.onnx", "bssr1": "bssr1"}
# The arrays that the README's reader is taken to have.
README_ARRAYS = """import numpy
vectors = numpy.load("alpha.npy")
people, age = numpy.loadtxt("samples.csv", str, delimiter=",", skiprows=1, usecols=(1, 2), unpack=True)
"""


def furnish(bench, text):
    """Returns the reader's environment."""
    for name in " ".join(re.findall(r"<!-- needs: (.*) -->", text)).split():
        (bench.folder / name).symlink_to(real_data(PUBLIC[name]))
    for name in ("configs", "examples"):
        shutil.copytree(ROOT / name, bench.folder / name)
    (bench.folder / "tools").symlink_to(ROOT / "tools")
    (bench.folder / "build").mkdir()
    (bench.folder / "build" / "bin").symlink_to(PROGRAM.parent)
    if re.search(r"alpha\.|volunteers\.csv|^import matchbench", text, re.MULTILINE):
        subprocess.run([sys.executable, "examples/tutorial/simulate.py"], cwd=bench.folder, check=True)
    return bench.environment | {"PATH": f"{PROGRAM.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
                                "PYTHONPATH": str(BUILD / "python"), "CMAKE_PREFIX_PATH": str(BUILD)}


def check_flags(bench, commands):
    for command, rest in re.findall(r"\bmatchbench ([a-z][a-z-]+)([^#|;&\n]*)", commands.replace("\\\n", " ")):
        known = re.findall(r"--[a-z-]+", bench.command(command, "--help").stdout)
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= set(known)


def entries(text):
    """Its lines, but a finding is one entry however it is wrapped."""
    return re.split(r"\n(?! {12}\S)", text.strip("\n"))


def excerpt(printed, shown):
    """As much of what was printed as the page shows."""
    kept, count = entries(printed), len(entries(shown)) - 1
    if shown.endswith("...\n"):
        kept = [*kept[:count], "..."]
    elif shown.startswith("...\n"):
        kept = ["...", *kept[-count:]]
    return "\n".join(kept) + "\n"


def follow(bench, page):
    text = page.read_text()
    environment = furnish(bench, text)

    def run(*command):
        process = subprocess.run(command, cwd=bench.folder, env=environment, stdin=subprocess.DEVNULL,
                                 capture_output=True, text=True)
        assert process.returncode == 0, f"{command[-1]}\n{process.stderr[-3000:]}"
        return process.stdout

    def with_real_output(block):
        assert block["language"] not in ("bash", "shell", "console", "yml"), "mark blocks `sh` or `yaml`"
        printed = None
        if block["mark"] == "file":
            (bench.folder / block["name"]).write_text(block["text"])
        elif block["mark"]:
            check_flags(bench, block["text"])
        elif block["language"] == "sh":
            assert not re.search(r"\bsudo\b|tools/(test|lint)|\.ci/run|git clone", block["text"]), "mark it `not run`"
            printed = run("bash", "-eo", "pipefail", "-c", block["text"])
        elif block["language"] == "python":
            printed = run(sys.executable, "-c", README_ARRAYS * (page == ROOT / "README.md") + block["text"])
        if block["shown"] is None:
            return block[0]
        assert printed is not None, "only a block that is run can show its output"
        return text[block.start() : block.start("shown")] + excerpt(printed, block["shown"]) + "```"

    real = BLOCK.sub(with_real_output, text)
    if os.environ.get("UPDATE_MANUAL"):
        page.write_text(real)
    else:
        assert text == real, "the page shows other output than the program's; UPDATE_MANUAL=1 rewrites it"
