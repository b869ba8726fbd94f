"""Runs the manual. A page's fenced blocks are taken in order, in one scratch folder.

- A `yaml` block must be valid as top-level keys of an experiment.
- An `sh` block is run by bash and must succeed. `matchbench` is on the path, and the folder starts with the
  checkout's `configs`, `examples` and `tools`, a `build`, a `scores.csv` (ids, subjects, `race`, `sex`, `score`)
  and a `study.yaml` that reads it.
- `<!-- file: NAME -->` on the line before any block writes it to that file.
- `<!-- not run: REASON -->` before an `sh` block is for commands that need what a test does not have. Their
  command and flags must still exist.
"""

import json
import os
import random
import re
import shutil
import subprocess

import jsonschema
import pytest
import yaml
from harness import BUILD, PROGRAM, ROOT, write_csv

PAGES = sorted([*ROOT.glob("*.md"), *(page for top in ("docs", "examples") for page in (ROOT / top).rglob("*.md"))])
BLOCK = re.compile(r"^(?:<!-- (file|not run): ([^\n]+) -->\n+)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def furnish(bench):
    draw = random.Random(1)
    rows = []
    for a in range(40):
        for b in range(40):
            sides = [(f"{role}{s}", f"s{s}", "ab"[s % 2], "fm"[s // 2 % 2]) for role, s in (("p", a), ("r", b))]
            rows.append([*sides[0], *sides[1], draw.gauss(3 * (a == b), 1)])
    header = [f"{side}_{name}" for side in ("probe", "reference") for name in ("id", "subject", "race", "sex")]
    write_csv(bench.folder / "scores.csv", [*header, "score"], rows)
    bench.write("systems: {a: {scores: scores.csv}}\ncohorts: [race]\n")
    for name in ("configs", "examples"):
        shutil.copytree(ROOT / name, bench.folder / name)
    (bench.folder / "tools").symlink_to(ROOT / "tools")
    (bench.folder / "build").mkdir()
    (bench.folder / "build" / "bin").symlink_to(PROGRAM.parent)
    (bench.folder / "build" / "python").symlink_to(BUILD / "python")
    return bench.environment | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": str(BUILD)}


def check_flags(bench, commands):
    for command, rest in re.findall(r"\bmatchbench ([a-z][a-z-]+)([^#|;&\n]*)", commands.replace("\\\n", " ")):
        known = re.findall(r"--[a-z-]+", bench.command(command, "--help").stdout)
        assert set(re.findall(r" (--[a-z-]+)", rest)) <= set(known)


@every_page
def test_the_commands_run_and_the_yaml_is_valid(bench, page):
    environment = furnish(bench)
    validator = jsonschema.Draft7Validator(json.loads(bench.command("schema").stdout))
    script = ""
    for mark, name, language, text in BLOCK.findall(page.read_text()):
        assert language not in ("bash", "shell", "console", "yml"), "mark blocks `sh` or `yaml`"
        if language == "yaml":
            validator.validate(yaml.safe_load(text))
        if mark == "file":
            script += f"mkdir -p \"$(dirname '{name}')\"; cat > '{name}' <<'END_OF_BLOCK'\n{text}END_OF_BLOCK\n"
        elif language == "sh" and mark:
            check_flags(bench, text)
        elif language == "sh":
            assert not re.search(r"\bsudo\b|tools/(test|lint)|\.ci/run|git clone", text), "mark this block `not run`"
            script += text
    process = subprocess.run(["bash", "-exo", "pipefail", "-c", script], cwd=bench.folder, env=environment,
                             stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr[-3000:]


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
