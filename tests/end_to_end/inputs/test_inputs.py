"""Invented files in the shapes that people bring, each with its right figures or the cause that must be named."""

import pytest
from harness import ROOT, expected

INPUTS = ROOT / "tests" / "data" / "inputs"


@pytest.mark.parametrize("name", sorted(path.parent.name for path in INPUTS.glob("*/expected.json")))
def test_an_input_is_read_rightly_or_its_fault_is_named(bench, name):
    want = expected(INPUTS / name)
    command = [INPUTS / name / word if (INPUTS / name / word).is_file() else word for word in want["command"]]
    run = bench.command(*command, "--out", "out", "--no-report", status=2 if "refuses" in want else 0)
    if "refuses" in want:
        lines = run.stderr[run.stderr.index("error") :].splitlines()
        assert want["refuses"] in " ".join(line for line in lines if not line.lstrip().startswith(("|", "-->")))
        return
    assert want["figures"]
    metrics = run.metrics
    for figure in want["figures"]:
        key = (figure[part] for part in ("system", "cohort", "metric", "output"))
        assert metrics.value(*key) == pytest.approx(figure["value"], abs=1e-6)
    assert bench.run(run.out / "experiment.yaml", out="again").metrics == metrics
