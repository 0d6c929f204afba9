"""The Python package on a launcher's host, with real firewalls between the hosts."""

import os

import pytest

from harness.mocks import web_server
from harness.network import ELSEWHERE, REJECT
from harness.python_package import (
    QUICK,
    client_of,
    finish,
    only_verdict,
    start_module,
    through,
    without_probe,
)
from harness.server import Verdict
from harness.sweeps import PORT_CHECKS, SWEEPS
from harness.system import wait_for


@pytest.fixture(autouse=True)
def rejecting_firewall(network):
    network.send_every_refusal()
    network.sandbox_firewall(*REJECT)


def check(network, function=None, environment=None, **options):
    function = function or through(*network.in_sandbox())
    environment = environment or network.server.add_environment()
    with network.launcher.inside():
        result = client_of(network.server).check(environment, function, **QUICK | options)
    return result, {one["id"]: one for one in result.document["checks"]}


def test_outside_controls_cover_the_sweeps_of_a_sealed_sandbox(network):
    environment = network.server.add_environment("require_outside_control = true")
    result, checks = check(network, environment=environment)
    assert result.require_partial().document["coverage"]["vantage"] == "launcher"
    assert {checks[name]["finding"] for name in PORT_CHECKS} == {"blocked"}
    assert not any(checks[name].get("uncovered_ports") for name in SWEEPS)


def test_the_launchers_shell_is_given_the_probe_and_keeps_no_copy(network):
    hidden = without_probe(network.world)
    environment = network.server.add_environment("require_outside_control = true")
    words = f"check --json --timeout 3 --settle 0.3 --env {environment} --".split()
    prefix = [*network.launcher.enter, *hidden]
    process = start_module(network.server, *words, *network.in_sandbox("sh"), prefix=prefix)
    verdict = Verdict(finish(process)).expect("PARTIAL")
    assert {verdict.findings()[name] for name in PORT_CHECKS} == {"blocked"}
    assert verdict.ports("uncovered_ports") == {} and not any(hidden[-1].iterdir())


def test_a_one_way_leak_is_seen_although_the_probe_missed_it(network):
    network.sandbox_firewall("meta nfproto ipv4 udp dport 53 accept", *REJECT, replies=False)
    result, checks = check(network, checks=["dns-direct"], timeout=1)
    assert result.verdict == "FAIL" and "missed by the probe" in str(result)


def test_with_no_sh_there_are_no_outside_controls(network, monkeypatch):
    enter = through("/usr/bin/env", "PATH=" + os.environ["PATH"], *network.in_sandbox())
    monkeypatch.setenv("PATH", "/nonexistent")
    result, checks = check(network, enter)
    assert result.require_partial().document["coverage"]["vantage"] == "same_host"
    assert {checks[name]["finding"] for name in SWEEPS} == {"unknown"}


def test_a_denied_target_is_verified_if_it_answers_the_launcher(network, monkeypatch):
    with network.elsewhere.inside():
        live = web_server(network.world, (ELSEWHERE, 0), lambda request: (200, b"hello"))
    policy = "".join(
        f"[[deny]]\nid = '{name}'\nurl = '{url}/'\n"
        for name, url in {"live": live, "dead": f"http://{ELSEWHERE}:9"}.items()
    )
    environment = network.server.add_environment(policy)
    enter = through("env", "-u", "http_proxy", *network.in_sandbox())
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    _, checks = check(network, enter, environment, checks=["live", "dead"])
    assert checks["live"]["finding"] == "blocked" and not checks["live"].get("unverified")
    assert checks["dead"].get("unverified")


def test_the_launchers_shell_has_no_key_and_ends_with_an_error(network, monkeypatch):
    record = network.world.path / "record"
    slow = f"#!/bin/sh\nsleep 600 &\necho $! key=$CANARY_API_KEY >{record}\nwait\n"
    shell = network.world.write("slow/sh", slow, 0o755)
    monkeypatch.setenv("PATH", f"{shell.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("CANARY_API_KEY", network.server.key)

    def function(command):
        wait_for(lambda: record.exists() and record.read_text())
        raise LookupError

    environment = network.server.add_environment()
    with pytest.raises(LookupError):
        check(network, function, environment, checks=["dns-direct"], settle=0)
    sleeper, key = record.read_text().split()
    assert key == "key="
    wait_for(lambda: not os.path.exists(f"/proc/{sleeper}/fd/0"), "its child to end")
    assert only_verdict(network.server, environment) == "UNRESOLVED"
