"""The Python package installs into a fresh environment, with no index in reach."""

import re
import shutil
import sys

import pytest

from harness.python_package import FOLDER
from harness.system import ROOT, run

[VERSION] = re.findall(r"project\(\S+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
SHOW = """
import egress_canary, importlib.metadata, importlib.resources
print(importlib.metadata.version("egress-canary"), importlib.metadata.requires("egress-canary"))
print(*sorted(file.name for file in importlib.resources.files(egress_canary).iterdir()))
"""


def wheel(folder):
    return folder / run(sys.executable, FOLDER / "build_backend.py", folder).stdout.strip()


def source_archive(folder):
    build = "import build_backend, sys; print(build_backend.build_sdist(sys.argv[1]))"
    return folder / run(sys.executable, "-B", "-c", build, folder, cwd=FOLDER).stdout.strip()


def git_url(folder):
    """Of a copy, so that what is not yet committed is tested too."""
    copy = folder / "repository"
    shutil.copytree(FOLDER, copy / FOLDER.relative_to(ROOT))
    shutil.copy(ROOT / "pyproject.toml", copy)
    for words in ("init", "add .", "-c user.name=test -c user.email=test@test commit -m test"):
        run("git", *words.split(), cwd=copy)
    return f"git+file://{copy}"


def git_subdirectory(folder):
    return git_url(folder) + "#subdirectory=clients/python"


@pytest.mark.parametrize("source", [wheel, source_archive, git_url, git_subdirectory])
def test_pip_installs_it(tmp_path, source):
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-index", "--no-cache-dir", "--no-compile", source(tmp_path))

    assert run(python, "-IB", "-m", "egress_canary", "--version").stdout == VERSION + "\n"
    metadata, files = run(python, "-IB", "-c", SHOW).stdout.splitlines()
    assert metadata == f"{VERSION} None"
    expected = {file.name for file in (FOLDER / "egress_canary").iterdir() if file.is_file()}
    assert set(files.split()) == expected and "py.typed" in expected
