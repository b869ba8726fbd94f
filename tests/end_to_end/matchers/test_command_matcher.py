"""Two programs as a matcher, against the brute force of matchers.Study."""

import signal

import numpy as np
import pytest
from harness import write_csv
from matchers import Study, eventually, failures, is_running
from PIL import Image

EXTRACT = """
echo extract $$ "$1" $(stat -c %a "${1%/*}") >> journal
read -r value < "$1"
case $value in *!) FAULT;; esac
echo "${value%!}" > "$2"
"""
COMPARE = """
BEGIN {
  getline probe < ARGV[1]
  if (!listed) { getline other < ARGV[2]; score(other) }
  while (listed && (getline file < ARGV[2]) > 0) { getline other < file; score(other) }
}
function score(other) { printf "%.17g\\n", OFFSET - (probe > other ? probe - other : other - probe) }
"""


def script(bench, name, text):
    (bench.folder / name).write_text("#!/bin/sh\n" + text)
    (bench.folder / name).chmod(0o755)


def programs(bench, fault=":", offset=0, listed=True, **options):
    (bench.folder / "tmp dir").mkdir(exist_ok=True)
    bench.environment["TMPDIR"] = str(bench.folder / "tmp dir")
    script(bench, "my extract", EXTRACT.replace("FAULT", fault))
    (bench.folder / "match.awk").write_text(COMPARE.replace("OFFSET", str(offset)))
    compare = f"awk -v listed={int(listed)} -f match.awk {{probe}} {{reference{'s' * listed}}}"
    return {
        "matcher": "command",
        "options": {"extract": "'./my extract' {sample} {template}", "compare": compare} | options,
    }


def left_behind(bench):
    return list((bench.folder / "tmp dir").iterdir())


@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.parametrize("listed", [False, True])
def test_scores_are_the_programs_and_files_are_private(bench, listed, isolation):
    study = Study(bench, 45 if listed else 18)
    study.check(study.run(programs(bench, listed=listed) | {"isolation": isolation}))
    assert {(entry[-2].rsplit("/")[-1], entry[-1]) for entry in study.entries()} == {("sample", "700")}
    assert not left_behind(bench)


def test_a_list_of_pairs(bench):
    study = Study(bench, 24)
    pairs = [(a, b) for a in range(24) for b in range(a) if a // 3 == b // 3 or (a + b) % 3 == 0]
    write_csv(bench.folder / "pairs.csv", ["probe_id", "reference_id"], [(f"n{a}", f"n{b}") for a, b in pairs])
    study.check(study.run(programs(bench), pairs={"list": "pairs.csv"}), pairs=pairs)


FAULTS = {
    "echo no finger >&2; exit 1": "refused: `./my extract` exited with status 1 after printing: no finger",
    "exit 0": "did not write {template}",
    "kill -SEGV $$": "failed: `./my extract` crashed with signal 11",
    "absent-program; exit": "failed: `./my extract` exited with status 127",
    "sleep 100": "limit of 0.5 s",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_costs_its_sample_and_leaves_no_file(bench, fault):
    study = Study(bench, 18, (4,))
    run = study.run(programs(bench, fault) | {"limits": {"extract": "500ms" if "sleep" in fault else "60s"}})
    study.check(run, lambda a, b: 4 in (a, b))
    assert FAULTS[fault] in failures(run)["n4", ""] and not left_behind(bench)


def test_a_killed_run_leaves_no_file_and_no_process(bench):
    study = Study(bench, 12, range(12))
    host = study.launch(programs(bench, "sleep 100"))
    eventually(study.entries)
    host.send_signal(signal.SIGKILL)
    host.wait()
    eventually(lambda: not left_behind(bench) and not any(is_running(entry[1]) for entry in study.entries()))


def test_the_cache_notices_a_changed_script(bench):
    study = Study(bench, 12)
    for offset, extracted in [(0, 12), (0, 0), (1, 12)]:
        study.check(study.run(programs(bench, offset=offset)), offset=offset)
        assert study.calls()["extract"] == extracted


def test_a_suffix_a_role_and_a_configuration(bench):
    study = Study(bench, 12, ())
    script(
        bench,
        "x",
        'awk -v role=$3 \'{ getline shift < "\'"$4"\'"; print $1 + (role == "probe") * shift }\' "$1" > "$2.xyt"',
    )
    (bench.folder / "shift").write_text("100")
    script(bench, "m", 'cat "$1" "$2" | awk \'{ x[NR] = $1 } END { d = x[1] - 100 - x[2]; print d < 0 ? d : -d }\'')
    matcher = programs(
        bench, extract="./x {sample} {template} {role} {config}", compare="./m {probe} {reference}", config="shift"
    )
    assert "set `suffix` to one that it wrote: .xyt" in study.run(matcher, status=3).stderr
    matcher["options"]["suffix"] = ".xyt"
    study.check(study.run(matcher))


@pytest.mark.parametrize("convert, suffix", [("png", "png"), ("grey_png", "png"), ("pgm", "pgm"), (None, "bmp")])
def test_images_are_converted_and_may_be_their_own_templates(bench, convert, suffix):
    study = Study(bench, 6, ())
    pixels = np.random.default_rng(1).integers(0, 256, (5, 7), np.uint8)
    for i in range(6):
        Image.fromarray(pixels).convert("RGB").save(study.file(i), "BMP")
    script(bench, "m", 'cp "$1" "seen-${1##*/}"; echo 1')
    options = {"compare": "./m {probe} {reference}"} | ({"convert": convert} if convert else {})
    study.run({"matcher": "command", "options": options}, "--threads", 1)
    seen = Image.open(bench.folder / f"seen-probe.{suffix}")
    assert seen.mode == ("L" if convert in ("grey_png", "pgm") else "RGB")
    assert np.array_equal(seen.convert("L"), pixels)


@pytest.mark.parametrize(
    "compare, status, words",
    [
        ("match {probe} {reference}", 2, "cannot find the program `match`"),
        ("match.awk {probe} {reference}", 2, "make the file executable"),
        ("cat {probe} {reference} | tail -1", 2, "without a shell"),
        ("cat {probe} {refrence}", 2, "{reference} and {references}"),
        ("cat '{probe} {reference}", 2, "never closed"),
        ("echo 0.5 {probe} {reference}", 3, "must print one number and nothing else"),
        ("printf '0,5%.0s%.0s' {probe} {reference}", 3, "printed `0,5`"),
        ("echo '$(touch run-by-a-shell)' {probe} {reference}", 3, "$(touch run-by-a-shell)"),
    ],
)
def test_mistakes_are_explained(bench, compare, status, words):
    assert words in Study(bench, 12).run(programs(bench, compare=compare), status=status).stderr
    assert not (bench.folder / "run-by-a-shell").exists()


def test_check_plugin(bench):
    study = Study(bench, 6)
    options = [f"--option={name}={value}" for name, value in programs(bench)["options"].items()]
    samples = [f"--sample={study.file(i)}" for i in range(3)]
    assert "0 failed, 0 skipped" in bench.command("check-plugin", "command", *options, *samples).stdout
