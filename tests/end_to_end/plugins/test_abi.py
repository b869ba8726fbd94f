"""Vendors bring their own compilers."""

import shutil
import subprocess

import pytest
from harness import ROOT

INCLUDE = ROOT / "sdk" / "include"
COMPILERS = ["gcc", "clang-16" if shutil.which("clang-16") else "clang-19"]
STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{INCLUDE}"]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(("language", "standard"), [("c", "c11"), ("c++", "c++20")])
def test_the_layout_is_pinned(compiler, language, standard):
    source = ROOT / "tests" / "sdk" / "abi_layout.c"
    subprocess.run([compiler, "-x", language, f"-std={standard}", *STRICT, source], check=True)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_cpp_layer_compiles_as_one(compiler):
    source = "".join(f"#include <{header.relative_to(INCLUDE)}>\n" for header in sorted(INCLUDE.rglob("*.hpp")))
    images = subprocess.check_output(["pkg-config", "--cflags", "libopenjp2"], text=True).split()
    subprocess.run([compiler, "-x", "c++", "-std=c++20", *STRICT, *images, "-"], input=source, text=True, check=True)
