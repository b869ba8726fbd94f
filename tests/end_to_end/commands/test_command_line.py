"""Usage, help and exit statuses."""

import os
import pty
import re
import subprocess

import pytest
from harness import PROGRAM, write_csv

COMMANDS = ["run", "eval", "plan", "report", "plugins", "new-plugin", "check-plugin", "submit", "schema",
            "cache", "forget", "completion"]


@pytest.fixture
def study(bench):
    write_csv(bench.folder / "a.csv", ["mated", "score"], [(i % 2, i % 2 + i / 100) for i in range(40)])
    return bench.write("systems: {a: {scores: a.csv}}")


def test_help_lists_the_commands(bench):
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", bench.command("--help").stdout, re.MULTILINE)
    assert sorted(listed) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_examples_that_use_its_own_flags(bench, command):
    usage, examples = bench.command(command, "--help").stdout.split("Examples:")
    assert f"matchbench {command}" in examples
    for line in re.findall(rf"matchbench {command} .*", examples):
        assert set(re.findall(r"--[a-z-]+", line)) <= set(re.findall(r"--[a-z-]+", usage))


@pytest.mark.parametrize(("arguments", "words"), [
    ("", "Usage"),
    ("rnu study.yaml", "`rnu` is not a command"),
    ("study.yaml", "put `run` before"),
    ("run", "EXPERIMENT is required"),
    ("run absent.yaml", "No such file"),
    ("run .", "Is a directory"),
    ("run study.yaml other.yaml", "does not take `other.yaml`"),
    ("run study.yaml --thread 2", "did you mean `--threads`?"),
    ("run study.yaml --threads 0", "from 1 to 1024"),
    ("run study.yaml --memory 4", "such as `512MiB`"),
    ("run study.yaml --shard 4/4", "not a shard"),
    ("run study.yaml --shard 1", "not a shard"),
    ("run study.yaml --out", "--out"),
    ("completion fish", "choose `bash` or `zsh`"),
    ("plugins acu", "`acu` is not a plugin"),
])
def test_bad_usage_has_status_2_and_writes_nothing(bench, study, arguments, words):
    run = bench.command(*arguments.split(), status=2, out="results")
    assert words in run.stderr
    assert run.stdout == ""
    assert not run.out.exists()


def test_an_error_is_wrapped_only_on_a_terminal(bench):
    arguments = ["eval", "--no-such-flag"]
    piped = bench.command(*arguments, status=2).stderr
    terminal, its_end = pty.openpty()
    subprocess.run([PROGRAM, *arguments], stderr=its_end)
    os.close(its_end)
    shown = os.read(terminal, 4096).decode()
    os.close(terminal)
    assert shown.split() == piped.split()
    assert max(map(len, shown.splitlines())) <= 100 < max(map(len, piped.splitlines()))


def test_the_summary_goes_to_standard_output_and_the_log_to_standard_error(bench, study):
    run = bench.command("run", "--set", "intervals=none", study, "--no-report", out="results")
    assert run.metrics.value("a", "all", "auc", "auc") == 1
    assert "auc" in run.stdout.lower()
    assert "info:" in run.stderr
    quiet = bench.command("run", "--set", "intervals=none", study, "--no-report", "--quiet")
    assert quiet.stdout == run.stdout
    assert "info:" not in quiet.stderr


def test_output_that_cannot_be_written_has_status_1():
    with open("/dev/full", "w") as full:
        process = subprocess.run([PROGRAM, "plugins"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert process.returncode == 1
    assert "No space left" in process.stderr


def test_plugins_lists_all_four_kinds_and_describes_options(bench):
    listed = {tuple(line.split()[:2]) for line in bench.command("plugins").stdout.splitlines()}
    assert listed >= {("matcher", "embeddings"), ("fusion", "sum"), ("metric", "auc"), ("design", "stratified")}
    assert "fmr: a rate from 0 to 1 (required)" in bench.command("plugins", "fnmr_at_fmr").stdout


@pytest.mark.parametrize(("plugin", "line"), [
    ("eer", "eer: equal error rate"),
    ("fnmr_at_fmr", "fnmr: false non-match rate"),  # It has a required option.
    ("open_set", "fpir: false positive identification rate"),  # It needs one of two.
    ("target_fmr", "pairs_without_errors: "),
])
def test_a_plugin_is_described_with_its_outputs(bench, plugin, line):
    assert f"\n  {line}" in bench.command("plugins", plugin).stdout.split("Outputs:")[1]
