"""The Python package installs into a fresh environment, with no package index in reach."""

import re
import shutil
import sys
import tomllib

import pytest

from harness.python_package import FOLDER
from harness.system import ROOT, run

[VERSION] = re.findall(r"project\(\S+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
PIP = sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check"
# With no index, the build uses this machine's setuptools.
OFFLINE = "--no-index", "--no-build-isolation"
SHOW = """
import importlib.metadata
package = importlib.metadata.distribution("egress-canary")
print(package.version, package.requires)
print(*(file for file in package.files if not file.parts[0].endswith(".dist-info")))
"""


@pytest.fixture
def checkout(tmp_path):
    """A copy, so that a build leaves nothing behind and uncommitted changes are tested too."""
    copy = tmp_path / "checkout"
    shutil.copytree(FOLDER / "egress_canary", copy / "clients/python/egress_canary")
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, copy)
        shutil.copy(FOLDER / name, copy / "clients/python")
    return copy


def wheel(checkout):
    """As `./dev package` builds it, beside the C++ programs."""
    (checkout / "build/lib/egress-canary").mkdir(parents=True)
    (checkout / "build/lib/egress-canary/canary-probe").touch()
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", "build/package", ".", cwd=checkout)
    return checkout / f"build/package/egress_canary-{VERSION}-py3-none-any.whl"


def source_archive(checkout):
    build = "import setuptools.build_meta as backend; backend.build_sdist('dist')"
    run(sys.executable, "-B", "-c", build, cwd=checkout)
    [archive] = (checkout / "dist").iterdir()
    return archive


def git_url(checkout):
    for words in ("init", "add .", "-c user.name=test -c user.email=test@test commit -m test"):
        run("git", *words.split(), cwd=checkout)
    return f"git+file://{checkout}"


def git_subdirectory(checkout):
    return git_url(checkout) + "#subdirectory=clients/python"


@pytest.mark.parametrize(
    "source",
    [
        wheel,
        *(
            pytest.param(one, marks=pytest.mark.slow)
            for one in (source_archive, git_url, git_subdirectory)
        ),
    ],
)
def test_pip_installs_it(tmp_path, checkout, source):
    target = tmp_path / "installed"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", target, source(checkout))

    # -S hides every other package, so this also shows that it needs none.
    python = "env", f"PYTHONPATH={target}", sys.executable, "-SB"
    assert run(*python, "-m", "egress_canary", "--version").stdout == VERSION + "\n"
    metadata, files = run(*python, "-c", SHOW).stdout.splitlines()
    assert metadata == f"{VERSION} None"
    names = {file.name for file in (FOLDER / "egress_canary").iterdir() if file.is_file()}
    assert set(files.split()) == {f"egress_canary/{name}" for name in names}
    assert {"py.typed", "lock.sh"} <= names


def test_both_project_files_describe_the_same_package():
    root, own = (tomllib.loads((one / "pyproject.toml").read_text()) for one in (ROOT, FOLDER))
    assert (root["project"], root["build-system"]) == (own["project"], own["build-system"])
