"""Completion and the man page, in the programs that read them."""

import os
import pty
import re
import select
import subprocess

import pytest
from harness import PROGRAM

# Each shell, and what makes it complete.
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source <(matchbench completion bash)"),
    "zsh": (["zsh", "-f", "-i"], "autoload compinit; compinit -u -D; source <(matchbench completion zsh)"),
    "zsh, installed": (["zsh", "-f", "-i"],
                       "matchbench completion zsh > _matchbench; fpath+=($PWD); autoload compinit; compinit -u -D"),
}
COMPLETED = {
    "ev": "eval",
    "eval a.csv --subj": "eval a.csv --subject-from",
    "submit --sha": "submit --shards",
    "eval --labels per": "eval --labels per_side",
    "cache pr": "cache prune",
    "plugins fnmr_a": "plugins fnmr_at_fmr",
    "run my_": "run my_study.yaml",
    "eval --samples my_": "eval --samples my_study.yaml",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_completes_commands_flags_words_and_files(tmp_path, shell):
    command, setup = SHELLS[shell]
    (tmp_path / "my_study.yaml").touch()
    terminal, its_end = pty.openpty()
    environment = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "HOME": str(tmp_path), "TERM": "xterm"}
    process = subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end, cwd=tmp_path, env=environment,
                               start_new_session=True)
    typed = "".join(f"matchbench {start}\t\n" for start in COMPLETED)
    os.write(terminal, f'{setup}; matchbench() {{ echo "$@" >> ran; }}\n{typed}exit\n'.encode())
    os.close(its_end)
    try:
        while select.select([terminal], [], [], 120)[0] and os.read(terminal, 4096):
            pass
    except OSError:  # The shell has ended.
        pass
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
    assert (tmp_path / "ran").read_text().splitlines() == list(COMPLETED.values())


def test_the_man_page_has_all_of_the_help_and_draws_no_warning(bench):
    drawn = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou"], input=bench.command("man-page").stdout,
                           capture_output=True, text=True, check=True)
    assert drawn.stderr == ""
    page = "".join(drawn.stdout.split())
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", bench.command("--help").stdout, re.MULTILINE)
    assert "eval" in commands
    for command in commands:
        text = bench.command(command, "--help").stdout
        footer = re.sub(r"^- ", "•", text.partition("Options:")[2].partition("\n\n")[2], flags=re.MULTILINE)
        assert "".join(footer.replace("`", "").split()) in page
        assert all(flag in page for flag in re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))
