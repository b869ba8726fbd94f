"""`pip install`, under whichever Python runs the tests."""

import os
import subprocess
import sys

from harness import BUILD, ROOT

SCRIPT = """
import matchbench as mb
results = mb.evaluate(embeddings=[[1, 0], [1, 0.1], [0, 1], [0.1, 1]], subjects=list("aabb"))
results.save("results")
print(results.value("auc.auc"), mb.__file__)
"""


def output(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    process = subprocess.run(
        command, capture_output=True, text=True, env=environment | {"MATCHBENCH_BUILD": str(BUILD)}
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def test_it_installs_with_its_command_and_plugins(tmp_path):
    output(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    output("env/bin/python", "-m", "pip", "install", "--no-index", ROOT)
    auc, file = output("env/bin/python", "-c", SCRIPT).split()
    assert auc == "1.0" and file.startswith(str(tmp_path / "env"))
    assert "<svg" in (tmp_path / "results" / "report.html").read_text()
    assert "fnmr_at_fmr" in output("env/bin/matchbench", "plugins")
