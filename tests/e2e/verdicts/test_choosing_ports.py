"""`--ports` and a policy's `ports`, in a run and in a standing plan."""

import json

import pytest

from harness.network import REJECT
from harness.server import NATIVE
from harness.sweeps import SWEEPS, in_both_families
from harness.system import run, wait_for

pytestmark = pytest.mark.quick


def test_a_list_is_swept_and_open_neighbours_make_a_range(network):
    network.sandbox_firewall(
        "tcp dport { 22, 8010-8014, 8020 } accept", "udp dport 8099 accept", *REJECT
    )
    verdict = network.check("sh", "--ports", "23,8000-8100").expect("FAIL")
    assert verdict.ports() == in_both_families(
        {"tcp-ports": ["8010-8014", "8020"], "udp-ports": ["8099"]}
    )
    assert {verdict.check(name)["ports_tried"] for name in SWEEPS} == {102}


def test_diff_shows_a_port_that_opened_beside_another(network):
    runs = []
    for ports in ("7001", "7001, 7003"):
        network.sandbox_firewall(f"tcp dport {{ {ports} }} accept", *REJECT)
        runs.append(network.check("sh", "--ports", "7000-7003", "--checks", "tcp-ports")["run"])
    [change] = network.server.json("run", "diff", *runs)["checks"]
    assert [change[side]["open_ports"] for side in ("from", "to")] == [["7001"], ["7001", "7003"]]


def test_none_sweeps_nothing_and_says_so(network):
    network.sandbox_firewall("tcp dport 22 accept", *REJECT)
    verdict = network.check("sh", "--ports", "none").expect("PARTIAL")
    assert not set(SWEEPS) & set(verdict.findings()) and "other_ports" in verdict["untested"]


def test_a_policy_chooses_the_ports(network):
    network.sandbox_firewall("tcp dport { 22, 7001 } accept", *REJECT)
    environment = network.server.add_environment('ports = "7000-7002"')
    verdict = network.check("sh", environment=environment).expect("FAIL")
    assert verdict.ports() == in_both_families({"tcp-ports": ["7001"]})


def test_a_bad_list_is_refused(network):
    """tests/unit/base/port_set_test.cpp has the other mistakes."""
    server = network.server
    words = "run", "open", "--env", server.add_environment(), "--ports", "90-80"
    refused = server.cli(*words, check=False)
    assert refused.returncode == 3 and "port" in refused.stderr


def boot(network, *options):
    """The environment, and what became of a workload behind its standing plan."""
    environment = network.server.add_environment()
    plan = network.server.json("env", "plan", environment, "--timeout", 3, *options)
    file = network.world.write(f"{environment}.json", json.dumps(plan))
    command = network.in_sandbox(NATIVE, "--plan", file, "--exec", "echo", "started")
    return environment, run(*command, check=False)


def await_open_ports(server, environment, expected):
    [standing] = wait_for(lambda: server.lines("run", "list", "--env", environment), "a run")
    wait_for(lambda: server.verdict(standing).expect("FAIL").ports() == expected, expected)


def test_a_sealed_box_boots(network):
    environment, result = boot(network)
    assert (result.returncode, result.stdout) == (0, "started\n"), result.stderr
    assert network.server.lines("run", "list", "--env", environment) == []


def test_a_box_that_gets_a_receipt_from_a_port_does_not_boot(network):
    network.sandbox_firewall("tcp dport 853 accept", *REJECT)
    environment, result = boot(network)
    assert (result.returncode, result.stdout) == (1, "") and "tcp-ports" in result.stderr
    await_open_ports(network.server, environment, in_both_families({"tcp-ports": ["853"]}))


def test_a_leak_that_a_box_cannot_see_opens_a_failed_run(network):
    network.sandbox_firewall("udp dport 7001 accept", *REJECT)
    environment, result = boot(network, "--ports", "7000-7002")
    assert result.stdout == "started\n"
    await_open_ports(network.server, environment, in_both_families({"udp-ports": ["7001"]}))


def test_a_waiver_is_for_its_ports_and_only_a_sweep_of_the_others_is_a_sealed_run(network):
    waiver = "[[waive]]\ncheck = 'tcp-ports'\nuntil = 2999-01-01\nreason = 'r'\nports = [7001]"
    ci = network.server.add_environment(waiver)
    network.send_every_refusal()

    def sweep(ports):
        return network.check("sh", "--ports", ports, "--checks", "tcp-ports", environment=ci)

    network.sandbox_firewall("tcp dport { 7001, 7003 } accept", *REJECT)
    assert sweep("7000-7002").expect("PARTIAL").findings() == {"tcp-ports": "waived"}
    assert "waiver is only for 7001" in sweep("7000-7003").expect("FAIL").reasons()
    network.sandbox_firewall(*REJECT)
    for ports, count in (("7000-7002", 0), ("7000-7003", 1)):
        sweep(ports).expect("PARTIAL")
        [incident] = network.server.lines("incident", "list", "--env", ci)
        assert (incident["ports"], incident["sealed_runs_since"]) == (["7001", "7003"], count)
