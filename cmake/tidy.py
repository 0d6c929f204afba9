"""Runs clang-tidy on each source file of a build, and remembers those that passed.

A file is linted again when it, a project header that it reaches, its flags or the checks change.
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
TIDY = [
    "clang-tidy-22",
    "--quiet",
    "--extra-arg=-Wno-ignored-optimization-argument",  # flags that only g++ knows
    f"--header-filter=^{ROOT}/",
    "--extra-arg=-Wno-unknown-warning-option",
]


def fingerprint(source: Path, command: str) -> str:
    digest = hashlib.sha256(f"{TIDY} {command}".replace(str(ROOT), "").encode())
    settings = [folder / ".clang-tidy" for folder in source.parents]
    files = [*filter(Path.exists, settings), source]
    for file in files:
        text = file.read_text()
        digest.update(text.encode())
        for name in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
            if ROOT / name not in files:
                files.append(ROOT / name)
    return digest.hexdigest()


def lint(build: Path, source: Path, command: str) -> bool:
    passed = PASSED / fingerprint(source, command)
    if not passed.exists():
        result = subprocess.run([*TIDY, "-p", build, source], capture_output=True, text=True)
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
    sources = [source for source in commands if build not in source.parents]
    PASSED.mkdir(parents=True, exist_ok=True)
    for oldest in sorted(PASSED.iterdir(), key=os.path.getmtime)[:-MOST_REMEMBERED]:
        oldest.unlink()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: lint(build, source, commands[source]), sources))
    print(f"clang-tidy: findings in {results.count(False)} of {len(results)} files")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
