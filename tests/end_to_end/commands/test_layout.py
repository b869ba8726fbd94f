"""Includes run one way, and the libraries that one folder wraps stay in it."""

import re
from collections import Counter

from harness import ROOT

LAYERS = (ROOT / "framework/layers.txt").read_text().split()
HOMES = {"yaml-cpp/": "experiment", "boost/dll": "host", "CLI/": "cli", "spdlog/": "base"}


def includes(folder):
    found = [
        (file.relative_to(ROOT), header)
        for file in sorted((ROOT / folder).rglob("*"))
        if file.suffix in (".c", ".h", ".cpp", ".hpp")
        for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.MULTILINE)
    ]
    assert found, folder
    return found


def test_every_framework_folder_is_a_layer():
    assert sorted(folder.name for folder in (ROOT / "framework").iterdir() if folder.is_dir()) == sorted(LAYERS)


def test_a_layer_includes_only_those_below_it():
    for height, layer in enumerate(LAYERS):
        forbidden = [*LAYERS[height + 1 :], "..", "plugins", "tests"]
        assert [pair for pair in includes(f"framework/{layer}") if pair[1].split("/")[0] in forbidden] == []


def test_plugins_examples_and_the_sdk_include_nothing_of_the_framework():
    for folder in ("plugins", "examples", "sdk"):
        assert [pair for pair in includes(folder) if set(pair[1].split("/")[:-1]) & {*LAYERS, "framework"}] == []


def test_wrapped_libraries_stay_in_their_folders():
    for prefix, home in HOMES.items():
        assert {file.parts[1] for file, header in includes("framework") if header.startswith(prefix)} == {home}


def test_no_folder_of_code_is_crowded():
    tops = ("framework", "plugins", "sdk", "tools", "tests/end_to_end")
    sizes = Counter(file.parent for top in tops for file in (ROOT / top).rglob("*.*") if file.suffix != ".pyc")
    assert {str(folder.relative_to(ROOT)): size for folder, size in sizes.items() if size > 32} == {}


def types_in(text):
    """The full names of the types that a formatted file defines outside classes and unnamed namespaces."""
    scopes = []
    # The formatter gives a namespace of one line no closing comment.
    for line in re.sub(r"namespace \S* ?\{\n.*\n\}\n", "", text).splitlines():
        if opened := re.fullmatch(r"namespace (\S*) ?\{", line):
            scopes.append(opened[1])
        elif line.startswith("}  // namespace"):
            scopes.pop()
        elif (found := re.match(r"(?:struct|class|enum(?: class)?) (?:alignas\S+ )?(\w+) [:{]", line)) and all(scopes):
            yield "::".join([*scopes, found[1]])


def test_no_two_files_define_a_type_of_one_name():
    """They end in one library, where the linker would silently keep one type's inline functions for both."""
    names = Counter(name for file in (ROOT / "framework").rglob("*.?pp") for name in set(types_in(file.read_text())))
    assert {"matchbench::Key", "matchbench::shape::Key", "matchbench::Over"} <= names.keys()
    assert [name for name, files in names.items() if files > 1] == []
