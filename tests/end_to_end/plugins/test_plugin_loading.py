"""Libraries that cannot be used get a message with the file and the cause."""

import shutil
import subprocess

import pytest
from harness import BUILD, ROOT
from matchers import FAULTY, Study

HEAD = "#include <matchbench/abi.h>\n#include <signal.h>\n"
EXPORT = "const mb_library* matchbench_library(void) { %s static const mb_library all = {%s}; return &all; }"
UNUSABLE = {
    "version": (EXPORT % ("", "sizeof all, 99"), "ABI version 99"),
    "symbol": ("int something_else;", "does not export `matchbench_library`"),
    "function": ("void absent(void);" + EXPORT % ("absent();", "sizeof all, 1"), "undefined symbol: absent"),
    "dependency": (EXPORT % ("", "sizeof all, 1"), "libgone.so: cannot open shared object file"),
    "calls": (
        EXPORT
        % ('static const mb_plugin one = {sizeof one, 0, "acme"}, *const list[] = {&one};', "sizeof all, 1, list, 1"),
        "a missing call",
    ),
}


def compile_library(file, source, *flags):
    file.parent.mkdir(exist_ok=True)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-I", ROOT / "sdk" / "include", "-o", file, "-xc", "-", *flags],
        input=HEAD + source,
        text=True,
        check=True,
    )


@pytest.mark.parametrize("fault", UNUSABLE)
def test_an_unusable_library_is_explained(bench, fault):
    study = Study(bench, 6)
    source, cause = UNUSABLE[fault]
    flags = []
    if fault == "dependency":
        compile_library(bench.folder / "libgone.so", "int gone;")
        flags = ["-Wl,--no-as-needed", f"-L{bench.folder}", "-lgone"]
    compile_library(bench.folder / "vendor" / "acme.so", source, *flags)
    for run in (
        study.run({"matcher": "acme"}, "--plugin-dir", "vendor", status=2),
        bench.command("check-plugin", "vendor/acme.so", status=2),
    ):
        assert "vendor/acme.so" in run.stderr and cause in run.stderr


def test_a_library_that_crashes_as_it_loads_costs_only_its_system(bench):
    study = Study(bench, 12)
    source = "__attribute__((constructor)) void f(void) { raise(SIGSEGV); }"
    compile_library(bench.folder / "vendor" / "acme.so", source)
    systems = {"bad": {"matcher": "acme", "options": {"any": 1}}, "m": study.matcher()}
    run = bench.run(study.experiment(systems), "--plugin-dir", "vendor", status=3)
    study.check(run)
    assert "vendor/acme.so" in run.stderr and "crashed with signal 11" in run.stderr


def test_an_unknown_plugin_lists_every_place_searched(bench):
    study = Study(bench, 6)
    (bench.folder / "vendor").mkdir()
    error = study.run({"matcher": "fualty"}, "--plugin-dir", "vendor", status=2).stderr
    for text in ("did you mean `faulty`", "vendor", str(FAULTY), "lib/matchbench"):
        assert text in error


@pytest.mark.parametrize("original", [FAULTY / "faulty.so", BUILD / "lib" / "matchbench" / "auc.so"])
def test_a_name_defined_twice_is_refused(bench, original):
    study = Study(bench, 6)
    (bench.folder / "vendor").mkdir()
    shutil.copy(original, bench.folder / "vendor" / "copy.so")
    error = study.run(study.matcher(), "--plugin-dir", "vendor", status=2).stderr
    assert "defined twice" in error and "vendor/copy.so" in error and original.name in error


def test_one_library_reached_twice_is_one_library(bench):
    study = Study(bench, 12)
    (bench.folder / "vendor").mkdir()
    (bench.folder / "vendor" / "link.so").symlink_to(FAULTY / "faulty.so")
    study.check(study.run(study.matcher(), "--plugin-dir", "vendor", "--plugin-dir", FAULTY))


def test_a_matcher_needs_the_samples_files(bench):
    study = Study(bench, 6)
    (bench.folder / "samples.csv").write_text("id,subject,group\n1,a,x\n2,a,x\n3,b,x\n")
    assert "add a `path` column" in study.run(study.matcher(), status=2).stderr
    spin = {"matcher": "spin", "options": {"samples": 2}}
    assert "2 rows for 3 samples" in study.run(spin, "--plugin-dir", FAULTY.parent / "spin", status=2).stderr
