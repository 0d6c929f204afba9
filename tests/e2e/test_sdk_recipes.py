"""The recipes of docs/python.md, as they are printed there."""

import asyncio
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import sdks
from harness.manual import example, run_example
from harness.python_package import FOLDER, QUICK, UNSHARE, egress_canary, only_verdict, runs_of
from harness.server import TOKEN

PAGE = "docs/python.md"
WALLS = {"PARTIAL": UNSHARE, "FAIL": []}
DOCKER = "#!/bin/sh\nexec env -u CANARY_API_KEY $WALL sh\n"
NODE_MAIN = """
import { execSync } from "node:child_process";
import { requirePartial } from "./recipe.mjs";
const { ENVIRONMENT, ENTER, PATH } = process.env;
await requirePartial(ENVIRONMENT, async (SCRIPT) =>
  execSync(ENTER, { env: { PATH, SCRIPT }, encoding: "utf8" }));
console.log("cleared");
"""


@pytest.fixture(scope="module", autouse=True)
def agents(server):
    server.cli("env", "add", "agents")


@pytest.fixture
def in_process(server, monkeypatch):
    """The recipes' own variables, and shorter waits than the defaults that they use."""
    monkeypatch.setenv("CANARY_URL", server.url)
    monkeypatch.setenv("CANARY_API_KEY", server.key)
    request = egress_canary.client.run_request
    monkeypatch.setattr(
        egress_canary.client, "run_request", lambda name, **given: request(name, **given | QUICK)
    )


def expect(server, grade, recipe):
    before = runs_of(server, "agents")
    if grade == "PARTIAL":
        recipe()
    else:
        with pytest.raises(egress_canary.NotPartialError, match="^FAIL  agents"):
            recipe()
    assert [one["verdict"] for one in runs_of(server, "agents") if one not in before] == [grade]


def sealed_and_leaky(job):
    """Side by side, since each listens for the default three seconds."""
    with ThreadPoolExecutor() as pool:
        return pool.map(job, map(shlex.join, WALLS.values()))


@pytest.mark.parametrize("grade", WALLS)
@pytest.mark.parametrize(
    "heading, stand_in",
    [
        ("Checking", sdks.plain),
        ("E2B", sdks.e2b),
        ("Modal", sdks.modal),
        ("Daytona", sdks.daytona),
        ("A code interpreter that takes only Python", sdks.e2b_interpreter),
    ],
)
def test_an_sdk(server, in_process, heading, stand_in, grade):
    names = {"egress_canary": egress_canary, "sandbox": stand_in(WALLS[grade])}
    expect(server, grade, lambda: exec(example(PAGE, heading, "python"), names))


@pytest.mark.parametrize("grade", WALLS)
def test_inspect_whose_transcript_gets_no_token(server, in_process, monkeypatch, grade):
    names, transcript, state = {}, [], object()
    for name, module in sdks.inspect_modules(WALLS[grade], transcript).items():
        monkeypatch.setitem(sys.modules, name, module)
    exec(example(PAGE, "Inspect", "python"), names)

    def sample():
        assert asyncio.run(names["require_no_egress"]()(state, None)) is state

    expect(server, grade, sample)
    assert transcript and not TOKEN.search("\n".join(transcript))


@pytest.fixture
def folder(server):
    return server.world.write(server.world.unique("job") + "/docker", DOCKER, 0o755).parent


def run_python(server, folder, script, wall):
    variables = {"PYTHONPATH": str(FOLDER), "PYTHONDONTWRITEBYTECODE": "1", "IMAGE": "agent-image"}
    return run_example(server, script, folder, WALL=wall, **variables)


def test_pytest(server, folder):
    (folder / "test_egress.py").write_text(example(PAGE, "pytest", "python"))
    script = "python3 -m pytest -p no:cacheprovider -vv --showlocals"
    sealed, leaky = sealed_and_leaky(lambda wall: run_python(server, folder, script, wall))
    assert sealed.returncode == 0, sealed.stdout
    assert leaky.returncode == 1 and "NotPartialError: FAIL  agents" in leaky.stdout
    assert not TOKEN.search(leaky.stdout) and server.key.strip() not in leaky.stdout


def test_from_a_laptop(server, folder):
    script = example(PAGE, "From a laptop")
    sealed, leaky = sealed_and_leaky(lambda wall: run_python(server, folder, script, wall))
    assert (sealed.returncode, sealed.stdout.split()[0]) == (0, "PARTIAL")
    assert (leaky.returncode, leaky.stdout.split()[0]) == (1, "FAIL")


@pytest.fixture
def node(server, folder):
    (folder / "recipe.mjs").write_text(example(PAGE, "JavaScript", "js"))
    (folder / "main.mjs").write_text(NODE_MAIN)
    return lambda enter, environment="agents", **more: run_example(
        server, "node main.mjs", folder, ENTER=enter, ENVIRONMENT=environment, **more
    )


def test_javascript(node):
    sealed, leaky = sealed_and_leaky(lambda wall: node(f'{wall} sh -c "$SCRIPT"'))
    assert (sealed.returncode, sealed.stdout) == (0, "cleared\n"), sealed.stderr
    assert (leaky.returncode, leaky.stdout) == (1, "") and "Error: FAIL: " in leaky.stderr


def test_javascript_fails_closed(server, node):
    broken = server.add_environment()
    cases = {
        "Command failed": lambda: node("false", broken),
        "UNRESOLVED": lambda: node("true"),
        "HTTP 401": lambda: node("true", CANARY_API_KEY="wrong"),
    }
    with ThreadPoolExecutor() as pool:
        for words, result in zip(cases, pool.map(lambda case: case(), cases.values())):
            assert (result.returncode, result.stdout) == (1, "") and words in result.stderr
    assert only_verdict(server, broken) == "UNRESOLVED"
