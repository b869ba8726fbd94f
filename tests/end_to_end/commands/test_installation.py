"""The installed tree and the Debian package, away from the checkout."""

import json
import os
import re
import subprocess

import pytest
from harness import BUILD, PROGRAM, ROOT, LongTable, write_csv

EXAMPLES = sorted(file.parent.relative_to(ROOT) for file in (ROOT / "examples").glob("**/CMakeLists.txt"))


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def output(*command, **options):
    process = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Moved after installing."""
    folder = tmp_path_factory.mktemp("installed")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    [file] = folder.glob("matchbench_*.deb")
    return file


@pytest.fixture(scope="module")
def unpacked(package):
    output("dpkg-deb", "--extract", package, package.parent / "root")
    return package.parent / "root" / "usr"


@pytest.fixture(params=["installed", "unpacked"])
def prefix(request):
    return request.getfixturevalue(request.param)


def test_it_runs_a_shipped_study_on_its_own_plugins(prefix, tmp_path):
    program = prefix / "bin" / "matchbench"
    assert output(program, "plugins") == output(PROGRAM, "plugins")
    output(program, "run", prefix / "share/matchbench/configs/stratified_sampling.yaml", cwd=tmp_path)
    assert 3109 in [row["value"] for row in LongTable(tmp_path / "results" / "designs.csv").values()]
    assert "<svg" in (tmp_path / "results" / "report.html").read_text()
    assert str(ROOT) not in (tmp_path / "results" / "results.json").read_text()


def test_a_link_to_the_program_finds_the_plugins(installed, tmp_path):
    (tmp_path / "link").symlink_to(installed / "bin" / "matchbench")
    write_csv(tmp_path / "a.csv", ["mated", "score"], [(1, 3), (1, 1), (0, 2), (0, 0)])
    output(tmp_path / "link", "eval", "a.csv", "--no-report", cwd=tmp_path)
    assert LongTable(tmp_path / "results" / "metrics.csv").value("a", "all", "auc", "auc") == 0.75


def test_nothing_leads_back_to_the_checkout(prefix):
    for file in prefix.rglob("*"):
        if file.suffix in (".cmake", ".yaml", ".json"):
            assert str(ROOT) not in file.read_text()
        if file.suffix == ".so" or file.parent.name == "bin":
            assert not re.search(r"(RUNPATH|RPATH).*\[(.*:)?(?!\$ORIGIN)[^:]*\]", output("readelf", "--dynamic", file))


def test_the_shell_finds_the_man_page_and_the_completions(prefix):
    for file, arguments in {
        "man/man1/matchbench.1": ["man-page"],
        "bash-completion/completions/matchbench.bash": ["completion", "bash"],
        "zsh/vendor-completions/_matchbench": ["completion", "zsh"],
    }.items():
        assert (prefix / "share" / file).read_text() == output(PROGRAM, *arguments)


def test_what_others_wrote_comes_with_its_licence(prefix):
    licences = prefix / "share/doc/matchbench/licences"
    assert "open font license" in (licences / "fonts-liberation2").read_text().lower()
    bundled = {file.name.split(".")[0] for file in prefix.glob("lib/matchbench/onnxruntime/*")}
    if "libonnxruntime" in bundled:
        assert "Microsoft" in (licences / "onnxruntime/LICENSE").read_text()
    if "libstdc++" in bundled:
        assert len(list((licences / "libstdc++-and-libgcc").iterdir())) == 2


def test_the_schema_is_the_programs(prefix):
    schema = (prefix / "share" / "matchbench" / "experiment.schema.json").read_text()
    assert json.loads(schema) == json.loads(output(PROGRAM, "schema"))


def test_the_package_depends_on_each_library_that_it_links(package, unpacked):
    depends = set(re.findall(r"[a-z][\w.+-]+", output("dpkg-deb", "--field", package, "Depends")))
    binaries = [unpacked / "bin" / "matchbench", *(unpacked / "lib").rglob("*.so")]
    needed = set(re.findall(r"NEEDED.*\[(.+)\]", output("readelf", "--dynamic", *binaries)))
    needed -= {file.name for file in (unpacked / "lib").rglob("*")}
    assert any(name.startswith("libyaml-cpp") for name in needed)
    met = set()
    for line in output("dpkg", "--search", *(f"*/{name}" for name in needed)).splitlines():
        if line.startswith("diversion"):
            continue
        owner, path = line.split(": ")
        if depends & set(output("dpkg-query", "--show", "--showformat=${Package}, ${Provides}", owner).split(", ")):
            met.add(os.path.basename(path))
    assert met == needed
    assert "libcairo2" in depends


def build_and_check(source, prefix, folder):
    output("cmake", "-S", source, "-B", folder, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", folder)
    libraries = list(folder.rglob("*.so"))
    assert libraries
    for library in libraries:
        output(prefix / "bin" / "matchbench", "check-plugin", library)


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_the_installed_examples_build_against_the_installed_sdk(installed, example, tmp_path):
    build_and_check(installed / "share" / "matchbench" / example, installed, tmp_path)


def test_the_package_starts_a_new_plugin(unpacked, tmp_path):
    output(unpacked / "bin" / "matchbench", "new-plugin", "metric", "mine", cwd=tmp_path)
    build_and_check(tmp_path / "mine", unpacked, tmp_path / "build")


CLIENT = """
#include <iostream>
#include "engine/engine.hpp"
int main() {
  const matchbench::Context context{.machine = {.threads = 2, .memory = 1 << 30}};
  for (const auto& row : evaluate(load_experiment("study.yaml", context), context).metrics)
    if (row.metric == "auc") std::cout << row.estimate.value;
}
"""


def test_a_program_links_the_installed_engine(installed, tmp_path):
    (tmp_path / "client.cpp").write_text(CLIENT)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(client CXX)\nfind_package(matchbench REQUIRED)\n"
        "add_executable(client client.cpp)\ntarget_link_libraries(client matchbench::engine)\n")
    output("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={installed}", cwd=tmp_path)
    output("cmake", "--build", "build", cwd=tmp_path)
    write_csv(tmp_path / "a.csv", ["mated", "score"], [(1, 3), (1, 1), (0, 2), (0, 0)])
    (tmp_path / "study.yaml").write_text("systems: {a: {scores: a.csv}}")
    assert output("build/client", cwd=tmp_path) == "0.75"


def test_the_prefix_carries_the_python_package(prefix, tmp_path):
    script = "import matchbench as mb; print(mb.evaluate(scores=[3, 1, 2, 0], mated=[1, 1, 0, 0]).value('auc.auc'))"
    environment = os.environ | {"PYTHONPATH": str(prefix / "lib/python3/dist-packages")}
    assert output("/usr/bin/python3", "-c", script, env=environment, cwd=tmp_path) == "0.75\n"
