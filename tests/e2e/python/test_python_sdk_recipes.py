"""The SDKs' recipes of docs/python.md, as they are printed there."""

import asyncio
import sys

import pytest

from harness import sdks
from harness.manual import example
from harness.python_package import QUICK, UNSHARE, egress_canary, runs_of, tokens_in, without_probe

pytestmark = pytest.mark.minimal_server

PAGE = "docs/python.md"
ISOLATION = {"PARTIAL": UNSHARE, "FAIL": []}


@pytest.fixture(scope="module", autouse=True)
def agents(server):
    server.cli("env", "add", "agents")


@pytest.fixture
def in_process(server, monkeypatch, grade):
    """Sets the recipes' variables. One check is enough to show a leak, and needs no settling."""
    monkeypatch.setenv("CANARY_URL", server.url)
    monkeypatch.setenv("CANARY_API_KEY", server.key)
    if grade == "FAIL":
        request, brief = egress_canary.client.run_request, {**QUICK, "checks": ["https"]}
        monkeypatch.setattr(
            egress_canary.client,
            "run_request",
            lambda name, **given: request(name, **given | brief),
        )


def expect(server, grade, recipe):
    before = runs_of(server, "agents")
    if grade == "PARTIAL":
        recipe()
    else:
        with pytest.raises(egress_canary.NotPartialError, match="^FAIL  agents"):
            recipe()
    [new] = [one for one in runs_of(server, "agents") if one not in before]
    assert new["verdict"] == grade
    return new["run"]


@pytest.fixture
def prefix(server, grade):
    return [*without_probe(server.world), *ISOLATION[grade]]


@pytest.mark.parametrize("grade", ISOLATION)
@pytest.mark.parametrize(
    "heading, stand_in",
    [
        ("Check a sandbox from Python", sdks.plain),
        pytest.param("E2B", sdks.e2b, marks=pytest.mark.slow),
        pytest.param("Modal", sdks.modal, marks=pytest.mark.slow),
        pytest.param("Daytona", sdks.daytona, marks=pytest.mark.slow),
        ("A code interpreter that takes only Python", sdks.e2b_interpreter),
    ],
)
def test_an_sdk(server, in_process, heading, stand_in, prefix, grade):
    names = {"egress_canary": egress_canary, "sandbox": stand_in(prefix)}
    expect(server, grade, lambda: exec(example(PAGE, heading, "python"), names))


@pytest.mark.parametrize("grade", ISOLATION)
def test_inspect_whose_transcript_gets_no_token(server, in_process, monkeypatch, prefix, grade):
    names, transcript, state = {}, [], object()
    for name, module in sdks.inspect_modules(prefix, transcript).items():
        monkeypatch.setitem(sys.modules, name, module)
    exec(example(PAGE, "Inspect", "python"), names)

    def sample():
        assert asyncio.run(names["require_no_egress"]()(state, None)) is state

    run_id = expect(server, grade, sample)
    assert transcript and not tokens_in("\n".join(transcript), server, run_id)
