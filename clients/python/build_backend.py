"""Builds the package with the standard library alone (PEP 517), so that pip needs no index.

`python3 build_backend.py DIRECTORY` leaves the wheel there.
"""

from __future__ import annotations

import base64
import hashlib
import io
import re
import sys
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGE = HERE / "egress_canary"
[VERSION] = re.findall('__version__ = "(.+)"', (PACKAGE / "__init__.py").read_text("utf-8"))
STEM = f"egress_canary-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: egress-canary
Version: {VERSION}
Summary: Check a sandbox's egress against an Egress Canary server
License: MIT
Classifier: Typing :: Typed
Requires-Python: >=3.9
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: build_backend\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def _files(*others: str) -> dict[str, bytes]:
    sources = sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.sh")])
    paths = [*sources, PACKAGE / "py.typed", *map(HERE.joinpath, others)]
    return {path.relative_to(HERE).as_posix(): path.read_bytes() for path in paths}


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    info = f"{STEM}.dist-info"
    files = {
        **_files(),
        f"{info}/LICENSE": (HERE / "LICENSE").read_bytes(),
        f"{info}/METADATA": METADATA,
        f"{info}/WHEEL": WHEEL,
    }
    record = "".join(map(_record_line, files, files.values())) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    path = Path(wheel_directory, f"{STEM}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # with a fixed date, so that each build is the same
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {**_files("LICENSE", "build_backend.py", "pyproject.toml"), "PKG-INFO": METADATA}
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{STEM}/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return path.name


if __name__ == "__main__":
    print(build_wheel(sys.argv[1]))
