"""The experiment file: what it may hold, and how its mistakes are shown."""

import json
import resource
import shutil

import jsonschema
import pytest
import yaml
from harness import CASES, write_csv

SURPRISES = CASES / "yaml-surprises"
SYSTEMS = "systems:\n  a: {scores: a.csv}\n"
FNMR = "metrics:\n  m: {metric: fnmr_at_fmr, options: {fmr: %s}}\n"
LABELS = ["NO", "NA", "y", "off", "NULL", "007", "08", "7"]


@pytest.fixture(autouse=True)
def scores(bench):
    rows = [(label, mated, mated + i / 10) for label in LABELS for mated in (0, 1) for i in range(5)]
    write_csv(bench.folder / "a.csv", ["group", "mated", "score"], rows)


def refusal(bench, experiment, *flags):
    run = bench.run(experiment, *flags, status=2)
    assert not run.out.exists()
    return run.stderr


def resolved(run):
    return yaml.load((run.out / "experiment.yaml").read_text(), yaml.BaseLoader)


@pytest.mark.parametrize(("name", "line", "words"), [
    ("duplicate-key", 3, "`fmr` was already set on line 1"),
    ("two-documents", 2, "a second document"),
    ("open-quote", 1, "this quote is never closed"),
    ("misspelt-key", 1, "unknown key `polarty`"),
    ("self-alias", 1, "this alias refers to itself"),
])
def test_surprises_that_need_no_real_keys(bench, name, line, words):
    message = refusal(bench, SURPRISES / f"{name}.yaml")
    assert words in message
    assert f"{name}.yaml:{line}:" in message


def test_a_byte_order_mark_is_not_part_of_the_first_key(bench):
    assert bench.run((SURPRISES / "byte-order-mark.yaml").read_text() + SYSTEMS).results["seed"] in (1, "1")


def test_merge_keys_are_merged_and_yield_to_own_keys(bench):
    run = bench.run("systems:\n  a: &base {scores: a.csv, failure: 0}\n  b:\n    <<: *base\n    failure: 1\n")
    assert [run.metrics.value(system, "all", "counts", "failed_mated") for system in "ab"] == [0, 8]


def test_a_single_value_is_a_list_of_one(bench):
    assert bench.run(SYSTEMS + "cohorts: group\n").metrics.value("a", "group=NO", "counts", "mated") == 5


@pytest.mark.parametrize(("typed", "meant"), [("010", 10), ("1e6", 1000000), ("18446744073709551615", 2**64 - 1)])
def test_integers_are_decimal(bench, typed, meant):
    assert int(bench.run(f"seed: {typed}\n" + SYSTEMS).results["seed"]) == meant


def test_labels_stay_as_written_even_in_the_resolved_file(bench):
    run = bench.run(SYSTEMS + "cohorts: [group]\npairs: {where: {group: [NO, NA, y, off, 'NULL', 007, 08]}}\n")
    assert {key[1] for key, row in run.metrics.items() if key[2:] == ("counts", "mated") and row["value"]} == {
        "all", *(f"group={label}" for label in LABELS[:-1])}
    assert bench.run(run.out / "experiment.yaml", out="again").metrics == run.metrics


def test_every_bad_rate_is_reported_at_once(bench):
    rates = yaml.load((SURPRISES / "bad-targets.yaml").read_text(), yaml.BaseLoader)["fmr"]
    lines = [f"  m{i}: {{metric: fnmr_at_fmr, options: {{fmr: {rate}}}}}\n" for i, rate in enumerate(rates)]
    message = refusal(bench, "metrics:\n" + "".join(lines) + SYSTEMS)
    assert message.count("is not a rate from 0 to 1") == 3
    assert all(f"study.yaml:{line}:" in message for line in (2, 3, 4))


def test_a_mistake_shows_file_line_text_and_a_suggestion(bench):
    bench.write("systems:\n  west_8: {scores: a.csv}\n  é: {fusion: sum, of: [west_9]}\n")
    assert bench.command("run", "study.yaml", status=2).stderr == (
        "error: `west_9` is not a system\n"
        "  --> study.yaml:3:26\n"
        "   |   é: {fusion: sum, of: [west_9]}\n"
        "   |                         ^^^^^^\n"
        "  help: did you mean `west_8`?\n")


