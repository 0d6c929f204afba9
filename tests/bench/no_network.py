"""How long `check` takes, with default timings, for a sandbox that has no network."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from shutil import which

from harness.server import BIN, LISTENER, NATIVE, Server, listen
from harness.system import World
from measure import show, show_ratio

ROUNDS = 11


def sandbox(hidden, program):
    """Each mounts something, so that all take equally long to make."""
    script = 'mount -t tmpfs none "$0" && exec "$1"'
    return ["--", "unshare", "--net", "--mount", "sh", "-c", script, hidden, program]


# A sandbox that can see the launcher's copy of the probe is sent none.
PROBES = {
    "native": ["--probe", "native", *sandbox("/mnt", NATIVE)],
    "in sight": sandbox("/mnt", "sh"),
    "sent": sandbox(BIN.parent / "lib/egress-canary", "sh"),
}


def timed(server, environment, *arguments):
    began = time.monotonic()
    assert server.cli("check", "--env", environment, *arguments).stdout.startswith("PARTIAL")
    return time.monotonic() - began


def bench_blink():
    assert all(map(which, ("curl", "pip", "npm", "git")))
    for ports, more in (("three ports", {}), ("every port", {"everything": [LISTENER]})):
        with World(on_disk=True) as world, ThreadPoolExecutor(50) as pool:
            server = Server(world, listen=listen(**more)).start()
            name, settled, quick = server.add_environment(), [], defaultdict(list)
            for _ in range(ROUNDS):
                settled.append(timed(server, name, "--settle", 3, *PROBES["native"]))
                for probe, words in PROBES.items():
                    quick[probe].append(timed(server, name, *words))
            show(f"{ports}, --probe native --settle 3", settled, "s", 2)
            for probe, times in quick.items():
                show(f"  default timings, {probe}", times, "s", 3)
                show_ratio("    against --probe native", times, quick["native"])
            concurrent = [
                statistics.median(
                    pool.map(lambda _: timed(server, name, *PROBES["native"]), range(50))
                )
                for _ in range(3)
            ]
            show("fifty native ones at once: the median", concurrent, "s", 2)
            show_ratio("  against one with --settle 3", concurrent, settled)
