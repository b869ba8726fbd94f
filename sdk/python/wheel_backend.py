"""The build backend (PEP 517) that `pip install .` calls: CMake's installed tree, zipped as a wheel.

It needs only the standard library, so that a build downloads nothing and works with Debian 12's Python, which has no
scikit-build-core. The package calls a C API through ctypes, so one wheel serves every Python.
"""

from __future__ import annotations

import base64
import hashlib
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
[VERSION] = re.findall(r"project\(matchbench VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
NAME = f"matchbench-{VERSION}"
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
METADATA = f"""Metadata-Version: 2.1
Name: matchbench
Version: {VERSION}
Summary: Evaluates biometric matchers: exact error rates by cohort, with intervals
License: Apache-2.0
Requires-Python: >=3.9
Requires-Dist: numpy
"""


def install(site: Path) -> None:
    """Builds the product, and installs it inside the package's own folder."""
    package, prefix = site / "matchbench", site / "engine"
    subprocess.run([ROOT / "tools" / "install", prefix], check=True)
    (prefix / "lib/python3/dist-packages/matchbench").rename(package)
    prefix.rename(package / "engine")
    location = package / "_location.py"
    location.write_text(re.sub(r'"[./]+"', '"engine"', location.read_text()))


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch)
        install(site)
        about = site / f"{NAME}.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(METADATA)
        (about / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: matchbench\nRoot-Is-Purelib: false\nTag: {TAG}\n")
        (about / "entry_points.txt").write_text("[console_scripts]\nmatchbench = matchbench.__main__:main\n")
        (about / "LICENSE").write_bytes((ROOT / "LICENSE").read_bytes())
        # A wheel holds no links, and only the linker needs the library's.
        files = sorted(file for file in site.rglob("*") if file.is_file() and not file.is_symlink())
        record = f"{about.name}/RECORD,,\n"
        with zipfile.ZipFile(Path(wheel_directory, f"{NAME}-{TAG}.whl"), "w", zipfile.ZIP_DEFLATED) as wheel:
            for file in files:
                digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).rstrip(b"=").decode()
                record += f"{file.relative_to(site)},sha256={digest},{file.stat().st_size}\n"
                wheel.write(file, file.relative_to(site))
            wheel.writestr(f"{about.name}/RECORD", record)
    return f"{NAME}-{TAG}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    archive = Path(sdist_directory, f"{NAME}.tar.gz").resolve()
    subprocess.run(
        [
            "git",
            "archive",
            f"--prefix={NAME}/",
            f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}",
            f"--output={archive}",
            "HEAD",
        ],
        cwd=ROOT,
        check=True,
    )
    return archive.name
