"""new-plugin, check-plugin and the examples, built against an installed copy as a vendor would."""

import bisect
import random
import shutil
import subprocess

import numpy as np
import pytest
from harness import BUILD, ROOT, Run, write_csv
from matchers import FAULTY, failures


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed") / "with space"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True)
    return folder


def build(source, folder, *flags):
    subprocess.run(["cmake", "-S", source, "-B", folder, "-G", "Ninja", *flags], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)


def example(bench, prefix, folder):
    source = shutil.copytree(ROOT / "examples" / "plugins" / folder, bench.folder / "source")
    build(source, bench.folder / "built", f"-DCMAKE_PREFIX_PATH={prefix}")
    (library,) = (bench.folder / "built").glob("*.so")
    assert "0 failed, 0 skipped" in bench.command("check-plugin", library).stdout
    return "--plugin-dir", "built"


def auc(mated, others):
    return np.mean(np.sign(np.subtract.outer(mated, others))) / 2 + 0.5


@pytest.mark.parametrize(
    ("kind", "table", "key", "value"),
    [
        ("matcher", "metrics", ("my-own_1", "all", "auc", "auc"), 1),
        ("fusion", "metrics", ("fused", "all", "auc", "auc"), 1),
        ("metric", "metrics", ("face", "all", "my-own_1", "rate"), 1),
        ("design", "designs", ("my-own_1", "all", "size"), 20 + 20 + 15),
    ],
)
def test_a_new_plugin_builds_passes_its_checks_and_runs(bench, prefix, kind, table, key, value):
    def installed(*arguments):
        process = subprocess.run(
            [prefix / "bin" / "matchbench", *arguments],
            cwd=bench.folder,
            env=bench.environment,
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return Run(process, bench.folder / "results")

    installed("new-plugin", kind, "my-own_1")
    build(bench.folder / "my-own_1", bench.folder / "built", "-DCMAKE_BUILD_TYPE=None")
    assert "0 failed, 0 skipped" in installed("check-plugin", "built/my-own_1.so").stdout
    run = installed("run", "my-own_1/study.yaml", "--plugin-dir", "built", "--no-report")
    assert getattr(run, table).value(*key) == value


def test_a_new_plugin_finds_its_librarys_dependency_and_sees_it_change(bench):
    def library(folder, name, source, *needed):
        (bench.folder / folder).mkdir(exist_ok=True)
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-Lsdk", *needed, "-o", f"{folder}/lib{name}.so"],
            input=source,
            text=True,
            check=True,
            cwd=bench.folder,
        )

    def measured():
        run = bench.run(bench.folder / "acme" / "study.yaml", "--plugin-dir", "built")
        return run.metrics.value("acme", "all", "auc", "auc")

    library("sdk", "inner", "int inner(void) { return 1; }")
    library("sdk", "outer", "int inner(void); int outer(void) { return inner(); }", "-linner")
    bench.command("new-plugin", "matcher", "acme")
    source, project = bench.folder / "acme" / "acme.cpp", bench.folder / "acme" / "CMakeLists.txt"
    source.write_text(
        'extern "C" int outer();\n' + source.read_text().replace("return overlap", "return outer() * overlap")
    )
    project.write_text(project.read_text() + f"target_link_libraries(plugin PRIVATE {bench.folder}/sdk/libouter.so)")
    build(bench.folder / "acme", bench.folder / "built", "-DCMAKE_BUILD_TYPE=None")
    assert measured() == 1
    library("sdk", "inner", "int inner(void) { return 0; }")
    assert measured() == 0.5
    library("built", "inner", "int inner(void) { return 1; }")
    assert measured() == 1


def test_new_plugin_overwrites_nothing_and_takes_only_plain_names(bench):
    bench.command("new-plugin", "matcher", "acme")
    (bench.folder / "acme" / "acme.cpp").write_text("mine")
    assert "already exists" in bench.command("new-plugin", "matcher", "acme", status=2).stderr
    assert (bench.folder / "acme" / "acme.cpp").read_text() == "mine"
    assert "did you mean `metric`" in bench.command("new-plugin", "metrics", "x", status=2).stderr
    assert "already a metric `auc`" in bench.command("new-plugin", "metric", "auc", status=2).stderr
    assert "cannot be a plugin's name" in bench.command("new-plugin", "metric", 'a"b', status=2).stderr


