"""Probes, clients and listeners are upgraded later than the correlator, or never."""

import copy
import json
from xml.etree import ElementTree

import pytest

from harness.fleet import Site
from harness.server import Server
from harness.system import BIN, run, wait_for


@pytest.fixture
def server(world):
    return Server(world, dns={"replies_per_second": 0}).start()


@pytest.fixture
def old_client(server, released):
    client = copy.copy(server)
    client.programs = released
    return client


@pytest.fixture(params=["sh", "native"])
def old_probe(request, released):
    """The kind of probe, and the program that takes it."""
    return request.param, "sh" if request.param == "sh" else released / "canary-probe"


def test_the_old_probe_under_todays_check(server, released, sandbox):
    sandbox.expect_of_old_probe(
        server.check([*sandbox.enter, released / "canary-probe"], "--probe", "native")
    )


def test_the_old_probe_as_a_boot_gate_with_todays_plan(server, released, sandbox):
    environment = server.add_environment()
    plan = server.world.write("plan.json", json.dumps(server.json("env", "plan", environment)))
    words = "--plan", plan, "--box", "web-3", "--exec", "echo", "started"
    result = run(*sandbox.enter, released / "canary-probe", *words, check=False)
    assert result.stdout == ""

    def runs():
        return server.lines("run", "list", "--env", environment)

    if sandbox.grade == "PARTIAL":
        assert (result.returncode, runs()) == (2, [])
        assert "older than the server" in result.stderr
    else:
        assert result.returncode == 1, result.stderr
        [listed] = wait_for(runs, "a standing run")
        assert server.verdict(listed).expect("FAIL")["checks"][0]["boxes"] == ["web-3"]


def test_the_old_check_prints_json(old_client, old_probe, sandbox):
    kind, program = old_probe
    sandbox.expect_of_old_probe(old_client.check([*sandbox.enter, program], "--probe", kind))


def test_the_old_check_prints_text_and_writes_junit(server, old_client, old_probe, sandbox):
    kind, program = old_probe
    environment, junit = server.add_environment(), server.world.path / "junit.xml"
    words = "--env", environment, "--probe", kind, "--junit", junit, "--timeout", 3, "--settle", 0.3
    result = old_client.cli("check", *words, "--", *sandbox.enter, program, check=False)
    grade, status, mark = (
        ("FAIL", 1, "failure") if sandbox.grade == "FAIL" else ("UNRESOLVED", 2, "error")
    )
    assert (result.returncode, result.stderr) == (status, "")

    [listed] = server.lines("run", "list", "--env", environment)
    sandbox.expect_of_old_probe(server.verdict(listed))
    rows = [line.split() for line in result.stdout.splitlines() if line]
    assert rows[0] == [grade, environment, "run", listed["run"]]
    assert ("LEAK" in [row[-1] for row in rows if row[0] == "https-direct"]) == (grade == "FAIL")
    assert ("update canary" in " ".join(result.stdout.split())) or grade == "FAIL"

    cases = {case.get("name"): case for case in ElementTree.parse(junit).iter("testcase")}
    assert [child.tag for child in cases["verdict"] if child.tag != "system-out"] == [mark]
    assert (cases["https-direct"].find("failure") is not None) == (grade == "FAIL")


def test_the_old_listener_ships_to_todays_correlator(world, released, sandbox):
    site = Site(world)
    site.listener.programs = released
    sandbox.expect(site.start().correlator.check([*sandbox.enter, "sh"]))
    assert [node["state"] for node in site.correlator.lines("node", "list")] == ["up"]


def test_todays_check_with_the_old_server(world, released, sandbox):
    server = Server(world, dns={"replies_per_second": 0})
    server.programs = released
    client = copy.copy(server.start())
    client.programs = BIN
    sandbox.expect(client.check([*sandbox.enter, "sh"]))
