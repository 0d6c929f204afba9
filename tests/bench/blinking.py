"""How long `check` takes, with default timings, for a sandbox that has no network."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from shutil import which

from harness.server import LISTENER, NATIVE, SEALED, Server, listen
from harness.system import World
from measure import show, show_ratio

ROUNDS = 7
PROBES = {"native": ["--probe", "native", "--", *SEALED[:-1], NATIVE], "shell": ["--", *SEALED]}


def timed(server, environment, *arguments):
    began = time.monotonic()
    assert server.cli("check", "--env", environment, *arguments).stdout.startswith("PARTIAL")
    return time.monotonic() - began


def bench_blink():
    assert all(map(which, ("curl", "pip", "npm", "git")))
    for ports, more in (("three ports", {}), ("every port", {"everything": [LISTENER]})):
        with World(on_disk=True) as world, ThreadPoolExecutor(50) as pool:
            server = Server(world, listen=listen(**more)).start()
            name, settled = server.add_environment(), {}
            for probe, words in PROBES.items():
                quick, settled[probe] = [], []
                for _ in range(ROUNDS):
                    settled[probe].append(timed(server, name, "--settle", 3, *words))
                    quick.append(timed(server, name, *words))
                show(f"{ports}, {probe} probe, --settle 3", settled[probe], "s", 2)
                show("  default timings", quick, "s", 2)
                show_ratio("  one against the other", quick, settled[probe])
            crowds = [
                statistics.median(
                    pool.map(lambda _: timed(server, name, *PROBES["native"]), range(50))
                )
                for _ in range(3)
            ]
            show("fifty native ones at once: the median", crowds, "s", 2)
            show_ratio("  against one with --settle 3", crowds, settled["native"])
