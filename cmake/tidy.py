"""Runs clang-tidy on each translation unit of a build, and remembers those that passed.

A unit is linted again when its files, their headers, its flags or the checks change.
All checkouts of one user share that memory.
Usage: tidy.py BUILD_DIRECTORY
"""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "egress-canary/tidy"
MOST_REMEMBERED = 10_000
# Tests are seeded, and their constants may throw.
TEST_CHECKS = "-bugprone-random-generator-seed,-bugprone-throwing-static-initialization"
TIDY = [
    "clang-tidy-22",
    "--quiet",
    "--extra-arg=-Wno-ignored-optimization-argument",  # flags that only g++ knows
    f"--header-filter=^{ROOT}/",
    "--extra-arg=-Wno-unknown-warning-option",
]


def files_of(unit: Path) -> list[Path]:
    """The unit, and each of the project's files that it includes."""
    files = [unit]
    for file in files:
        for name in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
            if ROOT / name not in files:
                files.append(ROOT / name)
    return files


def lint(build: Path, unit: Path, command: str) -> bool:
    is_test = "tests" in unit.relative_to(ROOT).parts
    checks = ["--checks=" + TEST_CHECKS] if is_test else []
    digest = hashlib.sha256(f"{TIDY} {checks} {command}".replace(str(ROOT), "").encode())
    for file in ROOT / ".clang-tidy", *files_of(unit):
        digest.update(file.read_text().replace(str(ROOT), "").encode())
    passed = PASSED / digest.hexdigest()
    if not passed.exists():
        result = subprocess.run([*TIDY, *checks, "-p", build, unit], capture_output=True, text=True)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
    passed.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    commands = {
        Path(entry["file"]): entry["command"]
        for entry in json.loads((build / "compile_commands.json").read_text())
    }
    # Of what the build generates, only the units that join a folder's files are ours to lint.
    units = [one for one in commands if build not in one.parents or ".unity" in one.suffixes]
    PASSED.mkdir(parents=True, exist_ok=True)
    for oldest in sorted(PASSED.iterdir(), key=os.path.getmtime)[:-MOST_REMEMBERED]:
        oldest.unlink()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda unit: lint(build, unit, commands[unit]), units))
    print(f"clang-tidy: findings in {results.count(False)} of {len(results)} units")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