@pytest.mark.parametrize(("text", "line", "words"), [
    ("systems:\n  a:\n    scores:\n\nseed: 1\n", 3, "`scores` has no value"),
    (SYSTEMS + "pairs: {where: {group: [NO, NULL]}}", 3, "need quotes"),
    ("systems:\n  a: {scores: a.csv, distanse: true}", 2, "did you mean `distance`?"),
    ("systems:\n  a: {score: a.csv}", 2, "did you mean `scores`?"),
    ("systems:\n  a: {scores:a.csv}", 2, "a space after the colon"),
    ("systems:\n  a: {distance: true}", 2, "`a` needs `scores`"),
    ("systems:\n  a: a.csv", 2, "must be a map"),
    ("systems:\n  a: {scores: a.cvs}", 2, "did you mean `a.csv`?"),
    ("systems:\n  a: {scores: a.csv, distance: maybe}", 2, "`true` or `false`"),
    ("systems:\n  a: {scores: '${NOT_SET_ANYWHERE}/a.csv'}", 2, "`NOT_SET_ANYWHERE` is not set"),
    ("systems:\n  a: {scores: ${HOME}/a.csv}", 2, "needs quotes"),
    ("systems:\n\ta: {scores: a.csv}", 2, "indented with a tab"),
    ("seed: 1\ntitle:\u00a0x\n" + SYSTEMS, 2, "no-break space"),
    ("```yaml\n" + SYSTEMS + "```\n", 1, "Markdown fence"),
    ('title: "one\nseed: "2"\n' + SYSTEMS, 1, "never closed"),
    ("title: !secret x\n" + SYSTEMS, 1, "tags are not supported"),
    ("seed: -1\n" + SYSTEMS, 1, "whole number of at least 0"),
    ("seed: 1.5\n" + SYSTEMS, 1, "whole number"),
    (SYSTEMS + "  f: {fusion: sum, of: [a, g]}\n  g: {fusion: sum, of: [f]}", 4, "fused from itself"),
    (SYSTEMS + "  f: {fusion: sum, of: [a, a]}", 3, "listed twice"),
    (SYSTEMS + "  f: {fusion: summ, of: [a]}", 3, "did you mean `sum`?"),
    (SYSTEMS + "  f: {fusion: sum, of: [a], options: {normalize: median}}", 3, "`median_mad`"),
    (SYSTEMS + "  e: {matcher: embeddings, options: {file: a.csv}}", 3, "no samples"),
    (SYSTEMS + "metrics:\n  m: {metric: fnmr_at_fmr}", 4, "needs `fmr`"),
    (SYSTEMS + "metrics:\n  m: {metric: fnmr_at_fmr, options: {far: 0.1}}", 4, "did you mean `fmr`?"),
    (SYSTEMS + FNMR % "[0.1, 0.2]", 4, "must be a rate"),
    (SYSTEMS + FNMR % "0,5", 4, "unknown key `5`"),
    (SYSTEMS + "metrics:\n  m: {metric: auc, threshold_from: development}", 4, "no development pairs"),
    (SYSTEMS + "metrics:\n  counts: {metric: auc}", 4, "matchbench's own"),
    (SYSTEMS + "intervals: {level: 95}", 3, "from 0.5 to 0.9999"),
    (SYSTEMS + "pairs: {probe: {age: {min: 5, max: 4}}}", 3, "`min` is above `max`"),
    (SYSTEMS + "pairs: {probe: {age: []}}", 3, "at least 1"),
    (SYSTEMS + "bands: {b: {of: age, edges: [30, 18]}}", 3, "must rise"),
    (SYSTEMS + "cohorts: [group, [group]]", 3, "listed twice"),
    (SYSTEMS + "development: {share: 1}", 3, "but not all"),
])
def test_mistakes_are_named_before_any_work(bench, text, line, words):
    message = refusal(bench, text)
    assert words in message
    assert f"study.yaml:{line}:" in message


@pytest.mark.parametrize(("text", "words"), [
    ("", "not an experiment"), ("a,b\n1,2\n", "matchbench eval"), ("seed: 1\n", "nothing to evaluate"),
    (SYSTEMS + "\4cohorts: [group]", "not a text file")])
