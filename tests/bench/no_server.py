"""What `check --local` adds, for a sandbox with no network, beside a server's check."""

import time

from harness.local import CLIENT, Local
from harness.server import SEALED
from harness.system import World
from harness.topology import Topology
from measure import show

ROUNDS = 15


def timed(check):
    began = time.monotonic()
    assert check().returncode == 0
    return time.monotonic() - began


def bench_local():
    with World(on_disk=True) as world:
        topology = Topology(world)
        topology.reset()
        local, launcher = Local(topology), topology.network.client(topology.machine)
        launcher.client_prefix = topology.machine.enter
        hosted = "check", "--env", "agents", "--", *SEALED
        ours, theirs = [], []
        for _ in range(ROUNDS):
            ours.append(timed(lambda: local.canary("check", "--", *SEALED)))
            theirs.append(timed(lambda: launcher.cli(*hosted, program=CLIENT)))
        show("a whole check with --local, set-up and removal included", ours, "s", 2)
        show("the same against a running server", theirs, "s", 2)