@pytest.mark.parametrize(("folder", "name"), [("matcher-c", "hamming"), ("matcher-cpp", "correlation")])
def test_the_example_matchers(bench, prefix, folder, name):
    draw = np.random.default_rng(1)
    bits = np.repeat(draw.random((8, 128)) < 0.5, 3, axis=0) ^ (draw.random((24, 128)) < 0.33)
    codes = np.packbits(bits, axis=1)
    for i, code in enumerate([*codes, codes[0][:0]]):
        (bench.folder / f"{i // 3}_{i:02}.code").write_bytes(code.tobytes())
    experiment = {"samples": {"files": "{subject}_{shot}.code"}, "systems": {"m": {"matcher": name}}}
    run = bench.run(experiment, *example(bench, prefix, folder))
    scores = -(bits[:, None] ^ bits).sum(axis=2) if name == "hamming" else np.corrcoef(codes)
    a, b = np.triu_indices(24, 1)
    others = [*scores[a, b][a // 3 != b // 3], *[-1e9] * 24]
    assert run.metrics.value("m", "all", "auc", "auc") == pytest.approx(auc(scores[a, b][a // 3 == b // 3], others))
    assert len(failures(run)) == 1


def two_systems(bench):
    draw = random.Random(2)
    rows = [
        (f"s{a}", f"s{b}", draw.gauss(a == b, 1), draw.lognormvariate(a == b, 1)) for a in range(20) for b in range(20)
    ]
    write_csv(bench.folder / "scores.csv", ["probe_subject", "reference_subject", "x", "y"], rows)
    return rows, {name: {"scores": "scores.csv", "column": name} for name in "xy"}


def test_an_outside_fusion_rule_takes_only_a_yaml_edit(bench, prefix):
    flags = example(bench, prefix, "fusion")
    rows, systems = two_systems(bench)
    file = bench.write({"systems": systems | {"both": {"fusion": "sum", "of": ["x", "y"], "fit": "all"}}})
    before = bench.run(file, *flags).metrics.value("both", "all", "auc", "auc")
    file.write_text(file.read_text().replace('"sum"', '"rank_sum"'))
    after = bench.run(file, *flags).metrics.value("both", "all", "auc", "auc")
    ladders = {column: sorted(row[column] for row in rows) for column in (2, 3)}
    fused = np.array([sum(bisect.bisect_left(ladders[column], row[column]) for column in ladders) for row in rows])
    mated = np.array([row[0] == row[1] for row in rows])
    assert after == pytest.approx(auc(fused[mated], fused[~mated])) != before


def test_an_outside_metric_gets_an_interval(bench, prefix):
    rows, systems = two_systems(bench)
    run = bench.run({"systems": systems, "metrics": {"h": {"metric": "hter"}}}, *example(bench, prefix, "metric"))
    wrong = [sum((x >= 0.5) != mated for a, b, x, _ in rows if (a == b) == mated) for mated in (True, False)]
    row = run.metrics["x", "all", "h", "hter"]
    assert row["low"] < row["value"] == pytest.approx((wrong[0] / 20 + wrong[1] / 380) / 2)
    assert row["high"] > row["value"]


@pytest.mark.parametrize(
    ("options", "failed"),
    [
        (["fault=crash", "at=start"], "starts: could not start: crashed"),
        (["fault=abort", "at=always"], "survives an empty sample: crashed"),
        (["fault=drift", "at=extract"], "repeats its templates"),
        (["fault=drift", "at=template"], "repeats its scores"),
        (["fault=drift", "at=template"], "gives the same scores in another order"),
        (["fault=context"], "scores a block as its single pairs"),
    ],
)
def test_check_plugin_finds_a_matchers_faults(bench, options, failed):
    arguments = ["--plugin", "blocks" if options == ["fault=context"] else "faulty"]
    for i, text in enumerate(["1", "2!", "4"]):
        (bench.folder / str(i)).write_text(text)
        arguments += ["--sample", i]
    assert "0 failed, 0 skipped" in bench.command("check-plugin", FAULTY / "faulty.so", *arguments).stdout
    arguments += [word for option in options for word in ("--option", option)]
    assert f"FAILED   {failed}" in bench.command("check-plugin", FAULTY / "faulty.so", *arguments, status=1).stdout


def test_check_plugin_finds_the_faults_of_other_kinds(bench):
    lines = bench.command("check-plugin", FAULTY.parent / "careless" / "careless.so", status=1).stdout.splitlines()
    assert [line[11:].split(":")[0] for line in lines if "FAILED" in line] == [
        "fuses a block as its single pairs, in any order",
        "rises with its inputs, as it declares",
        "survives no mated pairs",
        "survives no pairs at all",
        "repeats all of it for the same seed",
        "declares which way its scores run",
    ]


@pytest.mark.parametrize(
    "plugin",
    [
        "sum",
        "logistic",
        "formula formula=first+2*second",
        "s_norm",
        "borda",
        "auc",
        "eer",
        "rank",
        "claim at_least=0.7",
        "stratified bound=0.05",
        "multistage bound=0.05",
        "fnmr_at_fmr fmr=0.1",
        "embeddings file=e.npy",
    ],
)
def test_shipped_plugins_pass_their_checks(bench, plugin):
    np.save(bench.folder / "e.npy", np.random.default_rng(3).normal(size=(6, 64)).astype(np.float32))
    name, *options = plugin.split()
    arguments = [word for option in options for word in ("--option", option)]
    library = BUILD / "lib" / "matchbench" / f"{name}.so"
    assert "0 failed, 0 skipped" in bench.command("check-plugin", library, *arguments).stdout