def test_files_that_are_no_experiment(bench, text, words):
    assert words in refusal(bench, text)


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}, *a{i - 1}]\n" for i in range(1, 30))
PAST_LIMITS = {
    "size": ("#" * 2**21, "at most 1 MiB"),
    "flow nesting": ("a: " + "[" * 1_000_000, "nested more than 32 deep"),
    "block nesting": ("- " * 500_000, "nested more than 32 deep"),
    "aliases": (LAUGHS, "more than 100,000 keys and values"),
    "long aliases": ("a: &a " + "x" * 500_000 + "\nb: [" + "*a," * 50_000 + "]", "8 MiB with its aliases"),
    "values": ("a: [" + "1," * 500_000 + "]", "more than 100,000 keys and values"),
    "replicates": (SYSTEMS + "intervals: {replicates: 1e9}", "from 10 to 100000"),
    "groupings": (SYSTEMS + f"cohorts: {list(range(65))}", "at most 64"),
    "systems": ("systems:\n" + "".join(f" s{i}: {{scores: a.csv}}\n" for i in range(1001)), "at most 1000"),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_files_past_a_limit_are_refused_in_little_time_and_memory(bench, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))

    text, words = PAST_LIMITS[limit]
    assert words in bench.command("run", bench.write(text), status=2, preexec_fn=cap).stderr


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\r\n"), ("utf-8", "\r"), ("utf-16", "\r\n")])
def test_any_line_end_and_unicode_encoding(bench, encoding, line_end):
    file = bench.folder / "saved.yaml"
    file.write_bytes(('title: "Zoë,\n  again"\n' + SYSTEMS).replace("\n", line_end).encode(encoding))
    assert bench.run(file).results["title"] == "Zoë, again"


def test_text_in_another_encoding_is_refused_but_a_comment_is_not(bench):
    file = bench.folder / "saved.yaml"
    file.write_bytes((SYSTEMS + "# Zoë\ntitle: Zoë\n").encode("latin-1"))
    assert "not UTF-8\n  --> " + f"{file}:4" in refusal(bench, file)


def test_paths_are_relative_to_the_file_and_the_resolved_file_runs_anywhere(bench):
    folder = bench.folder / "it's ${here}: #1"
    folder.mkdir()
    shutil.move(bench.folder / "a.csv", folder)
    bench.environment["STEM"] = "a"
    run = bench.run(bench.write("systems:\n  a: {scores: '${STEM}.csv'}\n", folder / "study.yaml"))
    del bench.environment["STEM"]
    assert run.metrics.value("a", "all", "counts", "mated") == 40
    assert bench.run(run.out / "experiment.yaml", out="again").metrics == run.metrics


def test_set_changes_adds_and_removes_keys(bench):
    text = SYSTEMS + "  b: {scores: a.csv}\nintervals: none\ncohorts: [x]\n" + FNMR.replace(" m:", " at_0.1:") % 0.1
    settings = ["metrics.at_0.1.options.fmr=0.5", "systems.b=null", "intervals.replicates=20", "cohorts.0=group",
                "metrics.area={metric: auc}", "title=a=b"]
    run = bench.run(text, *(f"--set={setting}" for setting in settings))
    assert resolved(run) == {
        "systems": {"a": {"scores": str(bench.folder / "a.csv")}}, "intervals": {"replicates": "20"},
        "cohorts": ["group"], "title": "a=b",
        "metrics": {"at_0.1": {"metric": "fnmr_at_fmr", "options": {"fmr": "0.5"}}, "area": {"metric": "auc"}}}
    assert run.metrics.value("a", "all", "at_0.1", "false_matches") == 16


@pytest.mark.parametrize(("setting", "words"), [
    ("seed", "KEY.PATH=VALUE"), ("seed=", "KEY.PATH=VALUE"), ("=1", "KEY.PATH=VALUE"),
    ("sed=1", "did you mean `seed`?"), ("seed=x", "whole number"), ("title=null", "no `title` to remove")])
def test_a_bad_set_is_blamed_on_the_flag(bench, setting, words):
    message = refusal(bench, SYSTEMS, "--set", setting)
    assert words in message
    assert "--> --set" in message


@pytest.mark.parametrize(("text", "valid"), [
    (SYSTEMS + FNMR % "1e-3" + "cohorts: [group, [group]]\nintervals: none\n", True),
    (SYSTEMS + "  v: {matcher: a_vendors_own, options: {any: 1}, limits: {extract: 10s}}\n", True),
    (SYSTEMS + FNMR % "5", False),
    (SYSTEMS + "metrics: {m: {metric: fnmr_at_fmr}}", False),
    (SYSTEMS + "metrics: {m: {metric: auc, options: {fmr: 0.1}}}", False),
    (SYSTEMS + "cohort: [group]", False),
    ("systems: {a: {scores: a.csv, fusion: sum}}", False),
])
def test_the_schema_knows_the_keys_and_the_plugins_options(bench, text, valid):
    schema = json.loads(bench.command("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    assert jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text)) == valid
