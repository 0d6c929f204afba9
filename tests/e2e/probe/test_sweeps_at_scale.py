"""Every port in one run, and many runs at once."""

import fcntl
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api_load import allow_many_files
from harness.network import ADDRESS, REJECT, Network
from harness.server import NATIVE
from harness.sweeps import PORT_CHECKS, expect_sealed
from harness.system import wait_for

pytestmark = [pytest.mark.priority, pytest.mark.quick]
RUNS = 200
# The others would take most of the CPU, for pip, npm and TLS.
CHECKS = ",".join(["dns", "dns-direct", "http-direct", *PORT_CHECKS])


@pytest.mark.slow
def test_all_ports_finds_the_one_that_is_open(world):
    network = Network(world)
    network.serve(addresses=[ADDRESS]), network.sshd()
    network.sandbox_firewall("tcp dport 47113 accept")
    verdict = network.check("sh", "--ports", "all").expect("FAIL")
    assert verdict.ports() == {"tcp-ports": ["47113"]} and verdict.leaks() == {"tcp-ports"}
    assert sum(verdict.check(name)["ports_tried"] for name in ("tcp-ports", "udp-ports")) == 131_070
    assert verdict.ports("uncovered_ports") == {} and "other_ports" not in verdict["untested"]


@pytest.mark.slow
def test_many_sealed_runs_from_one_address_are_all_covered(world):
    allow_many_files(world)  # for each launcher's pipes and tunnel
    network = Network(world)
    network.sandbox_firewall(*REJECT)
    network.send_every_refusal()
    server = network.serve()
    environment, launcher = server.add_environment(), network.client(network.launcher)
    # Real launchers would not share the listener's cores.
    launcher.client_prefix += ["nice", "-n", "19"]
    gate = world.write("gate", "")

    def check(number):
        """The launchers start together. The probes, which never reach the listener, take turns."""
        turn = ["flock", "--shared", gate, "flock", world.path / f"turn{number % 4}"]
        # A shell that starts so late is sent the whole probe, and reading it takes much CPU.
        command = [*turn, *network.in_sandbox(NATIVE)]
        return launcher.check(command, "--checks", CHECKS, environment=environment)

    with ThreadPoolExecutor(RUNS) as pool, open(gate) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        checks = [pool.submit(check, number) for number in range(RUNS)]

        def all_are_open():
            assert not [one.result() for one in checks if one.done()]
            return server.sql("SELECT count(*) FROM runs") == str(RUNS)

        wait_for(all_are_open, "all to open", 90)
    for one in checks:
        expect_sealed(one.result())
