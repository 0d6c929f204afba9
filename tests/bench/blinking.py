"""How long `check` takes, with default timings, for a sandbox that has no network."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from shutil import which

from harness.server import BIN, LISTENER, NATIVE, SEALED, Server, listen
from harness.system import World
from measure import show, show_ratio

ROUNDS = 11
# A sandbox that shares the launcher's files is sent no program, so the last hides them.
HIDING = f'mount -t tmpfs none {BIN.parent / "lib/egress-canary"} && exec sh'
PROBES = {
    "native": ["--probe", "native", "--", *SEALED[:-1], NATIVE],
    "in sight": ["--", *SEALED],
    "sent": ["--", *SEALED[:-1], "unshare", "--mount", "sh", "-c", HIDING],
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
            crowds = [
                statistics.median(
                    pool.map(lambda _: timed(server, name, *PROBES["native"]), range(50))
                )
                for _ in range(3)
            ]
            show("fifty native ones at once: the median", crowds, "s", 2)
            show_ratio("  against one with --settle 3", crowds, settled)
